"""Chooses the reviews of a large file that the transformer reads before the queue is final."""

import numpy as np

from starlint.core.models import linear, sampling
from starlint.core.reviews.records import Reviews

# Of a large file, the transformer reads at least this share before the queue is final.
DOUBTED_SHARE = 0.15
# The word model clears a review whose text leans this far to its rating's side, unless it is
# among the `DOUBTED_SHARE` of the file that does so least.
_CLEARING_LEAN = 0.2


def first_rows(reviews: Reviews, words: np.ndarray, learning: np.ndarray) -> np.ndarray:
    """The positions of the `learning` rows, and of those that the `words` leans don't clear."""
    agreement = np.nan_to_num(reviews.sides * words)
    sided = np.flatnonzero(reviews.sides)
    count = max((agreement[sided] < _CLEARING_LEAN).sum(), round(DOUBTED_SHARE * len(reviews)))
    doubted = sided[np.argsort(agreement[sided], kind="stable")]
    return np.union1d(learning, doubted[: min(count, sampling.MOST_ENCODED // 2)])


def frozen_leans(
    points: np.ndarray, rows: np.ndarray, reviews: Reviews, folds: np.ndarray, learning: np.ndarray
) -> np.ndarray:
    """Two columns for the reviews at `rows`, by a ridge head on their activations, the `points`.

    They are the lean, and how like the texts with a middle rating the text is. The head learns
    from the `learning` rows alone: among the others, wrong ratings are common.
    """
    given = np.where(np.isin(rows, learning), reviews.given[rows], np.nan)
    return linear.activation_leans(points, given, folds[rows])
