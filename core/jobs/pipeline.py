"""An audit's stages in order, and the other tasks that a job can run."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from starlint.core.models.checkpoint import ModelUnavailable
from starlint.core.models.runtime import Runtime
from starlint.core.progress import Progress
from starlint.core.reviews.records import Reviews
from starlint.core.settings import Settings
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import THEMES
from starlint.core.store.status import AUDIT, RERUN, Status

from . import ranking
from .attacks import attack_with_typos, run_attack, run_probe
from .cleaning import run_cleaning_evaluation
from .detection import run_detection
from .evidence import gather_evidence
from .findings import find_all
from .hardening import run_hardening
from .map import begin_compiling, draw_maps
from .outputs import publish, publish_summary, summarise
from .overview import prepare_overview
from .replies import find_reasons
from .stage import Stage, has_model, run_stages
from .suspects import attack_suspects
from .themes import find_themes
from .triage import find_neighbours, prepare_triage
from .zero_shot import run_zero_shot


def _publish_results(job: ranking.AuditJob, progress: Progress, themes: bool = True) -> None:
    """Writes the summary and the output files, from the results so far."""
    summarise(job.runtime, job.audit, job.ranking.backwards, job.ranking.left_out)
    publish(job.audit, themes)


publish_results = Stage(_publish_results)
publish_again = Stage(partial(_publish_results, themes=False), when=has_model)
"""For after surprise and attacks, which change no theme."""


def _themes_if_possible(job: ranking.AuditJob, progress: Progress) -> None:
    """A queue is worth having without themes, so a missing encoder costs only a note."""
    try:
        find_themes.run(job, progress)
    except ModelUnavailable as error:
        job.runtime.notes.append(f"The complaints were not sorted into themes. {error}")


def _reasons_if_possible(job: ranking.AuditJob, progress: Progress) -> None:
    """They take the themes' encoder."""
    if job.audit.results.has(THEMES):
        find_reasons.run(job, progress)


RANKING = [
    ranking.read_words,
    ranking.choose_judges,
    ranking.read_frozen,
    ranking.read_before_tuning,
    ranking.read_with_model,
    ranking.read_with_kept_model,
    ranking.ask_judges,
    ranking.fine_tune,
    ranking.read_after_tuning,
    ranking.ask_judges_again,
]
"""The stages that need no folder."""
QUEUE = [
    *RANKING,
    ranking.store_ranking,
    find_all,
    publish_results,
]
"""After these, the queue's order is final."""
SURPRISE = [ranking.read_the_rest, ranking.score_surprise, publish_again]
PIPELINE = [
    *QUEUE,
    begin_compiling,
    prepare_triage,
    find_neighbours,
    replace(find_themes, run=_themes_if_possible),
    replace(find_reasons, run=_reasons_if_possible),
    *SURPRISE,
    replace(find_neighbours, name="neighbours_by_model", when=has_model),
    gather_evidence,
    attack_with_typos,
    attack_suspects,
    publish_again,
    draw_maps,
]
"""Every stage of an audit, in order. Each says itself when it runs, and what it costs."""


def run_audit(runtime: Runtime, audit: AuditFolder, stages: Sequence[Stage] = PIPELINE) -> None:
    """Runs the `stages` on the `audit`. What an earlier run finished comes from the cache."""
    job = ranking.AuditJob(runtime, audit)
    run_stages(stages, job, job.ranking.workload, audit.settings)
    # Again, with the later stages' notes and times.
    summarise(runtime, audit, job.ranking.backwards, job.ranking.left_out)
    publish_summary(audit)
    del job  # Its tables would double the memory that the overview takes.
    prepare_overview(audit)


def rank_reviews(
    runtime: Runtime, reviews: Reviews, settings: Settings, leans: pd.DataFrame
) -> ranking.Ranking:
    """Ranks `reviews` without an audit. `leans` has a column for each reader that is known."""
    job = ranking.RankingJob(runtime, ranking.Ranking(reviews, settings, leans.copy()))
    run_stages(RANKING, job, job.ranking.workload, settings)
    return job.ranking


def run_again(runtime: Runtime, audit: AuditFolder) -> None:
    """Runs the audit's planned rerun to its end, and only then lets it replace the results."""
    rerun = AuditFolder(audit.path, rerun=True)
    run_audit(runtime, rerun)
    audit = audit.update(run=rerun.run, rerun=None)
    publish(audit)
    prepare_overview(audit)
    audit.tasks.write(Status("done", share=1))


TASKS: dict[str, Callable[..., None]] = {
    AUDIT: run_audit,
    RERUN: run_again,
    "evidence": gather_evidence,
    "neighbours": find_neighbours,
    "themes": find_themes,
    "map": draw_maps,
    "replies": find_reasons,
    "attack": run_attack,
    "probe": run_probe,
    "detect": run_detection,
    "harden": run_hardening,
    "zero_shot": run_zero_shot,
    "proof": run_cleaning_evaluation,
}
"""What a job can do. A task takes the runtime, the audit, and its options by name."""
