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
# A difference is not the mix's if this share of its log-likelihood ratio is left within origins,
# or as much as the search for incidents asks. Set by benchmarks/timeline.py --tuning.
_KEPT = 0.9
_SURE = 12.0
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
        """Whether their difference in `values` fades when each origin is held against itself."""
        if not self.differs:
            return False
        numbers = np.asarray(values, float)
        numbers = numbers - numbers.min()
        tables = self._sizes, _table(self._cells, numbers)
        sizes, totals = (table.sum(axis=1, keepdims=True) for table in tables)
        factors = _FACTORS if totals[1] * sizes[0] > totals[0] * sizes[1] else 1 / _FACTORS
        squares = float(np.square(numbers).sum())
        plain = _evidence(sizes, totals, squares, factors)
        return _evidence(*tables, squares, factors) < min(_KEPT * plain, _SURE)

    def expected(self, values: ArrayLike) -> float:
        """The sum of the `values` inside, had each origin been there as it is outside.

        Outside, each is given one more review like all of its own, as it may have none.
        """
        (others, own), (rest, found) = self._sizes, _table(self._cells, np.asarray(values, float))
        return float((rest + (rest + found) / np.maximum(others + own, 1)) / (others + 1) @ own)

    def is_one_origin(self, marks: ArrayLike) -> bool:
        """Whether most of the `marks` inside are of one origin, and are most of all its reviews."""
        found = _table(self._cells, np.asarray(marks, float))[1]
        return bool((2 * found > np.maximum(self._sizes.sum(axis=0), found.sum()))[1:].any())


def _table(cells: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
    """Sums for each origin: outside in the first row, and inside in the second."""
    return np.bincount(cells, values, cells.max(initial=0) // 2 * 2 + 2).reshape(-1, 2).T


def _evidence(sizes: np.ndarray, totals: np.ndarray, squares: float, factors: np.ndarray) -> float:
    """The quasi-Poisson log-likelihood ratio of one of the `factors` lying between the two sets in
    every origin. A z-score would be too sure of a few reviews with a rare trait.
    """
    size, total = np.maximum(sizes.sum(axis=0), 1), totals.sum(axis=0)
    raised = np.log1p(np.outer(factors - 1, sizes[1] / size)) @ total
    ratio = (totals[1].sum() * np.log(factors) - raised).max()
    return float(ratio * total.sum() / max(squares - (total**2 / size).sum(), 1e-6))
