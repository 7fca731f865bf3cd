"""The task that compares the audited model with a model that is only asked, never trained."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from starlint.core.models.checkpoint import Checkpoint
from starlint.core.models.endpoint import EndpointJudge
from starlint.core.models.protocols import Arrays, TextFunction
from starlint.core.models.quality import is_tested
from starlint.core.models.runtime import Runtime
from starlint.core.progress import Progress
from starlint.core.reviews import Scale
from starlint.core.settings import INSTRUCTION_MODEL
from starlint.core.store.activations import audited_predictions
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import ZERO_SHOT

REVIEWS_PER_SIDE = 100
_TEXTS_PER_PIECE = 20


def run_zero_shot(
    runtime: Runtime,
    audit: AuditFolder,
    model: str = INSTRUCTION_MODEL,
    endpoint: str | None = None,
) -> None:
    """Writes `ZERO_SHOT`, for equally many held-out reviews from each side of the scale.

    Reviews leave this machine only if `endpoint` is given.
    """
    texts = audit.reviews()["model_text"]
    predictions = audited_predictions(audit)
    distinct = is_tested(predictions) & ~texts[predictions.index].duplicated()
    reviews = _balanced_sample(predictions[distinct], audit.settings.seed)
    if endpoint:  # The key stays on this machine, so a cluster is not asked.
        runtime = replace(runtime, cluster=None)
        load = partial(_answers, EndpointJudge(endpoint, model, allow_mixed=False))
    else:
        load = partial(_answers, runtime.find(model))
    seconds = 10 + len(reviews) / 4
    with runtime.tracker.step("zero_shot", "Asking the instruction model", seconds) as progress:
        answers = runtime.read_texts(load, texts[reviews.index], _TEXTS_PER_PIECE, progress)
    answered = 1 - answers["positive"] if audit.scale.backwards else answers["positive"]
    table = reviews[["given", "high"]].assign(answer=answered, rate_limits=answers["rate_limits"])
    audit.results.write(ZERO_SHOT, table.assign(model=model))


def _answers(model: Checkpoint | EndpointJudge) -> TextFunction:
    judge: Any = model
    if isinstance(model, Checkpoint):
        from starlint.core.models.judge import InstructionJudge

        judge = InstructionJudge(model)

    def ask(texts: list[str], progress: Progress) -> Arrays:
        before, leans = getattr(judge, "rate_limits", 0), judge.read(texts, progress)
        # Spread over the reviews, as the cache keeps a line for each.
        limits = np.full(len(texts), (getattr(judge, "rate_limits", 0) - before) / len(texts))
        return {"positive": np.heaviside(leans, np.nan), "rate_limits": limits}

    return ask


def _balanced_sample(predictions: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Most reviews are positive, so on all of them always saying so would look good."""
    sided = predictions[predictions["held_out"] & (Scale.side_of_lean(predictions["given"]) != 0)]
    sides = sided.groupby(sided["given"] > 0)
    return sides.sample(min(REVIEWS_PER_SIDE, sides.size().min()), random_state=seed)
