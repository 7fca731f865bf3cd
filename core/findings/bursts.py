"""Finds days and weeks with far more reviews than the months around them."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binom

from starlint.core.wording import counted, shortened

from .corpus import Corpus
from .finding import CannotRun, Kind, flag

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
    times_usual = (
        inside * (open_around - open_inside) / ((around - inside) * open_inside).clip(1e-9)
    )
    tested = np.flatnonzero((times_usual >= TIMES_USUAL / 2) & (inside >= LEAST_REVIEWS))
    chance = binom.sf(inside[tested] - 1, around[tested], (open_inside / open_around)[tested])
    likely = tested[chance < _FALSE_ALARM]
    sure = tested[(chance * len(starts) < _FALSE_ALARM) & (times_usual[tested] >= TIMES_USUAL)]
    # A busy day next to a sure burst is part of it, and needs no proof of its own.
    runs = np.cumsum(np.diff(starts[likely], prepend=0) > 1)
    hits = likely[np.isin(runs, runs[np.isin(likely, sure)])] if width == 1 else sure
    edges = np.zeros(len(line) + 1, dtype=int)
    np.add.at(edges, first[hits], 1)
    np.add.at(edges, first[hits] + inside[hits], -1)
    return np.cumsum(edges[:-1]) > 0


def _find(corpus: Corpus) -> pd.DataFrame:
    """Ratings without a text count too. The score is a burst's gap in average rating."""
    rated = corpus.records.dropna(subset="rating")[["date", "product", "rating"]]
    days = rated["date"].dt.normalize().nunique()
    if days < LEAST_DAYS:
        reason = f"The file has {counted(days, 'date')}; a usual pace takes {LEAST_DAYS}."
        raise CannotRun(reason if days else "The file has no dates.")
    of_products = find_bursts(rated["date"].where(rated["product"] != ""), rated["product"])
    others = rated["date"].drop(of_products.index)
    of_file = find_bursts(others, pd.Series("", index=others.index))
    groups = pd.concat([of_products, -1 - of_file])
    bursts = (
        rated.loc[groups.index]
        .groupby(groups)
        .agg(
            product=("product", "first"),
            first=("date", "min"),
            last=("date", "max"),
            size=("rating", "size"),
            average=("rating", "mean"),
        )
    )
    calm = rated.drop(groups.index)
    usual = bursts["product"].map(calm.groupby("product")["rating"].mean()).astype(float)
    bursts["usual"] = usual.where(bursts.index >= 0).fillna(calm["rating"].mean())
    shift = (bursts["average"] - bursts["usual"]).abs() / (
        corpus.reviews.scale.high - corpus.reviews.scale.low
    )
    reasons = {burst.Index: _describe(burst) for burst in bursts.itertuples()}
    return flag(groups.index, groups.map(shift).fillna(0), groups.map(reasons), groups)


def _describe(burst: Any) -> str:
    when = " to ".join(dict.fromkeys(f"{end:%Y-%m-%d}" for end in (burst.first, burst.last)))
    where = "the whole file" if burst.Index < 0 else f"“{shortened(burst.product, 60)}”"
    return (
        f"One of {burst.size:,} reviews of {where} in a burst, {when}. Their average rating is "
        f"{burst.average:.1f}, against {burst.usual:.1f} at other times."
    )


BURST = Kind(
    "burst",
    "Burst",
    f"A day or week in which a product, or the whole file, got {TIMES_USUAL} times its usual "
    "number of reviews, and more than chance explains. A launch, a sale or a reminder email can "
    "cause one, and so can a campaign.",
    "Is this part of a campaign?",
    _find,
)
