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
    """

    def __init__(self, origins: pd.Series, inside: ArrayLike) -> None:
        self._inside = np.asarray(inside, bool)
        codes = pd.factorize(origins, use_na_sentinel=False)[0]
        own, other = np.bincount(codes, self._inside), np.bincount(codes, ~self._inside)
        uneven = log_likelihood_ratio(own, own.sum(), other, other.sum()) > _UNEVEN
        self._strata = (np.cumsum(uneven) * uneven)[codes]

    @classmethod
    def of(cls, origins: pd.Series, others: pd.Series) -> Self:
        """That of two sets' origins. All `values` are then the first's, and then the others'."""
        both = pd.concat([origins, others])
        return cls(both, np.arange(len(both)) < len(origins))

    @property
    def differs(self) -> bool:
        return bool(self._strata.any())

    def explains(self, values: ArrayLike) -> bool:
        """Whether their difference in `values` fades when each origin is held against itself."""
        if not self.differs:
            return False
        numbers = np.asarray(values, float)
        numbers = numbers - numbers.min()
        factors = _FACTORS if numbers[self._inside].mean() > numbers.mean() else 1 / _FACTORS
        plain, within = (
            self._evidence(numbers, strata, factors) for strata in (0 * self._strata, self._strata)
        )
        return within < min(_KEPT * plain, _SURE)

    def expected(self, values: ArrayLike) -> float:
        """The sum of the `values` inside, had each origin been there as it is outside.

        Outside, each is given one more review like all of its own, as it may have none.
        """
        numbers, strata, outside = np.asarray(values, float), self._strata, ~self._inside
        rest, others = np.bincount(strata, numbers * outside), np.bincount(strata, outside)
        means = (rest + _means(strata, numbers)) / (others + 1)
        return float(means @ np.bincount(strata, self._inside))

    def _evidence(self, values: np.ndarray, strata: np.ndarray, factors: np.ndarray) -> float:
        """The quasi-Poisson log-likelihood ratio of one of the `factors` lying between the two sets
        in every stratum. A z-score would be too sure of a few reviews with a rare trait.
        """
        totals, shares = np.bincount(strata, values), _means(strata, self._inside)
        raised = np.log1p(np.outer(factors - 1, shares)) @ totals
        ratio = (values[self._inside].sum() * np.log(factors) - raised).max()
        spread = ((values - _means(strata, values)[strata]) ** 2).sum()
        return float(ratio * totals.sum() / max(spread, 1e-6))


def _means(strata: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.bincount(strata, values) / np.maximum(np.bincount(strata), 1)
