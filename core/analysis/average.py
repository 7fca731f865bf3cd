"""Whether the average rating can be trusted: what it would be with every mismatch corrected."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from starlint.core.ranking.count import Expected, expected_count
from starlint.core.reviews import Scale

from .claims import SAME_AVERAGE, Outcome

# Standard errors in half of a 95% interval.
_Z = 1.96
# A stratum's variance counts this many unseen mismatches beside those that were read. Without
# them, a sample that met none of the rare ones would give an interval of no width.
_UNSEEN = 0.7


@dataclass(frozen=True)
class Average:
    """The average rating as `published`, and as the texts imply, with a 95% interval."""

    published: float
    implied: float
    low: float
    high: float
    complaints: float
    """How many good ratings stand over a complaint."""
    praise: float
    """How many poor ratings stand over praise."""
    good_ratings: int
    poor_ratings: int
    cancel: bool
    """Whether the two kinds of error undo most of each other, and the interval shows it."""
    sampled: bool
    """Whether a random sample corrects the models. If not, the interval rests on their scores."""
    margin: float
    """The largest gap between the two averages that counts as none."""

    @property
    def outcome(self) -> Outcome:
        """How the implied average stands to the published one."""
        return _outcome(self.low - self.published, self.high - self.published, self.margin)


def corrected_count(reviews: pd.DataFrame, scale: Scale) -> Expected:
    """The number of mismatches in a `review_table`, by the scores and the verdicts so far."""
    return expected_count(reviews, scale, reviews["confirmed"], reviews["cleared"])


def implied_average(
    reviews: pd.DataFrame, ratings: pd.Series, scale: Scale, sample: pd.DataFrame | None = None
) -> Average:
    """Work out the average with every mismatch corrected.

    Args:
        reviews: The `review_table`.
        ratings: All the ratings, those without a text too.
        scale: The file's scale.
        sample: Every review's `stratum` and, for those that were read at random, whether each is
            a `mismatch`; NaN for the others.
    """
    reviews = reviews.select_dtypes(exclude="str").assign(
        settled=lambda table: table["confirmed"] | table["cleared"]
    )
    sides = [(reviews["polarity"] == side).to_numpy() for side in (1, -1)]
    if sample is None:
        counts, shifts, below, above = _by_the_models(reviews, sides, scale)
    else:
        counts, shifts, below = _by_the_sample(reviews, sides, sample.loc[reviews.index])
        above = below
    neutral = reviews[reviews["polarity"] == 0]
    total = sum(shifts) + (neutral["probability"] * neutral["correction"]).sum()
    published = float(ratings.mean())
    implied, low, high = np.clip(
        published + (total + np.array([0, -below, above])) / len(ratings), scale.low, scale.high
    ).tolist()
    margin = SAME_AVERAGE * (scale.high - scale.low)
    cancel = min(counts) >= 1 and abs(sum(shifts)) < np.abs(shifts).max() / 2
    cancel = cancel and _outcome(low - published, high - published, margin) == Outcome.SAME
    (complaints, praise), sampled = counts, sample is not None
    good, poor = (int(side.sum()) for side in sides)
    return Average(
        published, implied, low, high, complaints, praise, good, poor, bool(cancel), sampled, margin
    )


def _outcome(low: float, high: float, margin: float) -> Outcome:
    if -margin <= low and high <= margin:
        return Outcome.SAME
    return Outcome.HIGHER if low > 0 else Outcome.LOWER if high < 0 else Outcome.UNKNOWN


def prediction_powered(
    predicted: np.ndarray,
    known: np.ndarray,
    observed: np.ndarray,
    strata: np.ndarray,
    steps: np.ndarray,
) -> tuple[float, float]:
    """A total and its standard error: the predictions, corrected by their errors in a sample.

    Args:
        predicted: Each review's value by the models.
        known: The true value where people gave one, and NaN elsewhere.
        observed: The same for the random sample alone.
        strata: Each review's stratum.
        steps: What each value would be for a mismatch.
    """
    total, variance = float(np.nansum(known)), 0.0
    for stratum in np.unique(strata):
        unknown = (strata == stratum) & np.isnan(known)
        errors = (observed - predicted)[(strata == stratum) & ~np.isnan(observed)]
        total += predicted[unknown].sum()
        if len(errors) and (left := unknown.sum()):
            total += left * errors.mean()
            squares = len(errors) * errors.var() + _UNSEEN * np.mean(steps[unknown] ** 2)
            variance += squares / len(errors) * left * (left / len(errors) + 1)
    return total, variance**0.5


def _by_the_sample(
    reviews: pd.DataFrame, sides: list[np.ndarray], sample: pd.DataFrame
) -> tuple[list[float], list[float], float]:
    observed, strata = sample["mismatch"].to_numpy(float), sample["stratum"].to_numpy()
    known = reviews["probability"].where(reviews["settled"], sample["mismatch"]).to_numpy(float)
    scores, steps = reviews["mismatch"].to_numpy(), reviews["correction"].to_numpy()

    def total(values: np.ndarray) -> tuple[float, float]:
        return prediction_powered(
            scores * values, known * values, observed * values, strata, values
        )

    least = [np.nansum(known[side]) for side in sides]
    counts = [
        float(max(total(1.0 * side)[0], sure)) for side, sure in zip(sides, least, strict=True)
    ]
    shifts = [total(steps * side)[0] for side in sides]
    return counts, shifts, _Z * total(steps * (sides[0] | sides[1]))[1]


def _by_the_models(
    reviews: pd.DataFrame, sides: list[np.ndarray], scale: Scale
) -> tuple[list[float], list[float], float, float]:
    """Each side's count, times its usual step. The sides' margins add as variances do."""
    counts, shifts, margins = [], [], []
    for side in (reviews[rows] for rows in sides):
        sure, others = side[side["confirmed"]], side[~side["settled"]]
        expected = corrected_count(side, scale)
        step = others["probability"] @ others["correction"] / max(others["probability"].sum(), 1e-9)
        counts.append(expected.mismatches)
        shifts.append(sure["correction"].sum() + (expected.mismatches - len(sure)) * step)
        ends = np.array([expected.low, expected.high])
        margins.append(np.sort((ends - expected.mismatches) * step))
    below, above = np.linalg.norm(margins, axis=0)
    return counts, shifts, float(below), float(above)
