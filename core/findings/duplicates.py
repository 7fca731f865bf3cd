"""Findings among copies of a text: duplicates, conflicting ratings, and leaks between splits."""

from functools import partial

import numpy as np
import pandas as pd
from rapidfuzz import process
from rapidfuzz.distance import Indel

from starlint.core.reviews.copies import LEAST_WORDS, LIKENESS, NearCopies
from starlint.core.wording import counted, shortened

from .finding import CannotRun, Corpus, Kind, flag

_COMPARED_CHARACTERS = 1000
# Strangers write one short sentence much alike, as in "I am not able to change my address".
_BRIEF_LIKENESS = 0.85
_BRIEF = 60  # characters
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
    """Short texts repeat by chance, so only the repeats of one record count among them."""
    long = corpus.reviews.copies["long"]
    repeats = corpus.repeats[~long[corpus.repeats.index]]
    texts = corpus.reviews.copies[long] if len(repeats) else _long(corpus)
    groups = texts.loc[texts["exact"].duplicated(keep=False), "exact"]
    reasons = [
        "One of " + _sizes(groups) + " reviews with this text.",
        "One of " + _sizes(repeats) + " rows that hold this same review.",
    ]
    groups = pd.concat([groups, -1 - repeats]).sort_index()
    return flag(groups.index, 1, pd.concat(reasons), groups)


def _count_stock_phrases(corpus: Corpus) -> str:
    copies = corpus.reviews.copies.drop(corpus.repeats.index)
    short = copies.loc[~copies["long"], "exact"]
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
    """The score is the share of a text's copies that lie elsewhere: low, middle or high."""
    groups = _long(corpus)["exact"]
    sides = pd.Series(
        corpus.reviews.scale.side(corpus.reviews.table.loc[groups.index, "rating"]), groups.index
    )
    copies = groups.groupby(groups).transform("size")
    others = copies - groups.groupby([groups, sides]).transform("size")
    found = groups.index[others > 0]
    reason = pd.Series("", found, str)
    for side, name in ((-1, " rated low, "), (0, " at the middle, "), (1, " high, ")):
        count = (sides[found] == side).groupby(groups[found]).transform("sum")
        reason += (count.astype(str) + name).where(count > 0, "")
    reason = reason.str.removesuffix(", ").str.replace(r", ([^,]*)$", r" and \1", regex=True)
    reason = "Of the reviews with this text, " + reason + "."
    return flag(found, others / copies, reason, groups[found])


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


def _spare_copies(members: pd.DataFrame, across_splits: bool = False) -> pd.Index:
    """The reviews that stay, so that each one that goes has a near copy among those that do.

    A group is joined by chains, whose ends may share nothing. Its reviews take turns: those that
    stay anyway, then those of the most held-out split. One that is still there at its turn stays,
    and its near copies go; with `across_splits`, only those in other splits.
    """
    held_out = pd.Series(1, members.index)
    for names, level in reversed(_HELD_OUT.items()):
        held_out[members["split"].str.contains(rf"(?i)(?:^|[^a-z])(?:{names})")] = level
    members = members.assign(turn=-held_out).sort_index()
    members = members.sort_values(["group", "dropping", "turn"], kind="stable")
    groups, splits = (pd.factorize(members[name])[0] for name in ("group", "split"))
    near, dropping = NearCopies(members["text"]), members["dropping"].to_numpy()
    waiting, goes = np.arange(len(members)), np.zeros(len(members), dtype=bool)
    while dropping[waiting].any():
        _, first, group = np.unique(groups[waiting], return_index=True, return_inverse=True)
        keepers = waiting[first][group]
        asked = dropping[waiting] & (waiting != keepers)
        if across_splits:
            asked &= splits[waiting] != splits[keepers]
        goes[waiting[asked]] = near.between(waiting[asked], keepers[asked])
        still_open = np.isin(group, group[asked])
        waiting = waiting[still_open & (waiting != keepers) & ~goes[waiting]]
    return members.index[dropping & ~goes]


DUPLICATE = Kind(
    "duplicate",
    "Duplicate",
    f"Texts of {LEAST_WORDS} words or more that are the same but for letter case and punctuation, "
    "and rows of any length that hold one review twice. A review that was sent twice, or is shown "
    "under several products, is one too.",
    "Is this a copy of another review?",
    _find_duplicates,
    remark=_count_stock_phrases,
    spare=_spare_copies,
)
NEAR_DUPLICATE = Kind(
    "near_duplicate",
    "Near duplicate",
    f"Texts that share {LIKENESS:.0%} or more of their pairs of neighbouring words, as when a "
    "template is filled in or a review is edited and sent again.",
    "Is this a near copy of another review?",
    _find_near_duplicates,
    spare=_spare_copies,
)
CONFLICTING_LABEL = Kind(
    "conflicting_label",
    "Conflicting ratings",
    f"One text of {LEAST_WORDS} words or more, rated on both sides of the scale, or on one and "
    "at the middle.",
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
    spare=partial(_spare_copies, across_splits=True),
)
