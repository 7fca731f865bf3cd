"""Splits reviews so that no model judges a review, or a copy of one, that it trained on."""

import numpy as np

from starlint.core.reviews.usable import Reviews

FOLDS = 10
"""Folds for the cheap readers. Fine-tuning is dear, so it uses the two halves `fold % 2`."""
# With fewer different texts than these, a model trained on the export only adds noise.
MIN_TEXTS, MIN_TEXTS_PER_SIDE = 100, 20


def assign_folds(groups: np.ndarray, leans: np.ndarray, seed: int) -> np.ndarray:
    """Deals the groups of copies out in order of rating, so each fold has its share of each."""
    mean_leans = np.bincount(groups, weights=leans) / np.bincount(groups)
    shuffled = np.random.default_rng(seed).permutation(len(mean_leans))
    turn = np.empty_like(shuffled)
    turn[np.lexsort((shuffled, mean_leans))] = np.arange(len(turn))
    return turn[groups] % FOLDS


def why_untrainable(reviews: Reviews) -> str | None:
    groups = reviews.copy_groups
    low, high = (len(np.unique(groups[reviews.sides == side])) for side in (-1, 1))
    if groups.max() + 1 >= MIN_TEXTS and min(low, high) >= MIN_TEXTS_PER_SIDE:
        return None
    return (
        f"Training needs {MIN_TEXTS} different texts, with {MIN_TEXTS_PER_SIDE} on each side "
        f"of the scale; this file has {groups.max() + 1:,}, with {low:,} rated low and "
        f"{high:,} rated high. The judge ranked it alone: fine-tuning, DSA, RDE, "
        "detectors and the map were left out, and attacks run only when asked for."
    )
