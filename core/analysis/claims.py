"""Claims that two sets of reviews differ or agree, each with its evidence.

Every comparison in starlint is made here, so that Groups, Compare and the trends can't disagree.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import chi2, chi2_contingency, norm

from starlint.core.reviews import Scale

from .significance import LEVEL, dispersion, log_likelihood_ratio, p_of_difference, significant

SAME_AVERAGE = 0.025
"""Averages this near, as a share of the scale, are the same: a tenth of a star out of five."""
# Two shares are the same if they differ by less than this part of their mean.
_SAME_SHARE = 0.25
# Nothing is claimed of fewer reviews than this: a few friends or one bad day can write them.
_LEAST_COUNTED = 5
# The test of averages is not exact, and needs more.
_LEAST_AVERAGED = 10
# The usual false discovery rate, for groups that are known to differ.
_LEVEL_AMONG_UNEQUAL = 0.05
_Z = norm.isf(LEVEL / 2)


class Outcome(StrEnum):
    """What the data bear out. `UNKNOWN` is neither a difference nor the lack of one."""

    HIGHER = "higher"
    LOWER = "lower"
    SAME = "same"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Difference:
    """A claim on how a figure of some reviews stands to that of others.

    Attributes:
        subject: The figure's name, or the theme whose share it is.
        is_share: Whether it is a share of the reviews. If not, it is an average rating.
        value: The figure in the reviews that the claim is about.
        reference: The figure in the others.
        low: The lower end of the interval of `value - reference`.
        high: Its upper end.
        size: How many reviews the claim is about.
        reference_size: How many others there are.
        p_value: That of no difference, before allowing for other tests.
        margin: The largest difference that still counts as none.
        stands: Whether the test stands among all that were made with it. See `settled`.
        by_mix: Whether the two sets differ in their origins, and that may be the cause.
    """

    subject: str
    is_share: bool
    value: float
    reference: float
    low: float
    high: float
    size: int
    reference_size: int
    p_value: float
    margin: float
    stands: bool = False
    by_mix: bool = False

    @property
    def outcome(self) -> Outcome:
        if self.stands:
            return Outcome.HIGHER if self.value > self.reference else Outcome.LOWER
        narrow = -self.margin <= self.low and self.high <= self.margin
        return Outcome.SAME if narrow else Outcome.UNKNOWN


def testable(size: ArrayLike, other_size: ArrayLike) -> np.ndarray:
    """Whether two sets are large enough for their shares to be compared."""
    return np.asarray(np.minimum(size, other_size) >= _LEAST_COUNTED)


def share_p_values(
    found: ArrayLike, size: ArrayLike, other_found: ArrayLike, other_size: ArrayLike
) -> np.ndarray:
    """The test of two shares: Fisher's exact one, where both have enough reviews.

    Args:
        found: How many reviews of each set have the trait.
        size: How many reviews each set has.
        other_found: How many of those that it is compared with have the trait.
        other_size: How many of those there are.
    """
    return np.where(
        testable(size, other_size), p_of_difference(found, size, other_found, other_size), 1
    )


def stand_out(found: pd.Series, sizes: pd.Series) -> pd.Series:
    """Tell which groups have a higher share than all the others. One find is never a pattern.

    Args:
        found: How many of each group's reviews have the trait.
        sizes: How many reviews each group has.
    """
    rest, others = found.sum() - found, sizes.sum() - sizes
    higher = (found > 1) & (found * others > rest * sizes)
    p_values = share_p_values(found, sizes, rest, others)
    tested, stands = testable(sizes, others), np.zeros(len(found), bool)
    stands[tested] = significant(p_values[tested], level=level_among(found, sizes))
    return higher & stands


def level_among(found: pd.Series, sizes: pd.Series) -> float:
    """The false discovery rate for naming groups, given as for `stand_out`.

    Once a chi-squared test has shown that the groups differ, the strict level is not needed.
    """
    share = found.sum() / max(sizes.sum(), 1)
    large = sizes * min(share, 1 - share) >= _LEAST_COUNTED
    table = np.array([found[large], (sizes - found)[large]])
    differ = (
        large.sum() > 1 and table.sum(axis=1).all() and chi2_contingency(table).pvalue < LEVEL / 5
    )
    return _LEVEL_AMONG_UNEQUAL if differ else LEVEL


def compare_shares(
    subject: str, found: int, size: int, other_found: int, other_size: int
) -> Difference:
    """Compare two shares of `subject`, given as for `share_p_values`.

    The interval is Agresti and Caffo's, which stays wide where nothing was found.
    """
    padded = np.array([found + 1, other_found + 1]) / (sizes := np.array([size, other_size]) + 2)
    reach, gap = _Z * np.sqrt((padded * (1 - padded) / sizes).sum()), padded[0] - padded[1]
    return Difference(
        subject,
        is_share=True,
        value=float(found / max(size, 1)),
        reference=float(other_found / max(other_size, 1)),
        low=float(gap - reach),
        high=float(gap + reach),
        size=int(size),
        reference_size=int(other_size),
        p_value=float(share_p_values(found, size, other_found, other_size)),
        margin=float(_SAME_SHARE * (found + other_found) / max(size + other_size, 1)),
    )


def compare_averages(
    subject: str, ratings: pd.Series, others: pd.Series, scale: Scale
) -> Difference:
    """Compare two average ratings.

    The spread is that of both sets together, as two five-star reviews have none of their own.

    Args:
        subject: The figure's name.
        ratings: Those that the claim is about.
        others: Those that they are compared with.
        scale: Their scale.
    """
    span, size, other_size = scale.high - scale.low, len(ratings), len(others)
    own, other = ((values.to_numpy(float) - scale.low) / span for values in (ratings, others))
    p_value, reach = 1.0, span
    if min(size, other_size) >= _LEAST_AVERAGED:
        both = np.concatenate([own, other]).clip(0, 1)
        ratio = log_likelihood_ratio(both[:size].sum(), size, both[size:].sum(), other_size)
        p_value = float(chi2.sf(2 * ratio / dispersion(both), 1))
        # With a rating at each end, so that identical ratings don't give an interval of no width.
        reach = _Z * span * np.append(both, [0, 1]).std() * np.sqrt(1 / size + 1 / other_size)
    value, reference = float(ratings.mean()), float(others.mean())
    low, high = float(value - reference - reach), float(value - reference + reach)
    return Difference(
        subject, False, value, reference, low, high, size, other_size, p_value, SAME_AVERAGE * span
    )


def settled(claims: Sequence[Difference]) -> list[Difference]:
    """The claims, each marked with whether it stands when all of them are tested at once."""
    stands = significant([claim.p_value for claim in claims])
    return [replace(claim, stands=bool(each)) for claim, each in zip(claims, stands, strict=True)]
