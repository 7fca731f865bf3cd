"""Ranks texts and their ratings as a quick audit does, with no file and no folder."""

import os
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from starlint.core.errors import StarlintError
from starlint.core.reviews.scale import stated_scale
from starlint.core.reviews.usable import Reviews
from starlint.core.settings import AUTOMATIC, Settings

from .predictions import leans_of_predictions
from .readers import OwnReader, name_of_judge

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

    `predictions` are the ratings that your own model gives the texts. The frame's `attrs` hold
    `expected` and `notes`, as `summary.json` does.
    """
    # Importing starlint must not pay for scikit-learn.
    from starlint.core.models.languages import sampled_languages, with_encoder
    from starlint.core.models.runtime import Runtime
    from starlint.core.store.cache import Cache
    from starlint.core.store.home import cache_folder
    from starlint.core.store.tracker import Tracker

    from . import stage
    from .count import expected_count

    given = pd.Series(texts).astype("str").fillna("")
    reviews = _reviews(given, pd.Series(np.asarray(ratings)), scale)
    own = None
    if predictions is not None:
        _require_one_each(given, predicted := pd.Series(np.asarray(predictions)), "prediction")
        own = leans_of_predictions(predicted, reviews.scale)
    name, own_reader = name_of_judge(judge)
    settings = Settings("quick", os.fspath(model), seed=seed, judge=name)
    settings = with_encoder(settings, lambda: sampled_languages(reviews.texts))
    runtime = Runtime(Cache(cache_folder()), Tracker(lambda *progress: None), own_reader=own_reader)
    ranking = stage.rank(runtime, reviews, settings, own)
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
