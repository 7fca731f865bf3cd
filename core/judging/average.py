"""Whether the average rating can be trusted: what it would be with every mismatch corrected."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from starlint.core.ranking.count import expected_count
from starlint.core.reviews import Scale

from .verdicts import RIGHT
from .worklist import proposals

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
    """Whether the two kinds of error undo most of each other."""
    sampled: bool
    """Whether a random sample corrects the models. If not, the interval rests on their scores."""


def with_shifts(judged: pd.DataFrame, scale: Scale) -> pd.DataFrame:
    """Adds to `impact.with_verdicts` what a correction would do to each rating.

    `side` is 1 for a good rating and -1 for a poor one. `step` is the change if it is a mismatch,
    and `chance` the probability of that: 0 or 1 where people have `settled` it.
    """
    ratings, confirmed = judged["rating"], judged["confirmed"]
    proposed = proposals(ratings, judged["suggested_rating"], scale)
    settled = confirmed | (judged["verdict"] == RIGHT)
    side = scale.side(ratings.to_numpy()) * scale.direction
    return judged.assign(
        side=side,
        step=(judged["corrected_rating"].fillna(proposed) - ratings).fillna(0),
        chance=(judged["mismatch"] * (side != 0)).mask(settled, confirmed.astype(float)),
        settled=settled,
    )


def implied_average(
    reviews: pd.DataFrame, ratings: pd.Series, scale: Scale, sample: pd.DataFrame | None = None
) -> Average:
    """From `with_shifts`, and `ratings`, which include those without a text.

    `sample` has every review's `stratum`, and for those that were read, whether each is a
    `mismatch`; NaN for the others.
    """
    reviews = reviews.select_dtypes(exclude="str").assign(cleared=reviews["verdict"] == RIGHT)
    sides = [(reviews["side"] == side).to_numpy() for side in (1, -1)]
    if sample is None:
        counts, shifts, below, above = _by_the_models(reviews, sides, scale)
    else:
        counts, shifts, below = _by_the_sample(reviews, sides, sample.loc[reviews.index])
        above = below
    neutral = reviews[reviews["side"] == 0]
    total = sum(shifts) + (neutral["chance"] * neutral["step"]).sum()
    published = float(ratings.mean())
    implied, low, high = np.clip(
        published + (total + np.array([0, -below, above])) / len(ratings), scale.low, scale.high
    ).tolist()
    cancel = min(counts) >= 1 and abs(sum(shifts)) < np.abs(shifts).max() / 2
    (complaints, praise), sampled = counts, sample is not None
    good, poor = (int(side.sum()) for side in sides)
    return Average(
        published, implied, low, high, complaints, praise, good, poor, bool(cancel), sampled
    )


def prediction_powered(
    predicted: np.ndarray,
    known: np.ndarray,
    observed: np.ndarray,
    strata: np.ndarray,
    steps: np.ndarray,
) -> tuple[float, float]:
    """A total and its standard error: the predictions, corrected by their errors in a sample.

    `known` is the true value where people gave one, and NaN elsewhere. `observed` is the same for
    the random sample alone. `steps` is what each value would be for a mismatch.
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
    known = reviews["chance"].where(reviews["settled"], sample["mismatch"]).to_numpy(float)
    scores, steps = reviews["mismatch"].to_numpy(), reviews["step"].to_numpy()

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
        expected = expected_count(side, scale, side["confirmed"], side["cleared"])
        step = others["chance"] @ others["step"] / max(others["chance"].sum(), 1e-9)
        counts.append(expected.mismatches)
        shifts.append(sure["step"].sum() + (expected.mismatches - len(sure)) * step)
        ends = np.array([expected.low, expected.high])
        margins.append(np.sort((ends - expected.mismatches) * step))
    below, above = np.linalg.norm(margins, axis=0)
    return counts, shifts, float(below), float(above)
