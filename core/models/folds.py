"""Splits reviews so that no model judges a review, or a copy of one, that it trained on."""

import numpy as np
import pandas as pd

from starlint.core.reviews.copies import find_copies

FOLDS = 10
"""Folds for the cheap readers. Fine-tuning is dear, so it uses the two halves `fold % 2`."""
# With fewer different texts than these, a model trained on the export only adds noise.
MIN_TEXTS, MIN_TEXTS_PER_SIDE = 100, 20


def copy_groups(texts: pd.Series) -> np.ndarray:
    """A number from 0 for each group of copies and near copies."""
    return pd.factorize(find_copies(texts)["near"])[0]


def assign_folds(texts: pd.Series, leans: np.ndarray, seed: int) -> np.ndarray:
    """Deals the groups of copies out in order of rating, so each fold has its share of each."""
    groups = copy_groups(texts)
    mean_leans = np.bincount(groups, weights=leans) / np.bincount(groups)
    shuffled = np.random.default_rng(seed).permutation(len(mean_leans))
    turn = np.empty_like(shuffled)
    turn[np.lexsort((shuffled, mean_leans))] = np.arange(len(turn))
    return turn[groups] % FOLDS


def why_untrainable(texts: pd.Series, leans: np.ndarray) -> str | None:
    groups = copy_groups(texts)
    low, high = (len(np.unique(groups[side])) for side in (leans < 0, leans > 0))
    if groups.max() + 1 >= MIN_TEXTS and min(low, high) >= MIN_TEXTS_PER_SIDE:
        return None
    return (
        f"Training needs {MIN_TEXTS} different texts, with {MIN_TEXTS_PER_SIDE} on each side "
        f"of the scale; this file has {groups.max() + 1:,}, with {low:,} rated low and "
        f"{high:,} rated high. The pretrained model ranked it alone: fine-tuning, DSA, RDE, "
        "detectors and the map were left out, and attacks run only when asked for."
    )
