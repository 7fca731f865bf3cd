"""Splits reviews so that no model judges a review, or a copy of one, that it trained on."""

import numpy as np
import pandas as pd

FOLDS = 10
"""Folds for the cheap readers. Fine-tuning is dear, so it uses the two halves `fold % 2`."""
# With fewer different texts than these, a model trained on the export only adds noise.
MIN_TEXTS, MIN_TEXTS_PER_SIDE = 100, 20

_MARKS = r"[\s!-/:-@\[-`{-~‘’“”…–—]+"
_AT_ONCE = 50_000


def copy_groups(texts: pd.Series) -> np.ndarray:
    """One number for all texts that differ only in letter case, spacing or punctuation."""
    return pd.factorize(copy_hashes(texts))[0]


def copy_hashes(texts: pd.Series) -> np.ndarray:
    """As `copy_groups`, with numbers that are the same in every file."""
    pieces = (texts.iloc[start : start + _AT_ONCE] for start in range(0, len(texts), _AT_ONCE))
    bare = (piece.str.casefold().str.replace(_MARKS, "", regex=True) for piece in pieces)
    return np.concatenate([pd.util.hash_array(b.to_numpy(object), categorize=False) for b in bare])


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
