"""Finds reviews that look coordinated: in a surge of volume, and alike in rating or wording.

A surge alone is no finding. A launch, a sale or an outage brings more reviews of every rating.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binom, poisson

from starlint.core.reviews import Scale
from starlint.core.wording import counted, shortened

from .finding import CannotRun, Corpus, Kind, flag

LEAST_REVIEWS = 5
LEAST_DAYS = 8
"""With fewer different dates than this, a file has no usual pace to compare with."""
TIMES_USUAL = 4
"""Real traffic swings by more than chance does, so a surge must also be this steep."""

_WIDTHS = (1, 7)
_DAYS_AROUND = 45
# The chance that evenly spread reviews give one false surge, for each width; and that a surge with
# the usual ratings looks unanimous.
_FALSE_ALARM = 0.01
# This share of a unanimous surge may have other ratings, beyond those that would have come anyway.
_DISSENT = 0.05
# A product with few other reviews is taken to have this many more, rated as the file is.
_PRIOR_REVIEWS = 10
# More days than lie between any two dates, so that products never meet on one line of time.
_APART = 10**9


def _find(corpus: Corpus) -> pd.DataFrame:
    """Ratings without a text count too. The score is the share of its surge that a burst is."""
    rated = corpus.records.dropna(subset=["rating", "date"])[["date", "product", "rating"]]
    days = rated["date"].dt.normalize().nunique()
    if days < LEAST_DAYS:
        reason = f"The file has {counted(days, 'date')}; a usual pace takes {LEAST_DAYS}."
        raise CannotRun(reason if days else "The file has no dates.")
    # Short texts repeat by chance, and a record that was exported twice was written once.
    copies = corpus.reviews.copies.drop(corpus.repeats.index[corpus.repeats.duplicated()])
    rated = rated.assign(wording=copies.loc[copies["long"], "near"])
    of_products = _coordinated(rated[rated["product"] != ""], corpus.reviews.scale)
    of_file = _coordinated(rated.drop(of_products.index).assign(product=""), corpus.reviews.scale)
    found = pd.concat([of_products, of_file.assign(surge=-1 - of_file["surge"])])
    bursts = found.groupby("surge").agg(
        product=("product", "first"),
        first=("date", "min"),
        last=("date", "max"),
        size=("rating", "size"),
        usual=("usual", "max"),
        share=("share", "first"),
    )
    bursts["rating"] = found.dropna(subset="usual").groupby("surge")["rating"].first()
    reasons = {burst.Index: _describe(burst, corpus.reviews.scale) for burst in bursts.itertuples()}
    return flag(found.index, found["share"], found["surge"].map(reasons), found["surge"])


def _coordinated(rated: pd.DataFrame, scale: Scale) -> pd.DataFrame:
    """The lines of `rated` that are alike within a `surge` of their product.

    `share` is their part of the surge, and `usual` that of their rating at other times if the
    rating is what they share.
    """
    days = rated["date"].to_numpy().astype("datetime64[D]").astype(np.int64)
    rated = rated.assign(place=pd.factorize(rated["product"])[0] * _APART + days)
    surges = _surges(rated["place"], days)
    surging, calm = rated.loc[surges.index].assign(surge=surges), rated.drop(surges.index)
    usual = pd.Series(np.nan, surging.index)
    for end in (scale.low, scale.high):
        usual = usual.mask(surging["rating"] == end, surges.map(_unanimous(surging, calm, end)))
    copied = surging.groupby(["surge", "wording"])["rating"].transform("size") >= LEAST_REVIEWS
    alike = usual.notna() | copied
    return surging.assign(usual=usual, share=alike.groupby(surges).transform("mean"))[alike]


def _unanimous(surging: pd.DataFrame, calm: pd.DataFrame, rating: float) -> pd.Series:
    """The usual share of this `rating`, for each surge that brought next to no other."""
    surges = surging.groupby("surge")["place"].agg(["min", "max", "size"])
    agreeing = (surging["rating"] == rating).groupby(surging["surge"]).sum()

    def around(reviews: pd.DataFrame) -> np.ndarray:
        places = np.sort(reviews["place"])
        after = places.searchsorted(surges["max"] + _DAYS_AROUND, "right")
        return after - places.searchsorted(surges["min"] - _DAYS_AROUND)

    has_it = calm["rating"] == rating
    same, others = around(calm[has_it]), around(calm[~has_it])
    in_file = (has_it.sum() + 1) / (len(calm) + 2)
    usual = (same + _PRIOR_REVIEWS * in_file) / (same + others + _PRIOR_REVIEWS)
    anyway = others * (surges["max"] - surges["min"] + 1) / (2 * _DAYS_AROUND)
    allowed = poisson.isf(_FALSE_ALARM, anyway.clip(1e-9)) + _DISSENT * surges["size"]
    unusual = binom.sf(agreeing - 1, surges["size"], usual) < _FALSE_ALARM
    return pd.Series(usual, surges.index)[unusual & (surges["size"] - agreeing <= allowed)]


def _surges(places: pd.Series, days: np.ndarray) -> pd.Series:
    """A number for each review in a surge, shared by that surge. `places` are on one line."""
    line = places.to_numpy()
    # Only days that the file has count: it may know months alone, or leave out weekends.
    calendar = np.unique(days)
    surging = np.zeros(len(days), dtype=bool)
    for width in _WIDTHS:
        calm = np.flatnonzero(~surging)
        calm = calm[np.argsort(line[calm], kind="stable")]
        surging[calm] = _in_surge(line[calm], days[calm], calendar, width)
    return (places[surging].sort_values(kind="stable").diff() >= max(_WIDTHS)).cumsum()


def _in_surge(line: np.ndarray, days: np.ndarray, calendar: np.ndarray, width: int) -> np.ndarray:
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
    p_values = binom.sf(inside[tested] - 1, around[tested], (open_inside / open_around)[tested])
    likely = tested[p_values < _FALSE_ALARM]
    sure = tested[(p_values * len(starts) < _FALSE_ALARM) & (times_usual[tested] >= TIMES_USUAL)]
    # A busy day next to a sure surge is part of it, and needs no proof of its own.
    runs = np.cumsum(np.diff(starts[likely], prepend=0) > 1)
    hits = likely[np.isin(runs, runs[np.isin(likely, sure)])] if width == 1 else sure
    edges = np.zeros(len(line) + 1, dtype=int)
    np.add.at(edges, first[hits], 1)
    np.add.at(edges, first[hits] + inside[hits], -1)
    return np.cumsum(edges[:-1]) > 0


def _describe(burst: Any, scale: Scale) -> str:
    when = " to ".join(dict.fromkeys(f"{end:%Y-%m-%d}" for end in (burst.first, burst.last)))
    # Said of an item, an id of ten digits is not masked as a phone number.
    product = "item " * burst.product.isdigit() + f"“{shortened(burst.product, 60)}”"
    where = product if burst.product else "the whole file"
    sign = f"Each shares its wording with {LEAST_REVIEWS - 1} or more of the others."
    if pd.notna(burst.usual):
        sign = (
            f"Nearly all the extra reviews of those days are rated {scale.name(burst.rating)}, "
            f"against {burst.usual:.0%} at other times."
        )
    return f"One of {burst.size:,} reviews of {where} in a burst, {when}. {sign}"


BURST = Kind(
    "burst",
    "Burst",
    f"Reviews that look coordinated: they came in a day or week with {TIMES_USUAL} times the usual "
    "number, and share their wording, or one extreme rating while other ratings kept their pace. "
    "A campaign can cause that, and so can asking only happy customers.",
    "Is this part of a campaign?",
    _find,
)
