"""Finds days and weeks with far more reviews than the months around them."""

import numpy as np
import pandas as pd
from scipy.stats import binom

LEAST_REVIEWS = 5
LEAST_DAYS = 8
"""With fewer different dates than this, a file has no usual pace to compare with."""
TIMES_USUAL = 4
"""Real traffic swings by more than chance does, so a burst must also be this steep."""

_WIDTHS = (1, 7)
_DAYS_AROUND = 45
# The chance that evenly spread reviews give one false burst, for each width.
_FALSE_ALARM = 0.01
# More days than lie between any two dates, so that products never meet on one line of time.
_APART = 10**9


def find_bursts(dates: pd.Series, products: pd.Series) -> pd.Series:
    """A number for each review that lies in a burst of its product, shared by that burst."""
    dated = dates.dropna()
    days = dated.to_numpy().astype("datetime64[D]").astype(np.int64)
    line = pd.factorize(products[dated.index])[0] * _APART + days
    # Only days that the file has count: it may know months alone, or leave out weekends.
    calendar = np.unique(days)
    bursting = np.zeros(len(days), dtype=bool)
    for width in _WIDTHS:
        calm = np.flatnonzero(~bursting)
        calm = calm[np.argsort(line[calm], kind="stable")]
        bursting[calm] = _in_burst(line[calm], days[calm], calendar, width)
    found = pd.Series(line[bursting], index=dated.index[bursting]).sort_values(kind="stable")
    return (found.diff() >= max(_WIDTHS)).cumsum()


def _in_burst(line: np.ndarray, days: np.ndarray, calendar: np.ndarray, width: int) -> np.ndarray:
    """Tests the window that begins on each day of the sorted `line` against the days around it."""
    starts, first = np.unique(line, return_index=True)

    def count(among: np.ndarray, start: np.ndarray, reach: int) -> np.ndarray:
        return np.searchsorted(among, start + width + reach) - np.searchsorted(among, start - reach)

    inside, around = count(line, starts, 0), count(line, starts, _DAYS_AROUND)
    open_inside = count(calendar, days[first], 0)
    open_around = count(calendar, days[first], _DAYS_AROUND)
    steep = inside * (open_around - open_inside) >= TIMES_USUAL * (around - inside) * open_inside
    tested = np.flatnonzero(steep & (inside >= LEAST_REVIEWS))
    chance = binom.sf(inside[tested] - 1, around[tested], (open_inside / open_around)[tested])
    hits = tested[chance * len(starts) < _FALSE_ALARM]
    edges = np.zeros(len(line) + 1, dtype=int)
    np.add.at(edges, first[hits], 1)
    np.add.at(edges, first[hits] + inside[hits], -1)
    return np.cumsum(edges[:-1]) > 0
