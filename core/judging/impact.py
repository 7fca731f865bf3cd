"""Whom the mismatches hurt: products' averages, and how the mismatches spread over time."""

import numpy as np
import pandas as pd

from .chance import stands_out
from .verdicts import MISMATCH, RIGHT

AVERAGES = ["published", "with_confirmed", "with_suspects"]
# For its place in the list, a product is padded with as many rightly rated reviews as would
# hold this many mismatches in the file. So one slip can't outweigh a pattern.
_PADDING_MISMATCHES, _LEAST_PADDING = 3, 20
_PERIODS = {"D": "day", "W": "week", "M": "month", "Q": "quarter", "Y": "year"}
_MOST_PERIODS = 40


def with_verdicts(queue: pd.DataFrame, verdicts: pd.DataFrame) -> pd.DataFrame:
    """The queue with `verdict` ("" if unread), `corrected_rating`, `cause`, and three marks.

    `confirmed`: a person found a mismatch. `open`: a suspect that nobody has confirmed or
    cleared. `flagged`: one or the other.
    """
    judged = queue.join(verdicts[["verdict", "corrected_rating", "cause"]])
    judged = judged.fillna({"verdict": "", "cause": ""})
    confirmed = judged["verdict"] == MISMATCH
    still_open = judged["suspect"] & ~judged["verdict"].isin([MISMATCH, RIGHT])
    return judged.assign(confirmed=confirmed, open=still_open, flagged=confirmed | still_open)


def is_complaint(reviews: pd.DataFrame) -> pd.Series:
    """A poor rating that stands, or a good one that does not. Takes `average.with_shifts`."""
    return reviews["side"] == np.where(reviews["flagged"], 1, -1)


def corrected_ratings(records: pd.DataFrame, judged: pd.DataFrame) -> pd.DataFrame:
    """Every rated record, with or without a text, in the three versions of `AVERAGES`."""
    rated = records.dropna(subset="rating")
    confirmed = judged["corrected_rating"].reindex(rated.index).fillna(rated["rating"])
    suggested = judged.loc[judged["open"], "suggested_rating"].reindex(rated.index)
    return pd.DataFrame(
        {
            "product": rated["product"],
            "published": rated["rating"],
            "with_confirmed": confirmed,
            "with_suspects": suggested.fillna(confirmed),
            "audited": rated.index.isin(judged.index),
        }
        | {
            mark: judged[mark].reindex(rated.index, fill_value=False)
            for mark in ("confirmed", "open")
        }
    )


def product_impact(ratings: pd.DataFrame) -> pd.DataFrame:
    """A line for each named product, the most affected first. Takes `corrected_ratings`.

    `shift` is what its average would gain if every suspect were confirmed. `beyond_chance` says
    that it has more mismatches than its size explains, allowing for the number of products.
    """
    groups = ratings[ratings["product"] != ""].groupby("product")
    products = groups[AVERAGES].mean().join(groups[["audited", "confirmed", "open"]].sum())
    products["ratings"] = groups.size()
    products["shift"] = products["with_suspects"] - products["published"]
    rate = (ratings["confirmed"] | ratings["open"]).sum() / ratings["audited"].sum()
    padding = max(_PADDING_MISMATCHES / rate if rate else 0, _LEAST_PADDING)
    weight = products["shift"].abs() * products["ratings"] / (products["ratings"] + padding)
    flagged = products["confirmed"] + products["open"]
    products["beyond_chance"] = stands_out(flagged, products["audited"])
    return products.iloc[np.lexsort((-products["ratings"], -flagged, -weight.round(9)))]


def periods_of(dates: pd.Series) -> tuple[pd.Series, str]:
    """Each date's period, and what a period is called: the finest that gives few enough bars."""
    # A stray date, such as 1970 for "unknown", should not turn a month's reviews into one bar.
    ends = dates.quantile([0.01, 0.99], interpolation="nearest")
    fitting = (code for code in _PERIODS if len(pd.period_range(*ends, freq=code)) <= _MOST_PERIODS)
    code = next(fitting, "Y")
    return dates.dt.to_period(code), _PERIODS[code]


def over_time(judged: pd.DataFrame, periods: pd.Series) -> pd.DataFrame:
    """For each period: its `reviews`, `confirmed` and `open`, and the number `expected` of both."""
    dated = judged[["confirmed", "open", "flagged"]].loc[periods.index]
    groups = dated.groupby(periods)
    counts = groups[["confirmed", "open"]].sum().assign(reviews=groups.size())
    first, last = counts.index[[0, -1]]
    if (last - first).n < 2 * _MOST_PERIODS:
        counts = counts.reindex(pd.period_range(first, last), fill_value=0)
    rate = dated["flagged"].mean()
    unusual = stands_out(counts["confirmed"] + counts["open"], counts["reviews"])
    return counts.assign(expected=counts["reviews"] * rate, beyond_chance=unusual)


def period_name(period: pd.Period) -> str:
    code = period.freqstr[0]
    if code == "W":
        return f"Week of {period.start_time:%d %b %Y}"
    return period.strftime({"D": "%d %b %Y", "M": "%b %Y", "Q": "Q%q %Y", "Y": "%Y"}[code])
