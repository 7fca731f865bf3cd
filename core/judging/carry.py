"""Carries verdicts from the audit of an earlier export to the same reviews in this one."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.reviews.copies import copy_hashes
from starlint.core.store.database import appending, select
from starlint.core.store.folder import VERDICTS_FILE, AuditFolder

from .verdicts import append, standing_verdicts

# Two people do not write the same text of this many characters by chance.
_DISTINCTIVE_LENGTH = 40
_MOST_CANDIDATES = 6


@dataclass(frozen=True)
class Offer:
    earlier: AuditFolder
    seen: pd.Index
    """The reviews of this audit that the earlier one had too."""
    verdicts: pd.DataFrame
    """The earlier verdicts on them that this audit lacks, under this audit's ids."""


def candidates(audit: AuditFolder, others: Iterable[AuditFolder]) -> list[AuditFolder]:
    """The latest earlier audits that have verdicts on the same scale, newest first."""

    def ends(some: AuditFolder) -> tuple[float, float]:
        return some.reading.scale.low, some.reading.scale.high

    fitting = {
        other.path: other
        for other in others
        if other.created < audit.created
        and ends(other) == ends(audit)
        and (other.path / VERDICTS_FILE).exists()
    }
    return sorted(fitting.values(), key=lambda a: a.created, reverse=True)[:_MOST_CANDIDATES]


def match_reviews(earlier: pd.DataFrame, later: pd.DataFrame) -> pd.Series:
    """The later id of each earlier review that is still there with the same text and rating.

    Product, author and date must agree too, where both exports have them, so that a new "Great!"
    is not taken for an old one. A long text is known without them: products get renamed.
    """
    details = [c for c in ("product", "author", "date") if _has(earlier[c]) and _has(later[c])]
    old, new = (
        reviews[["rating", *details]].assign(
            text=copy_hashes(reviews["text"]), length=reviews["text"].str.len()
        )
        for reviews in (earlier, later)
    )
    exact = _pair(old.drop(columns="length"), new.drop(columns="length"))
    old, new = (
        left.loc[left["length"] >= _DISTINCTIVE_LENGTH, ["rating", "text"]]
        for left in (old.drop(exact.index), new.drop(exact.to_numpy()))
    )
    return pd.concat([exact, _pair(old, new)])


def make_offer(audit: AuditFolder, earlier: AuditFolder, matches: pd.Series) -> Offer | None:
    """None if the earlier audit has no verdict that this one lacks."""
    # Another audit's damaged or newer file is no reason to stop work on this one.
    with suppress(StarlintError):
        there = standing_verdicts(earlier)
        there = there[there["review"].isin(matches.index)]
        lacking = _lacking(audit, there.assign(review=matches.loc[there["review"]].to_numpy()))
        if len(lacking):
            return Offer(earlier, pd.Index(matches.to_numpy()), lacking)
    return None


def carry_over(audit: AuditFolder, offer: Offer) -> None:
    """The verdicts keep their auditor and their time. None given here is ever replaced."""
    with appending(audit) as database:
        append(database, _lacking(audit, offer.verdicts), "carried")
        seen = ((review,) for review in offer.seen.tolist())
        database.executemany("INSERT OR IGNORE INTO seen_before VALUES (?)", seen)


def seen_before(audit: AuditFolder) -> pd.Index:
    """The reviews that an earlier export had too. Empty until verdicts are carried over."""
    return pd.Index(select(audit, "SELECT review FROM seen_before")["review"], dtype=int)


def _lacking(audit: AuditFolder, verdicts: pd.DataFrame) -> pd.DataFrame:
    here = standing_verdicts(audit).set_index(["review", "who"]).index
    return verdicts[~verdicts.set_index(["review", "who"]).index.isin(here)]


def _has(values: pd.Series) -> bool:
    return bool((values.notna() & (values != "")).any())


def _pair(old: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    """Pairs equal lines one to one: of three copies now and two before, one is new."""
    keys = list(old.columns)
    old, new = (
        side.assign(copy=side.groupby(keys, dropna=False).cumcount(), id=side.index)
        for side in (old, new)
    )
    pairs = old.merge(new, on=[*keys, "copy"], suffixes=("_old", "_new"))
    return pd.Series(pairs["id_new"].to_numpy(), pairs["id_old"].to_numpy())
