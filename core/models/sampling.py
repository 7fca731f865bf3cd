"""Chooses the reviews that a transformer learns from, and those that it reads."""

import numpy as np

from starlint.core.reviews.usable import Reviews
from starlint.core.settings import Settings

# Activations are held in memory. Past this many reviews, a sample and the suspects get them.
MOST_ENCODED = 100_000


def learning_rows(reviews: Reviews, folds: np.ndarray, settings: Settings) -> np.ndarray:
    """The positions of the reviews that models learn from, the most useful first.

    The order is random, but favours the rarer side and short texts, which teach more for their
    cost, and puts copies last. A half's order does not depend on the other half's ratings.
    """
    groups = 3 * (folds % 2) + reviews.sides.astype(int) + 1
    counts = np.bincount(groups, minlength=6).reshape(2, 3).astype(float)
    counts[:, 1] = np.maximum(counts[:, 1], (counts[:, 0] + counts[:, 2]) / 2)
    weights = 1 / (counts.ravel()[groups] * reviews.tokens)
    lots = np.random.default_rng(settings.seed).exponential(size=len(reviews)) / weights
    order = np.lexsort((lots, reviews.texts.duplicated().to_numpy()))
    within = reviews.tokens[order].cumsum() <= settings.budget.learning_tokens
    return order[within][:MOST_ENCODED]


def sampled_rows(reviews: int, seed: int) -> np.ndarray:
    """Whether each review is among those that stand for the file: all, unless it is very large."""
    if reviews <= MOST_ENCODED:
        return np.ones(reviews, bool)
    return np.random.default_rng(seed).permutation(reviews) < MOST_ENCODED // 2
