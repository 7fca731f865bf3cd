"""Searches a file's days for the windows that stand out, and for the days when the rating moved."""

from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.stats import binom, chi2, norm

from .significance import dispersion, log_likelihood_ratio

Days = np.ndarray | int
"""One day of a `Calendar`, or many."""

# In days. Each is about half as wide again as the last, so one of them fits any window well.
_WIDTHS = (1, 2, 3, 5, 7, 10, 14, 21, 30, 45, 60, 90, 135, 200, 300)
# Windows of one width begin this many times within that width.
_OVERLAP = 3
# A window is busy if its share of the reviews around it is this unlikely at an even pace.
_BUSY_P = 0.01
# How far "around" reaches on either side, in widths of the window.
_AROUND = 4
# The share of files without any change in which one may be claimed, before allowing for overlap.
_CHANGE_LEVEL = 0.005
# Fewer ratings than this make no period of their own: the test's tails don't hold for them.
_LEAST_RATINGS = 30
# As a share of the scale; a tenth of a star of five. A large file has many smaller real steps.
_LEAST_STEP = 0.025
# More steps than this are no longer a story.
_MOST_CHANGES = 8
# In deviance. The days that fit this nearly as well are a 95% interval (Siegmund, 1988).
_NEARLY = 7.35


class Calendar:
    """The days on which a file has reviews, and windows of many widths over them.

    A day is known by its position in `days`, and a window by its first day and the one after its
    last.

    Attributes:
        days: The distinct days, in order.
        day_of: The position of each review's day, indexed by the review.
        sizes: The number of reviews on each day.
    """

    def __init__(self, dates: pd.Series) -> None:
        dated = dates.dropna()
        days = dated.to_numpy().astype("datetime64[D]")
        self.days, positions, self.sizes = np.unique(days, return_inverse=True, return_counts=True)
        self.day_of = pd.Series(positions, dated.index)

    def day(self, position: int) -> pd.Timestamp:
        return pd.Timestamp(self.days[position])

    @property
    def is_monthly(self) -> bool:
        """Whether the file knows only the months, which were read as their first days."""
        return len(self.days) > 1 and bool((self.days == self.days.astype("M8[M]")).all())

    def reviews_in(self, first: int, end: int) -> pd.Index:
        """The reviews of a window."""
        return self.day_of.index[self.day_of.between(first, end - 1)]

    @cached_property
    def windows(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each window's first day, its end, and its share of the allowed false alarms.

        Half of that allowance is spread over all windows, evenly by width. The other half goes to
        the busy ones, as trouble brings reviews. The shares don't depend on what the reviews say,
        so this is a weighted Bonferroni correction.
        """
        numbers, parts = self.days.astype(np.int64), []
        for width in _WIDTHS:
            step = max(width // _OVERLAP, 1)
            starts = np.unique(np.unique(numbers // step)[:, None] - np.arange(_OVERLAP)) * step
            first, end = (np.searchsorted(numbers, starts + days) for days in (0, width))
            size = between(self.sizes, first, end)
            since, until = starts - _AROUND * width, starts + (_AROUND + 1) * width
            around = between(self.sizes, *np.searchsorted(numbers, [since, until]))
            days_around = np.minimum(until, numbers[-1] + 1) - np.maximum(since, numbers[0])
            busy = binom.sf(size - 1, around, width / np.maximum(days_around, width)) < _BUSY_P
            part = pd.DataFrame({"first": first, "end": end, "busy": busy})
            part = part[(size > 0) & (2 * size <= self.sizes.sum())]
            parts.append(part.drop_duplicates(["first", "end"]))
        table = pd.concat([part.assign(share=1 / max(len(part), 1)) for part in parts])
        busy_share = table["share"] * table["busy"]
        share = table["share"] / table["share"].sum() + busy_share / max(busy_share.sum(), 1e-9)
        share = (share / share.sum()).groupby([table["first"], table["end"]]).sum()
        first, end = (share.index.get_level_values(at).to_numpy(int) for at in (0, 1))
        return first, end, share.to_numpy()


def between(by_day: np.ndarray, first: Days, end: Days) -> np.ndarray:
    """The sum over each window of a count for each day. Days run along the last axis."""
    sums = np.insert(np.cumsum(by_day, axis=-1), 0, 0, axis=-1)
    return sums[..., end] - sums[..., first]


def change_points(calendar: Calendar, values: pd.Series) -> dict[int, tuple[int, int]]:
    """The days on which the average stepped up or down, the strongest step first, each with the
    first and the last day that fit nearly as well.

    This is circular binary segmentation: a period is cut at one day, or around one window, for as
    long as the best cut stands, allowing for all that were tried.

    Args:
        calendar: That of the ratings.
        values: Each rating, as a share of the scale from 0 to 1.
    """
    dated = values[calendar.day_of.index].to_numpy(float)
    if len(dated) < 2 * _LEAST_RATINGS:
        return {}
    totals, spread = np.bincount(calendar.day_of, dated), dispersion(dated)
    sizes, cuts = calendar.sizes, [0, len(calendar.days)]

    def deviance(first: np.ndarray, end: np.ndarray, start: int, stop: int) -> np.ndarray:
        """Of windows against the rest of the period from `start` to `stop`."""
        total, size = between(totals, first, end), between(sizes, first, end)
        rest, others = totals[start:stop].sum() - total, sizes[start:stop].sum() - size
        step = np.abs(total / np.maximum(size, 1) - rest / np.maximum(others, 1))
        allowed = (np.minimum(size, others) >= _LEAST_RATINGS) & (step >= _LEAST_STEP)
        return 2 * log_likelihood_ratio(total, size, rest, others) / spread * allowed

    def step_scores(start: int, stop: int) -> np.ndarray:
        """The deviance of a step on each day after `start`."""
        return deviance(np.full(stop - start, start), np.arange(start, stop) + 1, start, stop)

    def best_step(start: int, stop: int) -> tuple[float, int]:
        scores = step_scores(start, stop)
        return float(scores.max()), start + 1 + int(scores.argmax())

    def best_cuts(start: int, stop: int) -> tuple[float, list[int]]:
        score, day = best_step(start, stop)
        best = (_p_of_best_step(score, sizes[start:stop].sum()), -score, [day])
        first, end, share = calendar.windows
        if (inside := (first > start) & (end < stop)).any():
            first, end, share = first[inside], end[inside], share[inside] / share[inside].sum()
            scores = deviance(first, end, start, stop)
            p_values = chi2.sf(scores, 1) / share
            at = np.lexsort((-scores, p_values))[0]
            best = min(best, (p_values[at], -scores[at], [int(first[at]), int(end[at])]))
        return best[0], best[2]

    while len(cuts) < 3 * _MOST_CHANGES:
        p_value, days = min(best_cuts(*period) for period in pairwise(cuts))
        if p_value >= _CHANGE_LEVEL / 2 / (len(cuts) - 1):
            break
        cuts = sorted(cuts + days)
    # Later cuts change what lies beside a cut, so each is placed and tested again.
    strengths: list[float] = []
    while len(cuts) > 2:
        for at in range(1, len(cuts) - 1):
            score, day = best_step(cuts[at - 1], cuts[at + 1])
            cuts[at] = day if score else cuts[at]
        strengths = [best_step(start, stop)[0] for start, stop in zip(cuts, cuts[2:], strict=False)]
        if min(strengths) > chi2.isf(_CHANGE_LEVEL / 10, 1) and len(strengths) <= _MOST_CHANGES:
            break
        del cuts[1 + int(np.argmin(strengths))]
    found = {}
    for strength, start, day, stop in sorted(
        zip(strengths, cuts, cuts[1:], cuts[2:], strict=False), reverse=True
    ):
        fitting = start + 1 + np.flatnonzero(step_scores(start, stop) > strength - _NEARLY)
        found[day] = int(fitting.min(initial=day)), int(fitting.max(initial=day))
    return found


def _p_of_best_step(deviance: float, size: int) -> float:
    """The p-value of the best of all cuts of `size` ratings (Miller and Siegmund, 1982)."""
    if deviance < 1:
        return 1.0
    z, edge = deviance**0.5, _LEAST_RATINGS / size
    return float(norm.pdf(z) * ((z - 1 / z) * 2 * np.log((1 - edge) / edge) + 4 / z))
