"""Searches a file's days for the windows in which a subject comes up far more often than usual.

A theme misses some of the reviews about a fault, and holds some others. So each review counts by
its score for the subject, near misses too, and a little for having any theme at all.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.special import rel_entr

from .changes import Calendar, Days, between
from .significance import log_likelihood_ratio, p_of_more

Window = tuple[int, int]
"""The first day of a `Calendar`, and the one after the last."""

LEAST_REVIEWS = 5
"""A handful of reviews is an anecdote, however unlikely."""
# A score of 1 makes a member, and one this high leaves no doubt.
_SURE_SCORE = 2.5
# What a review adds to its score for every subject by having some theme.
_ANY_THEME = 0.5
# A window is also held against this many reviews on either side, or as many as it has itself.
_LEAST_NEIGHBOURS = 200
# A window within another stands for itself at this level, if the rest is this many times larger.
_SHARP_LEVEL = 0.002
_SHARPER = 2
# In days. An incident must stand out within so long a window, which a slow drift does not.
_LONGEST = 150
# In log-likelihood for each e-fold of length, so that a stray review doesn't stretch a window.
_LENGTH_PENALTY = 2.0
# Trouble brings reviews, so of two windows that fit alike the busier is likelier.
_BUSY_WEIGHT = 0.3
_BUSIEST = 10
_DAYS_AROUND = 30
# Of one subject. More are a level that swings.
_MOST_WAVES = 4
_MOST_SUBJECTS = 10_000
# Only this many of the subjects that surge are followed up, the strongest first.
_MOST_SURGING = 60
# Subjects that are scanned at once, to bound the memory.
_BATCH = 200


@dataclass(frozen=True)
class Surge:
    """A subject's windows, each with the logarithm of how many times over it passes the level."""

    subject: str
    waves: dict[Window, float]


@dataclass(frozen=True)
class _Tally:
    """Some subjects by day.

    Attributes:
        sizes: The number of all reviews on each day.
        counts: Subjects by days: the number of members.
        weights: Subjects by days: the sum of what the reviews count, on the scale of `_as_coin`.
    """

    sizes: np.ndarray
    counts: np.ndarray
    weights: np.ndarray

    def without(self, window: Window) -> "_Tally":
        kept = np.ones(len(self.sizes), int)
        kept[slice(*window)] = 0
        return _Tally(self.sizes * kept, self.counts * kept, self.weights * kept)


def find_surges(
    calendar: Calendar, scores: pd.DataFrame, themed: pd.Index, level: float, steepness: float
) -> Iterator[Surge]:
    """The subjects that surge, the strongest first.

    Args:
        calendar: The days of all reviews.
        scores: A line for each `review` and `subject`, with a `score` that is 1 for a member.
        themed: The reviews that have some theme.
        level: For all subjects and windows together, by Chernoff's bound and Bonferroni's.
        steepness: How many times the usual number of members a window needs.
    """
    scores = scores[scores["review"].isin(calendar.day_of.index)]
    sizes = scores["subject"][scores["score"] >= 1].value_counts().head(_MOST_SUBJECTS)
    names = sizes.index[sizes >= LEAST_REVIEWS]
    if names.empty or len(calendar.days) < 2:
        return
    scores, level = scores[scores["subject"].isin(names)], level / len(names)
    shared = pd.Series(_ANY_THEME * calendar.day_of.index.isin(themed), calendar.day_of.index)
    own, beside = scores["score"].clip(upper=_SURE_SCORE).to_numpy(float), shared[scores["review"]]
    rows = names.get_indexer(scores["subject"])
    places = rows, calendar.day_of[scores["review"]].to_numpy()
    counts, weights = (
        coo_array((values, places), (len(names), len(calendar.days))).tocsr()
        for values in ((own >= 1).astype(int), own)
    )
    shared_by_day = np.bincount(calendar.day_of, shared)
    sums = (
        np.bincount(rows, (own + beside) ** power - beside**power) + (shared**power).sum()
        for power in (1, 2, 3)
    )
    tails, steps = _as_coin(*(each[:, np.newaxis] / len(shared) for each in sums))

    def tally(some: slice) -> _Tally:
        summed = weights[some].toarray() + shared_by_day - tails[some] * calendar.sizes
        return _Tally(calendar.sizes, counts[some].toarray(), summed / steps[some])

    strengths = np.zeros(len(names))
    for start in range(0, len(names), _BATCH):
        batch = tally(slice(start, start + _BATCH))
        passed, _, margins = _standing_out(calendar, batch, level, steepness)
        np.maximum.at(strengths, start + passed, margins)
    for row in np.argsort(-strengths)[: min(np.count_nonzero(strengths), _MOST_SURGING)]:
        yield Surge(names[row], _waves(calendar, tally(slice(row, row + 1)), level, steepness))


def neighbourhood(sizes: np.ndarray, first: Days, end: Days) -> tuple[Days, Days]:
    """Windows widened on either side by as many reviews as they hold, or `_LEAST_NEIGHBOURS`."""
    before = np.insert(np.cumsum(sizes), 0, 0)
    reach = np.maximum(before[end] - before[first], _LEAST_NEIGHBOURS)
    since = np.maximum(np.searchsorted(before, before[first] - reach, "right") - 1, 0)
    return since, np.minimum(np.searchsorted(before, before[end] + reach), len(sizes))


