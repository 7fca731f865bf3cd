"""An audit's stages, in order. The command, the dashboard and the Python API all run these."""

from collections.abc import Callable
from contextlib import closing, nullcontext
from typing import Any

import numpy as np
import pandas as pd

from starlint.core.attacks import stage as attacks
from starlint.core.attacks.detection import run_detection
from starlint.core.attacks.probe import run_probe
from starlint.core.findings.map import draw_map, draw_view, sketch_map
from starlint.core.models import as_is, audited
from starlint.core.models import stage as tuning
from starlint.core.models.cluster import Cluster
from starlint.core.models.languages import reads
from starlint.core.models.run import Run
from starlint.core.plan import plan_findings, plan_queue
from starlint.core.ranking import evidence_stage as evidence
from starlint.core.ranking import stage as opinions
from starlint.core.ranking import surprise
from starlint.core.ranking.label_noise import run_label_noise
from starlint.core.ranking.zero_shot import run_zero_shot
from starlint.core.report.publish import publish_queue, publish_summary
from starlint.core.store.folder import AuditFolder
from starlint.core.store.tracker import Report, Tracker, machine_pace


def run_audit(run: Run) -> None:
    run.tracker.plan(plan_findings(run.workload, run.settings))
    extraction, backwards = rank_reviews(run)
    if extraction:
        evidence.gather(run)
        draw_map(run, extraction.halves[0].activations)
        attacks.attack(run)
        publish_summary(run, backwards)


def rank_reviews(run: Run) -> tuple[tuning.Extraction | None, bool]:
    """As far as the finished queue. Returns the activations, and whether the scale is backwards."""
    run.tracker.plan(plan_queue(run.workload, run.settings))
    leans, extraction = pd.DataFrame(index=run.reviews.index), None

    if run.why_untrainable:
        run.notes.append(run.why_untrainable)
    else:
        leans["words"] = opinions.read_words(run)
        if not run.audit.names("scores"):
            publish_queue(run, leans)

    # A model that can't be had should stop the audit now, not after the fine-tuning.
    star_model = opinions.find_star_model(run)

    if run.settings.budget.training_tokens and not run.why_untrainable:
        extraction = (
            as_is.extract(run) if run.settings.as_is else tuning.extract(run, tuning.fine_tune(run))
        )
        leans["frozen"] = opinions.read_frozen(run, extraction.frozen_last)
        leans["tuned"] = extraction.leans
        leans.loc[~reads(run.settings.model, run.languages), ["frozen", "tuned"]] = np.nan
        audited.record_predictions(run, extraction)

    second = opinions.second_opinion(run, star_model, leans)
    leans["pretrained"] = second.leans
    publish_queue(run, leans, backwards=second.backwards)
    if extraction:  # The order is final. RDE's fit and UMAP are slow, and only add to it.
        sketch_map(run, extraction.halves[0].activations)
        scores = surprise.score_surprise(run, extraction.halves)
        publish_queue(run, leans, scores, second.backwards)
    publish_summary(run, second.backwards)
    return extraction, second.backwards


TASKS: dict[str, Callable[..., object]] = {
    "audit": run_audit,
    "queue": rank_reviews,
    "evidence": evidence.gather,
    "map": draw_view,
    "attack": attacks.run_attack,
    "probe": run_probe,
    "detect": run_detection,
    "zero_shot": run_zero_shot,
    "label_noise": run_label_noise,
}
"""What a job can do. A task takes the run, and its options by name."""


def perform(audit: AuditFolder, task: str, options: dict[str, Any], report: Report) -> None:
    """The option `ray` is not the task's own: it is the address of a cluster to read on."""
    options = dict(options)
    address = options.pop("ray", None)
    with closing(Cluster(address)) if address else nullcontext() as cluster:
        TASKS[task](Run(audit, Tracker(report, machine_pace()), cluster), **options)
