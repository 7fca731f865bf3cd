"""An audit's stages in order, and the other tasks that a job can run."""

from collections.abc import Callable
from contextlib import suppress

import pandas as pd

from starlint.core.attacks.detection import run_detection
from starlint.core.attacks.probe import run_probe
from starlint.core.attacks.stage import attack_with_typos, run_attack
from starlint.core.errors import StarlintError
from starlint.core.findings.map import draw_map, sketch_map
from starlint.core.findings.stage import find_all
from starlint.core.judging.stage import find_neighbours, prepare_judging
from starlint.core.models import stage as models
from starlint.core.models.audited import Tuning
from starlint.core.models.folds import assign_folds, why_untrainable
from starlint.core.models.runtime import Runtime
from starlint.core.ranking import stage as ranking
from starlint.core.ranking.evidence_stage import gather_evidence
from starlint.core.ranking.label_noise import run_label_noise
from starlint.core.ranking.plan import Workload, plan_findings, plan_queue
from starlint.core.ranking.reasons import score_reviews
from starlint.core.ranking.surprise import score_surprise
from starlint.core.ranking.zero_shot import run_zero_shot
from starlint.core.report.publish import publish, summarise
from starlint.core.reviews.usable import Reviews
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import PREDICTIONS, SCORES
from starlint.core.store.status import AUDIT, RERUN, Status


def run_audit(runtime: Runtime, audit: AuditFolder) -> None:
    reviews = Reviews(audit.reviews(), audit.reading.scale)
    runtime.tracker.plan(plan_findings(Workload.of(reviews), audit.settings))
    backwards = rank_reviews(runtime, audit, reviews)
    prepare_judging(runtime, audit)
    if audit.results.has(PREDICTIONS):
        gather_evidence(runtime, audit)
        draw_map(runtime, audit)
        attack_with_typos(runtime, audit)
        summarise(runtime, audit, backwards, left_out=None)
        publish(audit)


def rank_reviews(runtime: Runtime, audit: AuditFolder, reviews: Reviews) -> bool:
    """As far as the finished queue. Returns whether the scale runs backwards."""
    settings, ratings, scale = audit.settings, reviews.table["rating"], reviews.scale
    runtime.tracker.plan(plan_queue(Workload.of(reviews), settings))
    folds = assign_folds(reviews.copy_groups, reviews.given, settings.seed)
    leans, outputs, surprise = pd.DataFrame(index=reviews.index), None, None

    if left_out := why_untrainable(reviews):
        runtime.notes.append(left_out)
    else:
        leans["words"] = ranking.read_words(runtime, reviews, folds)
        if not audit.results.has(SCORES):
            audit.results.write(SCORES, score_reviews(ratings, scale, leans))

    # A model that can't be had should stop the audit now, not after the fine-tuning.
    star_model = ranking.find_star_model(runtime, settings)

    if settings.budget.training_tokens and not left_out:
        if settings.as_is:
            outputs = models.read_as_is(runtime, reviews, folds, settings)
        else:
            reused = _earlier_tuning(runtime, audit)
            outputs = models.tune_and_read(runtime, reviews, folds, settings, reused)
        models.save_outputs(runtime, audit, reviews, outputs)
        leans = leans.join(ranking.read_outputs(runtime, reviews, folds, settings, outputs))

    second = ranking.second_opinion(runtime, reviews, settings, star_model, leans)
    leans["pretrained"] = second.leans
    audit.results.write(SCORES, score_reviews(ratings, scale, leans, None, second.backwards))
    if outputs:  # The order is final. RDE's fit is slow, and only adds to it.
        sketch_map(audit)
        surprise = score_surprise(runtime, reviews, outputs.halves, settings.seed)
        audit.results.write(
            SCORES, score_reviews(ratings, scale, leans, surprise, second.backwards)
        )
    find_all(runtime, audit, reviews)
    summarise(runtime, audit, second.backwards, left_out)
    publish(audit)
    return second.backwards


def _earlier_tuning(runtime: Runtime, audit: AuditFolder) -> Tuning | None:
    """The audit's own models, if it has them, or else those of the audit that it follows."""
    if (tuning := models.reusable_tuning(runtime, audit, audit)) or not audit.after:
        return tuning
    with suppress(StarlintError):  # That audit may have been deleted since.
        tuning = models.reusable_tuning(runtime, audit, AuditFolder(audit.after))
    runtime.notes.append(
        "The tuned models of the earlier audit were kept."
        if tuning
        else "The earlier audit has no tuned models for this scale, model and effort, so new ones "
        "were tuned."
    )
    return tuning


def run_again(runtime: Runtime, audit: AuditFolder) -> None:
    """Runs the audit's planned rerun to its end, and only then lets it replace the results."""
    rerun = AuditFolder(audit.path, rerun=True)
    run_audit(runtime, rerun)
    audit = audit.update(run=rerun.run, rerun=None)
    publish(audit)
    audit.tasks.write(Status("done", share=1))


def run_queue(runtime: Runtime, audit: AuditFolder) -> None:
    rank_reviews(runtime, audit, Reviews(audit.reviews(), audit.reading.scale))


TASKS: dict[str, Callable[..., None]] = {
    AUDIT: run_audit,
    RERUN: run_again,
    "queue": run_queue,
    "evidence": gather_evidence,
    "neighbours": find_neighbours,
    "map": draw_map,
    "attack": run_attack,
    "probe": run_probe,
    "detect": run_detection,
    "zero_shot": run_zero_shot,
    "label_noise": run_label_noise,
}
"""What a job can do. A task takes the runtime, the audit, and its options by name."""