def _as_coin(mean: np.ndarray, square: np.ndarray, cube: np.ndarray) -> tuple[np.ndarray, ...]:
    """The lower of two values, and the step to the other, for a coin with these three moments.

    Sums of scores are then tested as that coin's tosses. A test by the variance alone would take
    a few sure members of a rare subject for a surge.
    """
    variance = np.maximum(square - mean**2, 1e-9)
    skew = (cube - 3 * mean * variance - mean**3) / variance
    step = np.sqrt(skew**2 + 4 * variance)
    return mean - (step - skew) / 2, step


def _ratio(
    inside: np.ndarray, size: np.ndarray, outside: np.ndarray, others: np.ndarray
) -> np.ndarray:
    """The log-likelihood ratio of a window's weights being higher than the others', or else 0."""
    inside, outside = inside.clip(0, size), outside.clip(0, others)
    return log_likelihood_ratio(inside, size, outside, others) * (inside * others > outside * size)


def _standing_out(
    calendar: Calendar, tally: _Tally, level: float, steepness: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each subject and window that pass the `level`, and by how much in log-likelihood."""
    first, end, share = calendar.windows
    found, size = between(tally.counts, first, end), between(tally.sizes, first, end)
    rest, others = tally.counts.sum(axis=1, keepdims=True) - found, tally.sizes.sum() - size
    steep = (found >= LEAST_REVIEWS) & (found * others >= steepness * rest * size)
    rows, windows = np.nonzero(steep)
    inside, size, others = between(tally.weights, first, end)[steep], size[windows], others[windows]
    outside = tally.weights.sum(axis=1)[rows] - inside
    ratios = _ratio(inside, size, outside, others)
    margins = ratios + np.log(level * share[windows])
    passed = margins > 0
    return rows[passed], windows[passed], margins[passed]


def _waves(
    calendar: Calendar, tally: _Tally, level: float, steepness: float
) -> dict[Window, float]:
    """One subject's windows. Each is taken out of the file before the next is sought."""
    days, waves = calendar.days.astype(np.int64), {}
    for _ in range(_MOST_WAVES):
        _, windows, margins = _standing_out(calendar, tally, level, steepness)
        firsts, ends = calendar.windows[0][windows], calendar.windows[1][windows]
        if not (window := _best(tally, days, firsts, ends, _LONGEST)):
            break
        window = _fitted(tally, days, window, _LONGEST)
        length, counts, sizes = days[window[1] - 1] - days[window[0]], tally.counts[0], tally.sizes
        # An outage within a bad season is an incident of its own, and is taken out first.
        found, size = between(counts, firsts, ends), between(sizes, firsts, ends)
        rest, others = between(counts, *window) - found, between(sizes, *window) - size
        sharp = (firsts >= window[0]) & (ends <= window[1]) & (_SHARPER * size <= others)
        sharp[sharp] = p_of_more(*np.array([found, size, rest, others])[:, sharp]) < _SHARP_LEVEL
        if inner := _best(tally, days, firsts[sharp], ends[sharp], _LONGEST):
            window = _fitted(tally, days, inner, length / _SHARPER)
        elif length > _LONGEST / 2:  # It may be the worst of a rise that lasts.
            window = _fitted(tally, days, window, np.inf)
        waves[window] = float(margins[(firsts < window[1]) & (ends > window[0])].max(initial=0))
        tally = tally.without(window)
    return waves


def _best(
    tally: _Tally, days: np.ndarray, firsts: Days, ends: Days, longest: float
) -> Window | None:
    """Of some windows, the one that stands out most from both the file and its neighbours."""
    (firsts, ends), sizes, weights = (
        np.broadcast_arrays(firsts, ends),
        tally.sizes,
        tally.weights[0],
    )
    inside, size = between(weights, firsts, ends), between(sizes, firsts, ends)
    lengths, ratios = days[ends - 1] + 1 - days[firsts], []
    for around in ((0, len(days)), neighbourhood(sizes, firsts, ends)):
        outside, others = between(weights, *around) - inside, between(sizes, *around) - size
        ratios.append(_ratio(inside, size, outside, others) * (size <= sizes.sum() / 2))
    enough = between(tally.counts[0], firsts, ends) >= LEAST_REVIEWS
    if not (allowed := (np.minimum(*ratios) > 0) & enough & (lengths <= longest)).any():
        return None
    merits = np.minimum(*ratios) - _LENGTH_PENALTY * np.log(lengths)
    merits += _BUSY_WEIGHT * _busyness(sizes, days, firsts, ends).clip(max=_BUSIEST)
    at = np.argmax(np.where(allowed, merits, -np.inf))
    return int(firsts[at]), int(ends[at])


def _busyness(sizes: np.ndarray, days: np.ndarray, firsts: Days, ends: Days) -> np.ndarray:
    """The log-likelihood ratio of each window having more reviews a day than those around it."""
    since = np.maximum(days[firsts] - _DAYS_AROUND, days[0])
    until = np.minimum(days[ends - 1] + _DAYS_AROUND, days[-1]) + 1
    size, around = between(sizes, firsts, ends), between(sizes, *days.searchsorted([since, until]))
    expected = around * (days[ends - 1] + 1 - days[firsts]) / (until - since)
    ratios = rel_entr(size, expected) + rel_entr(around - size, around - expected)
    return np.where(size > expected, ratios, 0)


def _fitted(tally: _Tally, days: np.ndarray, window: Window, longest: float) -> Window:
    """Each end moves in turn to the day with a member that fits best."""
    raised = np.flatnonzero(tally.counts[0])
    for _ in range(2):
        window = _best(tally, days, raised[raised < window[1]], window[1], longest) or window
        window = _best(tally, days, window[0], raised[raised >= window[0]] + 1, longest) or window
    return window
