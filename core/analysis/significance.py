"""Tests that tell a difference between groups from noise."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlogy
from scipy.stats import false_discovery_control, hypergeom

LEVEL = 0.003
"""The false discovery rate of each family of tests. An audit makes about ten such families, and
all together should claim something of fewer than one file in twenty that holds nothing."""


def p_of_more(
    found: ArrayLike, size: ArrayLike, found_elsewhere: ArrayLike, size_elsewhere: ArrayLike
) -> np.ndarray:
    """The p-value of a group holding this many or more (Fisher's exact test, one-sided).

    Args:
        found: How many of the group's reviews have the trait.
        size: How many reviews the group has.
        found_elsewhere: How many of the other reviews have it.
        size_elsewhere: How many other reviews there are.
    """
    total, all_found = np.add(size, size_elsewhere), np.add(found, found_elsewhere)
    return np.nan_to_num(hypergeom.sf(np.subtract(found, 1), total, all_found, size), nan=1)


def p_of_difference(
    found: ArrayLike, size: ArrayLike, other_found: ArrayLike, other_size: ArrayLike
) -> np.ndarray:
    """The p-value of two shares differing this much, either way. Arguments as for `p_of_more`."""
    more = p_of_more(found, size, other_found, other_size)
    fewer = p_of_more(other_found, other_size, found, size)
    return np.minimum(2 * np.minimum(more, fewer), 1)


def significant(p_values: ArrayLike, tried: int = 0, level: float = LEVEL) -> np.ndarray:
    """Tell which tests stand, allowing for their number (Benjamini-Hochberg).

    Args:
        p_values: One for each test. NaN counts as 1.
        tried: The number of tests, if some that found nothing are not among `p_values`.
        level: The false discovery rate.
    """
    values = np.clip(np.nan_to_num(np.asarray(p_values, float), nan=1), 0, 1)
    if not len(values):
        return values.astype(bool)
    return false_discovery_control(values) * max(tried / len(values), 1) < level


def log_likelihood_ratio(
    total: ArrayLike, size: ArrayLike, other_total: ArrayLike, other_size: ArrayLike
) -> np.ndarray:
    """How much better two means explain two groups than one does, for values from 0 to 1.

    It is the binomial ratio, which allows for the skew of ratings and of rare traits.

    Args:
        total: The sum of one group's values.
        size: Their number.
        other_total: The sum of the other group's values.
        other_size: Their number.
    """

    def fit(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
        mean = np.clip(part / np.maximum(whole, 1), 1e-12, 1 - 1e-12)
        return xlogy(part, mean) + xlogy(whole - part, 1 - mean)

    a, n, b, m = map(np.asarray, (total, size, other_total, other_size))
    return np.maximum(fit(a, n) + fit(b, m) - fit(a + b, n + m), 0)


def dispersion(values: np.ndarray) -> float:
    """The variance of values from 0 to 1, as a share of the most that their mean allows."""
    mean = values.mean()
    return float(max(values.var() / max(mean * (1 - mean), 1e-12), 1e-6))
