"""Picks the passages to quote for each theme: those with its name, which a judge confirms.

To the themes' own models, "there was no noise at all" is as near to "Noise" as any complaint is.
Praise is seldom mistaken so, and is not worth the judge's time.
"""

import re
from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np
import pandas as pd

from .theme import PRAISE, SPECIFIC, VAGUE, Theme
from .words import CANNOT, stem_of, words_of

Confirm = Callable[[list[str]], np.ndarray]
"""A judge. It gives each passage's lean, from -1 for a complaint to 1 for praise."""

MOST_QUOTES = 3
CONFIRMED = 1
"""Is added to the `closeness` of a line that was picked. No other line has that much."""
_PLAIN = -0.45  # the lean of a plain complaint; Flan-T5 gives "not the pool" -0.26
_ROUNDS = 3  # in each, the judge reads `MOST_QUOTES` passages of each theme that lacks quotes
_SEARCHED = 300  # of a theme's closest members, for the words of its name


def with_confirmed(lines: pd.DataFrame, themes: Sequence[Theme], confirm: Confirm) -> pd.DataFrame:
    """The `lines`, of which up to `MOST_QUOTES` for each of the `themes` are `CONFIRMED`.

    If the judge finds no plain complaint for a theme, that is the one which comes nearest.
    """
    lines = lines.reset_index(drop=True)
    asked = _candidates(lines, themes)
    is_praise = asked["is_praise"]
    asked["lean"] = np.where(is_praise, _PLAIN, np.nan)
    for turn in range(_ROUNDS):
        lacking = (asked["lean"] <= _PLAIN).groupby(asked["theme"]).transform("sum") < MOST_QUOTES
        if len(due := asked[lacking & ~is_praise & (asked["place"] // MOST_QUOTES == turn)]):
            asked.loc[due.index, "lean"] = confirm(due["passage"].tolist())
    lowest = asked["lean"].groupby(asked["theme"]).transform("min")
    picked = asked[asked["lean"] <= lowest.clip(lower=_PLAIN)].groupby("theme").head(MOST_QUOTES)
    lines.loc[picked.index, "closeness"] += CONFIRMED
    return lines


def share_of_name(name: str, passage: str) -> float:
    """How much of a `name` the `passage` has. Of "Price and quality", either half is all."""
    words = words_of(passage)
    has = set(map(stem_of, [*words, "can't"] if re.search(CANNOT, " ".join(words)) else words))
    halves = filter(None, map(words_of, re.split(", | and ", name)))
    return max((fmean(stem_of(word) in has for word in half) for half in halves), default=0)


def _candidates(lines: pd.DataFrame, themes: Sequence[Theme]) -> pd.DataFrame:
    """The members with the most of their theme's name, each with its `place` among those.

    The judge can't tell the subject: Flan-T5 says that "the staff were rude" complains of noise.
    Reviews that are of the theme's kind as a whole come first, and then the closest.
    """
    names = {theme.key: theme.name for theme in themes}
    members = lines[lines["theme"].isin(names) & (lines["part"] == "") & (lines["score"] >= 1)]
    members = members.sort_values("closeness", ascending=False, kind="stable")
    members = members.astype({"theme": "str"}).groupby("theme").head(_SEARCHED)
    shares = map(share_of_name, members["theme"].map(names), members["passage"])
    named = pd.Series(list(shares), members.index, float)
    members = members[named == named.groupby(members["theme"]).transform("max")]
    is_praise = members["theme"].isin([theme.key for theme in themes if theme.kind == PRAISE])
    complains = members["review"].isin(lines["review"][lines["theme"].isin([SPECIFIC, VAGUE])])
    members = members.assign(is_praise=is_praise, said=members["passage"].str.lower())
    members = members.iloc[np.argsort(complains == is_praise, kind="stable")]
    members = members.drop_duplicates(["theme", "said"])
    return members.assign(place=members.groupby("theme").cumcount())
