"""The task that compares the audited model with a model that is only asked, never trained."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from starlint.core.models.audited import audited_predictions
from starlint.core.models.run import Run
from starlint.core.progress import Progress
from starlint.core.settings import INSTRUCTION_MODEL
from starlint.core.store.files import Arrays
from starlint.core.store.tracker import Step

REVIEWS_PER_SIDE = 100
_TEXTS_PER_PIECE = 20


def run_zero_shot(run: Run, model: str = INSTRUCTION_MODEL, endpoint: str | None = None) -> None:
    """Writes `zero_shot`, for equally many held-out reviews from each side of the scale.

    Reviews leave this machine only if `endpoint` is given.
    """
    distinct = audited_predictions(run)[~run.texts.duplicated()]
    reviews = _balanced_sample(distinct, run.settings.seed)
    texts = run.texts[reviews.index]
    identity = (endpoint, model) if endpoint else run.find(model).revision

    @cache
    def judge() -> Any:
        if endpoint:
            from starlint.core.models.endpoint import EndpointJudge

            return EndpointJudge(endpoint, model)
        from starlint.core.models.zero_shot import LocalJudge

        return LocalJudge(run.find(model))

    def ask(piece: list[str], progress: Progress) -> Arrays:
        before, sides = judge().rate_limits, judge().sides(piece, progress)
        # Spread over the piece's reviews, as the cache keeps a line for each.
        limits = np.full(len(piece), (judge().rate_limits - before) / len(piece))
        return {"positive": sides, "rate_limits": limits}

    run.tracker.plan({"zero_shot": Step("Asking the instruction model", 10 + len(texts) / 4)})
    with run.tracker.stage("zero_shot") as progress:
        answers = run.cache.by_text("zero-shot-1", identity, texts, ask, _TEXTS_PER_PIECE, progress)
    backwards = (run.audit.summary() or {}).get("backwards")
    answered = 1 - answers["positive"] if backwards else answers["positive"]
    run.audit.write_table(
        "zero_shot",
        reviews[["given", "high"]].assign(
            answer=answered, rate_limits=answers["rate_limits"], model=model
        ),
    )


def _balanced_sample(predictions: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Most reviews are positive, so on all of them always saying so would look good."""
    sided = predictions[predictions["held_out"] & (predictions["given"] != 0)]
    sides = sided.groupby(sided["given"] > 0)
    return sides.sample(min(REVIEWS_PER_SIDE, sides.size().min()), random_state=seed)
