"""The ranked reviews: those of an audit, or of texts that have no file and no folder."""

import os
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from starlint.core.errors import StarlintError
from starlint.core.export.spreadsheet import QUEUE_COLUMNS, skipped_rows
from starlint.core.jobs.outputs import current_summary
from starlint.core.ranking.readers import OwnReader, leans_of_predictions, name_of_judge
from starlint.core.reviews.records import Reviews
from starlint.core.reviews.scale import stated_scale
from starlint.core.settings import AUTOMATIC, Settings

from .base import AuditBase


class QueuePart(AuditBase):
    @property
    def summary(self) -> dict[str, Any]:
        """What `summary.json` holds, with `expected` as the verdicts so far have corrected it."""
        return current_summary(self._ranked)

    @property
    def queue(self) -> pd.DataFrame:
        """Every usable review, most suspect first, with the columns of `queue.csv`."""
        queue = self._ranked.queue()
        assert queue is not None
        return queue[QUEUE_COLUMNS].reset_index(drop=True)

    @property
    def skipped(self) -> pd.DataFrame:
        """The rows that were not audited, each with its reason."""
        return skipped_rows(self._store.records())


_COLUMNS = ["rank", "mismatch", "suspect", "rating", "suggested_rating", "reason", "text"]


def rank(
    texts: Sequence[str] | pd.Series,
    ratings: ArrayLike,
    *,
    scale: tuple[float, float] = (1, 5),
    judge: str | os.PathLike[str] | OwnReader = AUTOMATIC,
    predictions: ArrayLike | None = None,
    model: str | os.PathLike[str] = AUTOMATIC,
    seed: int = 0,
) -> pd.DataFrame:
    """A line for each text, in their order, with the scores of `queue.csv`.

    The frame's `attrs` hold `expected` and `notes`, as `summary.json` does.

    Args:
        texts: The reviews.
        ratings: A number for each text.
        scale: The lowest and the highest rating.
        judge: A model's name or folder, a server's address, or a reader of your own.
        predictions: The ratings that your own model gives the texts.
        model: The encoder's name or folder.
        seed: For every random choice.
    """
    # Importing starlint must not pay for scikit-learn.
    from starlint.core.home import cache_folder
    from starlint.core.jobs.pipeline import rank_reviews
    from starlint.core.models.devices import DeviceChoice, device_name, using_device
    from starlint.core.models.languages import sampled_languages, with_encoder
    from starlint.core.models.runtime import Runtime
    from starlint.core.progress import Tracker
    from starlint.core.ranking.count import expected_count
    from starlint.core.store.cache import Cache

    given = pd.Series(texts).astype("str").fillna("")
    reviews = _reviews(given, pd.Series(np.asarray(ratings)), scale)
    leans = pd.DataFrame(index=reviews.index)
    if predictions is not None:
        _require_one_each(given, predicted := pd.Series(np.asarray(predictions)), "prediction")
        leans["own"] = leans_of_predictions(predicted, reviews.scale)
    name, own_reader = name_of_judge(judge)
    settings = Settings("quick", os.fspath(model), seed=seed, judge=name)
    settings = with_encoder(settings, lambda: sampled_languages(reviews.texts))
    choice, tracker = DeviceChoice(device_name()), Tracker(lambda *progress: None)
    runtime = Runtime(Cache(cache_folder()), tracker, notes=choice.notes, own_reader=own_reader)
    with using_device(choice):
        ranking = runtime.run(lambda runtime: rank_reviews(runtime, reviews, settings, leans))
    scores = ranking.scores().sort_index().join(reviews.table["rating"]).set_axis(given.index)
    scores = scores.assign(text=given.array)[_COLUMNS]
    scores.attrs.update(expected=asdict(expected_count(scores, reviews.scale)), notes=runtime.notes)
    return scores


def _reviews(texts: pd.Series, ratings: pd.Series, ends: tuple[float, float]) -> Reviews:
    _require_one_each(texts, ratings, "rating")
    numbers, (low, high) = pd.to_numeric(ratings, errors="coerce").astype(float), ends
    if not (inside := numbers.between(low, high) & (low < high)).all():
        raise StarlintError(
            f"Every rating must be a number from {low:g} to {high:g}, and one is "
            f"{ratings[~inside].iloc[0]}. Leave it out, or give the scale as scale=(LOW, HIGH)."
        )
    table = pd.DataFrame({"model_text": texts.str.strip().array, "rating": numbers})
    return Reviews(table, stated_scale(low, high, numbers.to_numpy()))


def _require_one_each(texts: pd.Series, values: pd.Series, noun: str) -> None:
    if texts.empty or len(values) != len(texts):
        raise StarlintError(
            f"Give at least one text, and one {noun} for each: there are {len(texts):,} texts "
            f"and {len(values):,} {noun}s."
        )
