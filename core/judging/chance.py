"""Tells differences between groups from chance."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import false_discovery_control, hypergeom

FALSE_DISCOVERIES = 0.05


def chance_of_more(
    found: ArrayLike, size: ArrayLike, found_elsewhere: ArrayLike, size_elsewhere: ArrayLike
) -> np.ndarray:
    """The p-value of a group holding this many or more (Fisher's exact test, one-sided)."""
    total, all_found = np.add(size, size_elsewhere), np.add(found, found_elsewhere)
    return np.nan_to_num(hypergeom.sf(np.subtract(found, 1), total, all_found, size), nan=1)


def chance_of_difference(
    found: ArrayLike, size: ArrayLike, other_found: ArrayLike, other_size: ArrayLike
) -> np.ndarray:
    """The p-value of two shares differing this much, either way."""
    more = chance_of_more(found, size, other_found, other_size)
    fewer = chance_of_more(other_found, other_size, found, size)
    return np.minimum(2 * np.minimum(more, fewer), 1)


def beyond_chance(p_values: ArrayLike, tried: int = 0) -> np.ndarray:
    """Which findings stand, allowing for their number or that `tried` (Benjamini-Hochberg)."""
    odds = np.clip(np.nan_to_num(np.asarray(p_values, float), nan=1), 0, 1)
    if not len(odds):
        return odds.astype(bool)
    return false_discovery_control(odds) * max(tried / len(odds), 1) < FALSE_DISCOVERIES


def stands_out(found: pd.Series, sizes: pd.Series) -> pd.Series:
    """Which groups hold more than the others' share explains. One find is never a pattern."""
    odds = chance_of_more(found, sizes, found.sum() - found, sizes.sum() - sizes)
    return (found > 1) & beyond_chance(odds)
