"""An audit's stages, in order. The command, the dashboard and the Python API all run these."""

from importlib import import_module
from typing import Any

import pandas as pd

from .stages import as_is, attacks, audited, evidence, opinions, surprise, tuning
from .stages.map import draw_map
from .stages.plan import plan_audit
from .stages.publish import publish_queue, publish_summary
from .stages.run import Run
from .workspace.folder import AuditFolder
from .workspace.tracker import Report, Tracker


def run_audit(run: Run) -> None:
    run.tracker.plan(plan_audit(run))
    leans, scores, extraction = pd.DataFrame(index=run.reviews.index), None, None

    if run.why_untrainable:
        run.notes.append(run.why_untrainable)
    else:
        leans["words"] = opinions.read_words(run)
        if run.audit.table("scores") is None:
            publish_queue(run, leans)

    # A model that can't be had should stop the audit now, not after the fine-tuning.
    star_model = opinions.find_star_model(run)

    if run.settings.budget.training_tokens and not run.why_untrainable:
        extraction = (
            as_is.extract(run) if run.settings.as_is else tuning.extract(run, tuning.fine_tune(run))
        )
        leans["frozen"] = opinions.read_frozen(run, extraction.frozen_last)
        leans["tuned"] = extraction.leans
        audited.record_predictions(run, extraction)
        scores = surprise.score_surprise(run, extraction.halves)

    second = opinions.second_opinion(run, star_model, leans)
    publish_queue(run, leans.assign(pretrained=second.leans), scores, second.backwards)
    publish_summary(run, second.backwards)

    if extraction:
        evidence.gather(run)
        draw_map(run, extraction.halves[0].activations)
        attacks.attack(run)
        publish_summary(run, second.backwards)


TASKS = {
    "audit": ("pipeline", "run_audit"),
    "evidence": ("stages.evidence", "gather"),
    "map": ("stages.map", "draw_view"),
    "attack": ("stages.attacks", "run_attack"),
    "probe": ("stages.probe", "run_probe"),
    "detect": ("stages.detection", "run_detection"),
    "zero_shot": ("stages.zero_shot", "run_zero_shot"),
    "label_noise": ("stages.label_noise", "run_label_noise"),
}
"""What a job can do, as module and function. A task takes the run, and its options by name."""


def perform(audit: AuditFolder, task: str, options: dict[str, Any], report: Report) -> None:
    module, function = TASKS[task]
    getattr(import_module(f".{module}", __package__), function)(
        Run(audit, Tracker(report)), **options
    )
