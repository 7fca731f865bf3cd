"""Has a judge pick the passages that show each complaint, as the themes' own models can't.

To those, "there was no noise at all" is as near to a theme "Noise" as any complaint is. Praise is
seldom mistaken so, and is not worth the judge's time.
"""

import re
from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np
import pandas as pd

from .theme import COMPLAINT, Theme
from .words import stem_of, words_of

Confirm = Callable[[Sequence[str], Sequence[str]], np.ndarray]
"""Gives the log-odds that each passage complains of what the name beside it says."""

MOST_QUOTES = 3
CONFIRMED = 1
"""Is added to the `closeness` of a line that the judge picked. No other line has that much."""
_SURE = 0.8  # log-odds; Flan-T5 gives "the pool has letters on the bottom" 0
_ROUNDS = 3  # in each, the judge reads `MOST_QUOTES` passages of each theme that lacks quotes
_SEARCHED = 200  # of a theme's closest members, for the words of its name
_LEAST_NAMED = 0.5  # of those words must be in a passage, if any passage has that many
_NAMED_WEIGHT = 2  # closeness counts this many times more, if a passage has them all


def with_confirmed(lines: pd.DataFrame, themes: Sequence[Theme], confirm: Confirm) -> pd.DataFrame:
    """The `lines`, of which up to `MOST_QUOTES` for each complaint in `themes` are `CONFIRMED`.

    If the judge is sure of none for a theme, that is the one which it doubts least.
    """
    lines = lines.reset_index(drop=True)
    names = {theme.key: theme.name for theme in themes if theme.kind == COMPLAINT}
    asked = _candidates(lines, names).assign(odds=np.nan)
    for turn in range(_ROUNDS):
        lacking = (asked["odds"] >= _SURE).groupby(asked["theme"]).transform("sum") < MOST_QUOTES
        if len(due := asked[lacking & (asked["place"] // MOST_QUOTES == turn)]):
            asked.loc[due.index, "odds"] = confirm(due["passage"].tolist(), due["name"].tolist())
    best = asked["odds"].groupby(asked["theme"]).transform("max")
    picked = asked[asked["odds"] >= best.clip(upper=_SURE)].groupby("theme").head(MOST_QUOTES)
    lines.loc[picked.index, "closeness"] += CONFIRMED
    return lines


def share_of_name(name: str, passage: str) -> float:
    """How much of a `name` the `passage` has. Of "Price and quality", either half is all."""
    has = set(map(stem_of, words_of(passage)))
    halves = filter(None, map(words_of, re.split(", | and |^Can't ", name)))
    return max((fmean(stem_of(word) in has for word in half) for half in halves), default=0)


def _candidates(lines: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    """Members with distinct passages, and their `place`. The likeliest quotes come first."""
    members = lines[lines["theme"].isin(names) & (lines["part"] == "") & (lines["score"] >= 1)]
    members = members.sort_values("closeness", ascending=False, kind="stable")
    members = members.astype({"theme": "str"}).groupby("theme").head(_SEARCHED)
    members = members.assign(name=members["theme"].map(names), said=members["passage"].str.lower())
    members = members.drop_duplicates(["theme", "said"])
    shares = map(share_of_name, members["name"], members["passage"])
    named = pd.Series(list(shares), members.index, float)
    # Flan-T5 takes "the staff were rude" for a complaint of noise too.
    is_named = named >= named.groupby(members["theme"]).transform("max").clip(upper=_LEAST_NAMED)
    merits = (members["closeness"] * _NAMED_WEIGHT**named)[is_named]
    members = members.loc[merits.sort_values(ascending=False, kind="stable").index]
    return members.assign(place=members.groupby("theme").cumcount())
