"""Tells a difference between two sets of reviews from one in their origins.

An export of each product's latest reviews reaches back years for one and days for another. Its
last days then seem to bring a surge of whatever the busiest product is known for.
"""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .significance import log_likelihood_ratio

# The log-likelihood ratio at which an origin's share differs between the sets; p is about 0.002.
_UNEVEN = 5.0
# A difference is not the mix's if the origins make less than this part of it. Nor is it if this
# share of its log-likelihood ratio is left within origins, or as much as the search for incidents
# asks. These were set on the tuning seeds of benchmarks/timeline.py.
_LEAST_PART = 0.04
_KEPT = 0.9
_SURE = 12.0
# A product is in trouble if this share of its reviews raise one subject, on top of this many times
# the others' share. Healthy products differ by less.
_TROUBLED = 0.2
_TIMES_USUAL = 3
# How many times higher one set's values may be, in steps that are finest near 1.
_FACTORS = 1 + np.geomspace(1e-4, 1e3, 200)


class Mix:
    """The origins of two sets of reviews. Those that both have alike count as one.

    Args:
        origins: The origin of each review of both sets. All `values` are in this order.
        inside: Whether each is in the set that a claim is about.

    Attributes:
        differs: Whether any origin is clearly commoner in one set.
    """

    def __init__(self, origins: pd.Series, inside: ArrayLike) -> None:
        codes, sides = pd.factorize(origins)[0], np.asarray(inside, int)
        other, own = _table(2 * codes + sides)
        uneven = log_likelihood_ratio(own, own.sum(), other, other.sum()) > _UNEVEN
        self.differs = bool(uneven.any())
        self._cells = 2 * (np.cumsum(uneven) * uneven)[codes] + sides
        self._sizes = _table(self._cells)

    @classmethod
    def of(cls, origins: pd.Series, others: pd.Series) -> Self:
        """That of two sets' origins. All `values` are then the first's, and then the others'."""
        both = pd.concat([origins, others])
        return cls(both, np.arange(len(both)) < len(origins))

    def explains(self, values: ArrayLike) -> bool:
        """Whether the origins have a part in the difference in `values`, and it fades when
        each is held against itself.
        """
        if not self.differs:
            return False
        numbers = np.asarray(values, float)
        numbers = numbers - numbers.min()
        sizes, totals = self._sizes, _table(self._cells, numbers)
        means = totals.sum(axis=0) / np.maximum(sizes.sum(axis=0), 1)
        gap, of_mix = (
            np.diff(each / sizes.sum(axis=1))[0] for each in (totals.sum(1), sizes @ means)
        )
        if of_mix * gap <= _LEAST_PART * gap**2:
            return False
        factors, squares = _FACTORS if gap > 0 else 1 / _FACTORS, float(np.square(numbers).sum())
        plain = _evidence(
            sizes.sum(1, keepdims=True), totals.sum(1, keepdims=True), squares, factors
        )
        return _evidence(sizes, totals, squares, factors) < min(_KEPT * plain, _SURE)

    def expected(self, values: ArrayLike) -> float:
        """The sum of the `values` inside, had each origin been there as it is outside.

        Outside, each is given one more review like all of its own, as it may have none.
        """
        (others, own), (rest, found) = self._sizes, _table(self._cells, np.asarray(values, float))
        return float((rest + (rest + found) / np.maximum(others + own, 1)) / (others + 1) @ own)

    def has_troubled_newcomer(self, marks: ArrayLike) -> bool:
        """Whether most of the `marks` inside are of one origin that is itself mostly inside, and
        that has far more of them than sets products apart as a rule.
        """
        found, sizes = _table(self._cells, np.asarray(marks, float)), self._sizes
        own, size = found.sum(axis=0), sizes.sum(axis=0)
        usual = (own.sum() - own) / np.maximum(size.sum() - size, 1)
        troubled = own > (_TROUBLED + _TIMES_USUAL * usual) * size
        return bool((troubled & (sizes[1] > sizes[0]) & (2 * found[1] > found[1].sum()))[1:].any())


def _table(cells: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
    """Sums for each origin: outside in the first row, and inside in the second."""
    return np.bincount(cells, values, cells.max(initial=0) // 2 * 2 + 2).reshape(-1, 2).T


def _evidence(sizes: np.ndarray, totals: np.ndarray, squares: float, factors: np.ndarray) -> float:
    """The quasi-Poisson log-likelihood ratio of one of the `factors` lying between the two sets, in
    every origin or in one. A z-score would be too sure of a few reviews with a rare trait.
    """
    size, total = np.maximum(sizes.sum(axis=0), 1), totals.sum(axis=0)
    ratios = np.outer(np.log(factors), totals[1])
    ratios -= np.log1p(np.outer(factors - 1, sizes[1] / size)) * total
    ratio = max(ratios.sum(axis=1).max(), ratios.max())
    return float(ratio * total.sum() / max(squares - (total**2 / size).sum(), 1e-6))
