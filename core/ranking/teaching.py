"""Chooses what the tuned model is taught: what readers and people say of each text.

No lesson depends on the review's own rating, unless a person has confirmed it. So the model can
score the reviews that it trained on.
"""

import numpy as np
import pandas as pd

from starlint.core.models.audited import Tuning
from starlint.core.reviews.copies import copy_hashes
from starlint.core.reviews.records import Reviews

from .score import blend, leans_by_kind

# A judge or a person knows what the encoder does not, so their reviews come this often in an epoch…
_REPEATS = 3
# …in up to this share of the training.
_REPEATED_SHARE = 0.5
# A model has trained on four fifths of its own file. Below this share of another, it learns on…
_LEAST_KNOWN_SHARE = 0.55
# …and so it does for this many new verdicts.
_LEAST_NEW_VERDICTS = 10


def verdict_leans(corrected: pd.Series, reviews: Reviews) -> np.ndarray:
    """The lean that people give each of the `reviews`, or NaN.

    `corrected` has a rating for each confirmed mismatch, and NaN for each rating found right.
    """
    ratings = corrected.astype(float).fillna(reviews.table["rating"])
    return reviews.scale.lean(ratings.reindex(reviews.index).to_numpy())


def needs_teaching(model: Tuning, reviews: Reviews, verdicts: np.ndarray) -> bool:
    """Whether these `reviews` and their `verdicts` have much that is new to an earlier `model`."""
    hashes = copy_hashes(reviews.texts)
    new_verdicts = np.setdiff1d(hashes[~np.isnan(verdicts)], model.verdicts)
    known = np.isin(np.unique(hashes), model.trained_on).mean()
    return bool(known < _LEAST_KNOWN_SHARE or len(new_verdicts) >= _LEAST_NEW_VERDICTS)


def lessons(
    reviews: Reviews,
    opinions: pd.DataFrame,
    verdicts: np.ndarray,
    learning: np.ndarray,
    held_out: np.ndarray,
    budget: int,
) -> tuple[pd.Series, pd.Series]:
    """The leans to train on and those to measure with, indexed by their texts.

    Args:
        reviews: The file's.
        opinions: The other readers' leans.
        verdicts: What `verdict_leans` gives. They replace the readers' leans.
        learning: The positions of the reviews to learn from, the most useful first.
        held_out: Whether each review is kept from the training.
        budget: The tokens that the training may read.
    """
    has_verdict, read = ~np.isnan(verdicts), blend(opinions)
    # A text that no reader could read has only its rating to go by.
    leans = np.where(has_verdict, verdicts, np.where(np.isnan(read), reviews.given, read))
    judged = np.flatnonzero(~np.isnan(leans_by_kind(opinions)[:, -1]))
    judged = judged[np.argsort((reviews.sides * leans)[judged], kind="stable")]  # Suspects first.

    def distinct(rows: np.ndarray) -> np.ndarray:
        return rows[~reviews.texts.iloc[rows].duplicated().to_numpy()]

    informed = np.r_[np.flatnonzero(has_verdict), judged]
    informed = distinct(informed[~held_out[informed]])
    repeated = informed[reviews.tokens[informed].cumsum() * _REPEATS <= _REPEATED_SHARE * budget]
    once = distinct(np.r_[repeated, learning[~held_out[learning]]])
    training, tested = np.r_[np.tile(repeated, _REPEATS - 1), once], learning[held_out[learning]]
    taught = pd.Series(leans.clip(-1, 1), reviews.texts.array)
    return taught.iloc[training], taught.iloc[tested]
