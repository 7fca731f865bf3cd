"""What else an auditor checks: copied text, bursts, and authors with repeated mismatches.

None of these shows that a review is fake. Each says where to look.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd
from scipy.stats import binom

from starlint.core.reviews import Scale, copies
from starlint.core.wording import counted, shortened

from . import bursts

MOST_GROUPS = 50
# An author is listed when chance would give so many mismatches less often than this.
_AUTHOR_CHANCE = 0.01


@dataclass(frozen=True)
class Group:
    """Reviews that belong together: copies of one text, one burst, or one author's."""

    subject: str
    detail: str
    reviews: list[int]


@dataclass(frozen=True)
class Check:
    name: str
    meaning: str
    outcome: Literal["Found", "Nothing found", "Could not run"]
    sentence: str
    subject: str = ""
    """What a group's subject is, as a column heading."""
    groups: list[Group] = field(default_factory=list)
    """The largest `MOST_GROUPS`, largest first."""
    reviews: list[int] = field(default_factory=list)
    """The reviews of all groups."""


def check_file(records: pd.DataFrame, scale: Scale) -> list[Check]:
    """The checks that need neither scores nor verdicts, and so never change."""
    reviews = records[records["skipped"] == ""]
    groups = copies.find_copies(reviews["model_text"]).query("long")
    return [
        _check_copies(reviews, groups, scale),
        _check_near_copies(reviews, groups, scale),
        _check_bursts(records.dropna(subset="rating")),
    ]


def _check_copies(reviews: pd.DataFrame, groups: pd.DataFrame, scale: Scale) -> Check:
    name = "Copied text"
    meaning = (
        f"Texts of {copies.LEAST_WORDS} words or more that are the same but for letter case and "
        "punctuation. A review that was sent twice, or is shown under several products, is one too."
    )
    copied = groups.loc[groups["exact"].duplicated(keep=False), "exact"]
    if copied.empty:
        return _no_copies(name, meaning, groups, "appears twice")
    sentence = f"{len(copied):,} reviews share {counted(copied.nunique(), 'text')}."
    return _found(name, meaning, sentence, "Text", reviews, copied, _describing_texts(scale))


def _check_near_copies(reviews: pd.DataFrame, groups: pd.DataFrame, scale: Scale) -> Check:
    name = "Near-copied text"
    meaning = (
        f"Texts that share {copies.LIKENESS:.0%} or more of their pairs of neighbouring words, as "
        "when a template is filled in or a review is edited and sent again."
    )
    near = groups.loc[groups.groupby("near")["exact"].transform("nunique") > 1, "near"]
    if near.empty:
        return _no_copies(name, meaning, groups, "is a near copy of another")
    sentence = f"{len(near):,} reviews form {counted(near.nunique(), 'group')} of near copies."
    return _found(name, meaning, sentence, "Text", reviews, near, _describing_texts(scale))


def _no_copies(name: str, meaning: str, groups: pd.DataFrame, claim: str) -> Check:
    if len(groups) < 2:
        reason = f"The file lacks two texts of {copies.LEAST_WORDS} words or more to compare."
        return Check(name, meaning, "Could not run", reason)
    sentence = f"None of the {len(groups):,} texts that are long enough {claim}."
    return Check(name, meaning, "Nothing found", sentence)


def _describing_texts(scale: Scale) -> Callable[[pd.DataFrame], tuple[str, str]]:
    def describe(rows: pd.DataFrame) -> tuple[str, str]:
        low, high = rows["rating"].min(), rows["rating"].max()
        parts = ["Rated " + " to ".join(scale.name(end) for end in sorted({low, high}))]
        if {-1, 1} <= set(scale.side(rows["rating"].to_numpy())):
            parts[0] += " (opposite sides)"
        for column in ("product", "author"):
            if named := rows.loc[rows[column] != "", column].nunique():
                parts.append(counted(named, column))
        return shortened(rows["text"].iloc[0], 140), ", ".join(parts)

    return describe


