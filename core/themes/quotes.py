"""Picks the passages to quote for each theme: those that surely show what its name says.

To the themes' own models, "there was no noise at all" is as near to "Noise" as any complaint is,
so a judge reads the likeliest. A theme gets no quote rather than a doubtful one.
"""

import re
from collections.abc import Sequence
from statistics import fmean

import numpy as np
import pandas as pd
from scipy.special import expit

from .reading import COMPLAINT_PRIOR, PassageReader
from .theme import COMPLAINT, MOST_QUOTES, QUOTED, SPECIFIC, VAGUE, WISHES, Judge, Theme
from .words import CANNOT, stem_of, words_of

# These add up to the log-odds that a quote shows its theme. They are rounded from a logistic
# regression on 1,500 model-labelled quotes of seven files, none of them in benchmarks/themes.py.
_BASE = -3.7
_FOR_A_COMPLAINT = 0.7
_JUDGE_WEIGHT = 2  # of its lean towards the theme's kind
_TONE_WEIGHT = 0.2  # of the passage's own tone, up to `_SUREST_TONE`
_NAME_WEIGHT = 2.5  # of its cosine with the name
_CLOSENESS_WEIGHT = 3  # of the root of its closeness
_SUREST_TONE = 6
_SURE = 2  # log-odds that a quote needs

_SEARCHED = 300  # of a theme's closest members, for the words of its name
_WEIGHED = 15  # of those that have them
_ROUNDS = 3  # in each, the judge reads `MOST_QUOTES` passages of each theme that lacks quotes


def with_quotes(
    lines: pd.DataFrame, themes: Sequence[Theme], reader: PassageReader, judge: Judge | None
) -> pd.DataFrame:
    """The `lines`, of which up to `MOST_QUOTES` for each of the `themes` are `QUOTED`.

    Without a `judge` none can be sure, and the likeliest are taken. So are the plainest wishes.
    """
    lines = lines.reset_index(drop=True)
    if not themes or (asked := _candidates(lines, themes)).empty:
        return lines
    is_wish = asked["theme"] == WISHES
    asked["odds"] = _odds(asked, reader).mask(is_wish, asked["closeness"])
    asked = asked.sort_values("odds", ascending=False, kind="stable")
    if judge:
        asked = pd.concat([asked[is_wish[asked.index]], _sure(asked[~is_wish[asked.index]], judge)])
    picked = asked.sort_values("odds", ascending=False).groupby("theme").head(MOST_QUOTES)
    lines.loc[picked.index, "closeness"] = QUOTED + expit(picked["odds"]).astype(np.float32)
    return lines


def share_of_name(name: str, passage: str) -> float:
    """How much of a `name` the `passage` has. Of "Price and quality", either half is all."""
    words = words_of(passage)
    has = set(map(stem_of, [*words, "can't"] if re.search(CANNOT, " ".join(words)) else words))
    halves = filter(None, map(words_of, re.split(", | and ", name)))
    return max((fmean(stem_of(word) in has for word in half) for half in halves), default=0)


def _candidates(lines: pd.DataFrame, themes: Sequence[Theme]) -> pd.DataFrame:
    """A few members with the most of their theme's `name`, and whether that `complains`.

    The judge can't tell the subject: Flan-T5 says that "the staff were rude" complains of noise.
    Reviews that are of the theme's kind as a whole come first, and then the closest.
    """
    about = [(t.key, "" if t.key == WISHES else t.name, t.kind == COMPLAINT) for t in themes]
    members = lines[(lines["part"] == "") & (lines["score"] >= 1)].astype({"theme": "str"})
    table = pd.DataFrame(about, columns=["theme", "name", "complains"]).set_index("theme")
    members = members[members["theme"].isin(table.index)].join(table, on="theme")
    members = members.sort_values("closeness", ascending=False, kind="stable")
    members = members.groupby("theme").head(_SEARCHED)
    shares = map(share_of_name, members["name"], members["passage"])
    named = pd.Series(list(shares), members.index, float)
    members = members[named == named.groupby(members["theme"]).transform("max")]
    whole = members["review"].isin(lines["review"][lines["theme"].isin([SPECIFIC, VAGUE])])
    is_other = (whole != members["complains"]) & (members["theme"] != WISHES)
    members = members.iloc[np.argsort(is_other, kind="stable")]
    members = members.assign(said=members["passage"].str.lower()).drop_duplicates(["theme", "said"])
    return members.groupby("theme").head(_WEIGHED).copy()


def _odds(asked: pd.DataFrame, reader: PassageReader) -> pd.Series:
    """The log-odds that each passage shows its theme, before the judge has read it."""
    passages = asked["passage"].tolist()
    tones = (reader.read_phrases(passages).tones - COMPLAINT_PRIOR) * (2 * asked["complains"] - 1)
    return (
        _BASE
        + _FOR_A_COMPLAINT * asked["complains"]
        + _TONE_WEIGHT * tones.clip(upper=_SUREST_TONE)
        + _NAME_WEIGHT * reader.cosines(passages, asked["name"].tolist())
        + _CLOSENESS_WEIGHT * asked["closeness"] ** 0.5
    )


def _sure(asked: pd.DataFrame, judge: Judge) -> pd.DataFrame:
    """Those of the `asked` that are sure once the `judge` has read them, the likeliest first."""
    asked = asked[asked["odds"] + _JUDGE_WEIGHT >= _SURE]
    rounds = asked.groupby("theme").cumcount() // MOST_QUOTES
    odds = pd.Series(np.nan, asked.index)
    for turn in range(_ROUNDS):
        lacking = (odds >= _SURE).groupby(asked["theme"]).transform("sum") < MOST_QUOTES
        if len(due := asked[lacking & (rounds == turn)]):
            leans = judge(due["passage"].tolist()) * (1 - 2 * due["complains"])
            odds[due.index] = due["odds"] + _JUDGE_WEIGHT * leans.fillna(1)
    return asked.assign(odds=odds)[odds >= _SURE]
