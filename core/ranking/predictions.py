"""Takes in the ratings that a user's own model predicts."""

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.reviews import Scale
from starlint.core.reviews.usable import Reviews

# A regression may overshoot the scale a little. Further out, it is on another scale.
_FURTHEST_LEAN = 1.45


def predicted_leans(original: pd.DataFrame, column: str, reviews: Reviews) -> np.ndarray:
    if column not in original:
        raise StarlintError(
            f"There is no column {column!r} with predictions. The columns are "
            f"{', '.join(map(str, original.columns))}."
        )
    return leans_of_predictions(original.loc[reviews.index, column], reviews.scale)


def leans_of_predictions(predictions: pd.Series, scale: Scale) -> np.ndarray:
    """From ratings on the file's scale, as numbers or in its own words. An empty one is NaN."""
    typed = predictions.astype("str").fillna("").str.strip()
    named = typed.map(dict(zip(scale.labels, scale.values(), strict=False))).astype(float)
    ratings = named.fillna(pd.to_numeric(typed.str.replace(",", "."), errors="coerce"))
    leans = scale.lean(ratings.to_numpy(float))
    if (wrong := (typed != "") & ~(np.abs(leans) <= _FURTHEST_LEAN)).any():
        raise StarlintError(
            f"Predictions must be ratings from {scale.low:g} to {scale.high:g}, or empty, and "
            f"one is {typed[wrong].iloc[0][:40]!r}."
        )
    return leans.clip(-1, 1)