def _check_bursts(rated: pd.DataFrame) -> Check:
    name = "Bursts"
    meaning = (
        f"A day or week in which a product, or the whole file, got {bursts.TIMES_USUAL} times its "
        "usual number of reviews, and more than chance explains. A launch, a sale or a reminder "
        "email can cause one, and so can a campaign."
    )
    days = rated["date"].dt.normalize().nunique()
    if days < bursts.LEAST_DAYS:
        reason = f"The file has {counted(days, 'date')}; a usual pace takes {bursts.LEAST_DAYS}."
        return Check(name, meaning, "Could not run", reason if days else "The file has no dates.")
    of_products = bursts.find_bursts(rated["date"].where(rated["product"] != ""), rated["product"])
    others = rated.drop(of_products.index)
    of_file = bursts.find_bursts(others["date"], pd.Series("", index=others.index))
    found = pd.concat([of_products, -1 - of_file])
    if found.empty:
        sentence = f"No day or week stands out among {rated['date'].count():,} dated reviews."
        return Check(name, meaning, "Nothing found", sentence)

    def describe(rows: pd.DataFrame) -> tuple[str, str]:
        whole = rows.index[0] in of_file.index
        usual = rated if whole else rated[rated["product"] == rows["product"].iloc[0]]
        ends = dict.fromkeys(rows["date"].agg(["min", "max"]).dt.strftime("%Y-%m-%d"))
        detail = f"{' to '.join(ends)}. Average rating {rows['rating'].mean():.1f}"
        if len(usual) > len(rows):
            detail += f", against {usual['rating'].drop(rows.index).mean():.1f} at other times"
        return "The whole file" if whole else shortened(rows["product"].iloc[0], 140), detail

    sentence = f"{len(found):,} reviews came in {counted(found.nunique(), 'burst')}."
    return _found(name, meaning, sentence, "Product", rated, found, describe)


def check_authors(reviews: pd.DataFrame, names: bool) -> Check:
    """`reviews` has `author` and `flagged`. Without `names`, authors are numbered instead."""
    name = "Authors with repeated mismatches"
    meaning = (
        "Authors with two or more suspects or confirmed mismatches, and more than their number of "
        "reviews explains. Often someone who reads the scale backwards."
    )
    signed = reviews[reviews["author"] != ""]
    if signed.empty:
        return Check(name, meaning, "Could not run", "The file names no authors.")
    by_author = signed.groupby("author")["flagged"]
    flagged, written = by_author.transform("sum"), by_author.transform("size")
    others_rate = (reviews["flagged"].sum() - flagged + 0.5) / (len(reviews) - written + 1)
    repeated = signed["flagged"] & (flagged >= 2)
    chance = binom.sf(flagged[repeated] - 1, written[repeated], others_rate[repeated])
    found = signed.loc[repeated, "author"][chance < _AUTHOR_CHANCE]
    if found.empty:
        sentence = f"Nobody stands out among {counted(by_author.ngroups, 'author')}."
        return Check(name, meaning, "Nothing found", sentence)
    places = pd.Index(_largest(found))

    def describe(rows: pd.DataFrame) -> tuple[str, str]:
        author = rows["author"].iloc[0]
        subject = shortened(author, 140) if names else f"Author {places.get_loc(author) + 1}"
        return subject, f"{len(rows):,} of their {written[rows.index[0]]:,} reviews"

    sentence = f"{counted(found.nunique(), 'author')} wrote {len(found):,} of them."
    return _found(name, meaning, sentence, "Author", reviews, found, describe)


def _largest(groups: pd.Series) -> pd.Index:
    return groups.value_counts(sort=False).nlargest(MOST_GROUPS).index


def _found(
    name: str,
    meaning: str,
    sentence: str,
    subject: str,
    reviews: pd.DataFrame,
    groups: pd.Series,
    describe: Callable[[pd.DataFrame], tuple[str, str]],
) -> Check:
    members = [groups.index[groups == group] for group in _largest(groups)]
    listed = [Group(*describe(reviews.loc[ids]), ids.tolist()) for ids in members]
    return Check(name, meaning, "Found", sentence, subject, listed, groups.index.tolist())
