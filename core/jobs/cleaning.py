"""Plans a cleaning from an audit's findings and verdicts, and runs the task that evaluates it."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from starlint.core.export.cleaning import Cleaning, plan_changes
from starlint.core.export.evaluation import CleaningEvaluation, evaluate_cleaning
from starlint.core.findings.kinds import KINDS
from starlint.core.models.runtime import Runtime
from starlint.core.progress import Progress, no_progress
from starlint.core.reviews.records import Reviews
from starlint.core.store.findings import load_findings, splits_of
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import PROOF, SCORES
from starlint.core.verdicts.log import current_verdicts


def plan_cleaning(audit: AuditFolder, cleaning: Cleaning) -> pd.DataFrame:
    """The changes that `cleaning` makes to the export of `audit`, as `plan_changes` gives them."""

    def read_texts() -> pd.DataFrame:
        texts = audit.records(["model_text"])["model_text"]
        return pd.DataFrame({"split": splits_of(audit), "text": texts})

    verdicts = {kind: current_verdicts(audit, kind) for kind in KINDS}
    suggested = audit.results.read(SCORES)["suggested_rating"]
    return plan_changes(cleaning, load_findings(audit).findings, verdicts, suggested, read_texts)


def evaluate_on_audit(
    audit: AuditFolder, cleaning: Cleaning, progress: Progress = no_progress
) -> CleaningEvaluation:
    """Tests whether `cleaning` the reviews of `audit` gives a better classifier."""
    reviews = Reviews(audit.reviews(), audit.reading.scale)
    return evaluate_cleaning(reviews, plan_cleaning(audit, cleaning), audit.settings.seed, progress)


def run_cleaning_evaluation(runtime: Runtime, audit: AuditFolder, **asked: Any) -> None:
    """The task behind the Report page's button. `asked` has the fields of a `Cleaning`."""
    with runtime.tracker.step("proof", "Training on raw and on cleaned reviews", 15) as progress:
        evaluation = evaluate_on_audit(audit, Cleaning.of(**asked), progress)
    audit.results.write(PROOF, {"asked": asked, "proof": asdict(evaluation)})
