"""Tells differences between groups from chance."""

import numpy as np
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


def beyond_chance(p_values: ArrayLike) -> np.ndarray:
    """Which findings stand, allowing for how many were tried (Benjamini-Hochberg)."""
    p_values = np.clip(np.nan_to_num(np.asarray(p_values, float), nan=1), 0, 1)
    if not p_values.size:
        return p_values.astype(bool)
    adjusted = false_discovery_control(p_values.ravel()).reshape(p_values.shape)
    return adjusted < FALSE_DISCOVERIES
