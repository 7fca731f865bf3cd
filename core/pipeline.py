"""An audit's stages in order, and the other tasks that a job can run."""

from collections.abc import Callable

from starlint.core.attacks.detection import run_detection
from starlint.core.attacks.probe import run_probe
from starlint.core.attacks.stage import attack_with_typos, measure_robustness, run_attack
from starlint.core.findings.map import draw_map
from starlint.core.findings.stage import find_all
from starlint.core.findings.theme_stage import find_themes, plan_themes
from starlint.core.judging.proof import run_proof
from starlint.core.judging.stage import find_neighbours, prepare_judging
from starlint.core.models.checkpoint import ModelUnavailable
from starlint.core.models.runtime import Runtime
from starlint.core.models.stage import ModelOutputs, read_the_rest, save_outputs
from starlint.core.ranking.evidence_stage import gather_evidence
from starlint.core.ranking.plan import Workload, plan_findings
from starlint.core.ranking.stage import Ranking, rank_audit
from starlint.core.ranking.surprise import score_surprise
from starlint.core.ranking.zero_shot import run_zero_shot
from starlint.core.report.publish import publish, summarise
from starlint.core.report.themes import write_themes
from starlint.core.reviews.usable import Reviews
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import SCORES
from starlint.core.store.status import AUDIT, RERUN, Status


def run_audit(runtime: Runtime, audit: AuditFolder) -> None:
    reviews = Reviews(audit.reviews(), audit.reading.scale)
    runtime.tracker.plan(plan_findings(Workload.of(reviews), audit.settings))
    runtime.tracker.plan(plan_themes(reviews.tokens.sum(), audit.settings))
    ranking = finish_queue(runtime, audit, reviews)
    prepare_judging(runtime, audit)
    try:
        run_themes(runtime, audit)
    except ModelUnavailable as error:
        runtime.notes.append(f"The complaints were not sorted into themes. {error}")
        _publish_summary(runtime, audit, ranking)
    if ranking.outputs:
        add_surprise(runtime, audit, ranking, ranking.outputs)
        find_neighbours(runtime, audit)
        gather_evidence(runtime, audit)
        draw_map(runtime, audit)
        attack_with_typos(runtime, audit)
        _publish_summary(runtime, audit, ranking)


def finish_queue(runtime: Runtime, audit: AuditFolder, reviews: Reviews) -> Ranking:
    """After this, the queue's order is final."""
    ranking = rank_audit(runtime, audit, reviews)
    find_all(runtime, audit, reviews)
    _publish_summary(runtime, audit, ranking)
    return ranking


def add_surprise(
    runtime: Runtime, audit: AuditFolder, ranking: Ranking, first: ModelOutputs
) -> None:
    """Has the models read the reviews that the queue did not wait for, and scores DSA and RDE."""
    reviews, seed = ranking.reviews, audit.settings.seed
    outputs = read_the_rest(runtime, reviews, first, seed)
    save_outputs(runtime, audit, reviews, outputs)
    audit.results.write(SCORES, ranking.scores(score_surprise(runtime, reviews, outputs, seed)))
    _publish_summary(runtime, audit, ranking)


def _publish_summary(runtime: Runtime, audit: AuditFolder, ranking: Ranking) -> None:
    summarise(runtime, audit, ranking.opinions.backwards, ranking.left_out)
    publish(audit)


def run_again(runtime: Runtime, audit: AuditFolder) -> None:
    """Runs the audit's planned rerun to its end, and only then lets it replace the results."""
    rerun = AuditFolder(audit.path, rerun=True)
    run_audit(runtime, rerun)
    audit = audit.update(run=rerun.run, rerun=None)
    publish(audit)
    audit.tasks.write(Status("done", share=1))


def run_queue(runtime: Runtime, audit: AuditFolder) -> None:
    """As far as the queue with all its scores."""
    ranking = finish_queue(runtime, audit, Reviews(audit.reviews(), audit.reading.scale))
    if ranking.outputs:
        add_surprise(runtime, audit, ranking, ranking.outputs)


def run_themes(runtime: Runtime, audit: AuditFolder, describe: str | None = None) -> None:
    find_themes(runtime, audit, describe)
    write_themes(audit)


TASKS: dict[str, Callable[..., None]] = {
    AUDIT: run_audit,
    RERUN: run_again,
    "queue": run_queue,
    "evidence": gather_evidence,
    "neighbours": find_neighbours,
    "themes": run_themes,
    "map": draw_map,
    "attack": run_attack,
    "robustness": measure_robustness,
    "probe": run_probe,
    "detect": run_detection,
    "zero_shot": run_zero_shot,
    "proof": run_proof,
}
"""What a job can do. A task takes the runtime, the audit, and its options by name."""
