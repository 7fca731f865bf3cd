"""Findings among copies of a text: duplicates, conflicting ratings, and leaks between splits."""

import pandas as pd
from rapidfuzz import process
from rapidfuzz.distance import Indel

from starlint.core.reviews.copies import LEAST_WORDS, LIKENESS
from starlint.core.wording import counted, shortened

from .corpus import Corpus
from .finding import CannotRun, Kind, flag

_COMPARED_CHARACTERS = 1000
# Strangers write one short sentence much alike, as in "I am not able to change my address".
_BRIEF, _BRIEF_LIKENESS = 60, 0.85
# Where a text is in several splits, it stays in the one that is most held out.
_HELD_OUT = {"test|hold|held": 3, "val|dev": 2, "train": 0}


def _long(corpus: Corpus) -> pd.DataFrame:
    """The `exact` and `near` groups of the texts that are too long to repeat by chance."""
    long = corpus.reviews.copies[corpus.reviews.copies["long"]]
    if len(long) < 2:
        raise CannotRun(f"The file lacks two texts of {LEAST_WORDS} words or more to compare.")
    return long


def _sizes(groups: pd.Series) -> pd.Series:
    return groups.groupby(groups).transform("size").map("{:,}".format).astype(str)


def _find_duplicates(corpus: Corpus) -> pd.DataFrame:
    groups = _long(corpus)["exact"]
    groups = groups[groups.duplicated(keep=False)]
    return flag(groups.index, 1, "One of " + _sizes(groups) + " reviews with this text.", groups)


def _count_stock_phrases(corpus: Corpus) -> str:
    short = corpus.reviews.copies.loc[~corpus.reviews.copies["long"], "exact"]
    repeated = short[short.duplicated(keep=False)]
    if repeated.empty:
        return ""
    phrases = counted(repeated.nunique(), "short stock phrase")
    return f"Not flagged: {len(repeated):,} reviews that share {phrases}."


def _find_near_duplicates(corpus: Corpus) -> pd.DataFrame:
    long = _long(corpus)
    groups = long.loc[long.groupby("near")["exact"].transform("nunique") > 1, "near"]
    likeness = _likeness(corpus, groups)
    brief = corpus.reviews.texts[groups.index].str.len() < _BRIEF
    groups = groups[(~brief | (likeness >= _BRIEF_LIKENESS)).groupby(groups).transform("any")]
    reason = "One of " + _sizes(groups) + " reviews with nearly this text."
    return flag(groups.index, likeness, reason, groups)


def _likeness(corpus: Corpus, groups: pd.Series) -> pd.Series:
    """The share of its characters that each text has in common with a neighbour in its group."""
    texts = corpus.reviews.table.loc[groups.index, "model_text"].str.slice(0, _COMPARED_CHARACTERS)
    texts = texts.str.lower()
    others = texts.groupby(groups).shift(1).fillna(texts.groupby(groups).shift(-1))
    alike = process.cpdist(texts.tolist(), others.tolist(), scorer=Indel.normalized_similarity)
    return pd.Series(alike, groups.index, dtype=float)


def _find_conflicts(corpus: Corpus) -> pd.DataFrame:
    """The score is the share of a text's copies that lie on the other side."""
    groups = _long(corpus)["exact"]
    sides = pd.Series(
        corpus.reviews.scale.side(corpus.reviews.table.loc[groups.index, "rating"]), groups.index
    )
    low, high = (side.groupby(groups).transform("sum") for side in (sides < 0, sides > 0))
    found = groups.index[(low > 0) & (high > 0) & (sides != 0)]
    low, high = low[found], high[found]
    reason = "Of the reviews with this text, " + low.astype(str) + " rated low and "
    reason += high.astype(str) + " high."
    return flag(found, low.where(sides[found] > 0, high) / (low + high), reason, groups[found])


def _find_leaks(corpus: Corpus) -> pd.DataFrame:
    splits = corpus.splits[corpus.splits != ""]
    if splits.nunique() < 2:
        raise CannotRun("It takes several files, or a column of two splits or more (--split).")
    long = _long(corpus).join(splits.rename("split"), how="inner")
    leaks = long[long.groupby("near")["split"].transform("nunique") > 1]
    # The first split that a group has is named to the others, and the second to the first.
    distinct = leaks.drop_duplicates(["near", "split"]).groupby("near")["split"]
    first, second = (leaks["near"].map(pick) for pick in (distinct.first(), distinct.last()))
    other = first.where(first != leaks["split"], second).map(lambda name: shortened(name, 60))
    exact = leaks.groupby("exact")["split"].transform("nunique") > 1
    reason = "This text, or nearly, is also in “" + other.astype(str) + "”."
    score = _likeness(corpus, leaks["near"]).mask(exact, 1)
    return flag(leaks.index, score, reason, leaks["near"])


def _first_of_each(groups: pd.Series, splits: pd.Series) -> pd.Index:
    """One review of each group: the first in the split that is most held out."""
    return groups[_in_one_split(groups, splits)].sort_index().drop_duplicates().index


def _in_one_split(groups: pd.Series, splits: pd.Series) -> pd.Index:
    """Of each group, the reviews in the split that is most held out."""
    splits = splits[groups.index].sort_index()
    held_out = pd.Series(1, splits.index)
    for names, level in reversed(_HELD_OUT.items()):
        held_out[splits.str.contains(rf"(?i)(?:^|[^a-z])(?:{names})")] = level
    ordered = splits[held_out.sort_values(ascending=False, kind="stable").index]
    return ordered.index[ordered == ordered.groupby(groups).transform("first")]


DUPLICATE = Kind(
    "duplicate",
    "Duplicate",
    f"Texts of {LEAST_WORDS} words or more that are the same but for letter case and punctuation. "
    "A review that was sent twice, or is shown under several products, is one too.",
    "Is this a copy of another review?",
    _find_duplicates,
    remark=_count_stock_phrases,
    spare=_first_of_each,
)
NEAR_DUPLICATE = Kind(
    "near_duplicate",
    "Near duplicate",
    f"Texts that share {LIKENESS:.0%} or more of their pairs of neighbouring words, as when a "
    "template is filled in or a review is edited and sent again.",
    "Is this a near copy of another review?",
    _find_near_duplicates,
    spare=_first_of_each,
)
CONFLICTING_LABEL = Kind(
    "conflicting_label",
    "Conflicting ratings",
    f"One text of {LEAST_WORDS} words or more, rated on both sides of the scale.",
    "Is this the copy whose rating is wrong?",
    _find_conflicts,
)
LEAKAGE = Kind(
    "leakage",
    "Leak between splits",
    "A copy or near copy lies in another split or file, so a model could be tested on what it was "
    "trained on.",
    "Is this text in another split too?",
    _find_leaks,
    spare=_in_one_split,
)
