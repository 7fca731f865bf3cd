"""Applies people's edits and checks to the themes that a search counted.

Edits name themes by key, and one whose theme is not there does nothing. So any edit can be left
out, which is how it is undone alone.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from starlint.core.reviews import Scale

from .checks import CHECK_TYPES, Count, estimate_count, learnt_scores, strata_of
from .theme import ADDED, COMPLAINT, SPECIFIC, VAGUE, Theme, closest_quoted, no_lines

ADD, RENAME, MERGE, SPLIT, DELETE = "add", "rename", "merge", "split", "delete"
NO_CHECKS = pd.DataFrame(columns=["scope", *CHECK_TYPES])
_NEAR_MISS = 0.7  # the score of a review on the other side of a split


@dataclass(frozen=True)
class Edit:
    """One change to the list.

    Attributes:
        number: Its place in the log. Edits that an audit inherits have negative ones.
        change: `ADD`, `RENAME`, `MERGE`, `SPLIT` or `DELETE`.
        theme: The key of the theme.
        value: The new name, the key of the theme to merge it into, or the part to split off.
    """

    number: int
    change: str
    theme: str
    value: str = ""


@dataclass(frozen=True)
class ShownTheme:
    """A theme as people see it.

    Attributes:
        scope: Says which counted themes and parts it is made of. A check holds for one scope, as a
            review that is rejected for a theme may belong to a merged one.
        found: Its lines without a part, before its checks, indexed by the review.
        parts: Its lines with a part.
        checks: Those of its scope, with the `CHECK_TYPES`.
    """

    key: str
    kind: str
    name: str
    origin: str
    scope: str
    found: pd.DataFrame
    parts: pd.DataFrame
    checks: pd.DataFrame = field(repr=False)

    @cached_property
    def lines(self) -> pd.DataFrame:
        """`found` after the checks. A confirmed review that had no line has no passage."""
        if self.checks.empty:
            return self.found
        missed = pd.Index(self.checks["review"][self.checks["belongs"]]).difference(
            self.found.index
        )
        lines = self.found
        if len(missed):
            lines = pd.concat([lines, pd.DataFrame({"passage": "", "score": 0.0}, missed)])
        scores = learnt_scores(lines, self.checks)
        return lines.assign(score=scores, closeness=lines["closeness"].fillna(0))

    @cached_property
    def members(self) -> pd.DataFrame:
        return self.lines[self.lines["score"] >= 1].rename_axis("review")

    @property
    def part_members(self) -> pd.DataFrame:
        return self.parts[self.parts.index.isin(self.members.index)]

    def count(self, reviews: pd.Index) -> Count:
        """Its count among all the audit's `reviews`."""
        strata = strata_of(self.found["score"], reviews)
        return estimate_count(self.members.index, strata, self.checks)


@dataclass(frozen=True)
class Applied:
    """An edit that had an effect, with the names that its themes had then."""

    edit: Edit
    kind: str
    name: str
    other: str


@dataclass(frozen=True)
class ShownThemes:
    """An audit's themes of both kinds, as people see them.

    Attributes:
        applied: The edits that shaped them, the oldest first.
        complaints: `SPECIFIC` or `VAGUE`, for each review that is a complaint.
    """

    themes: list[ShownTheme]
    applied: list[Applied]
    complaints: pd.Series

    def of_kind(self, kind: str) -> list[ShownTheme]:
        return [theme for theme in self.themes if theme.kind == kind]

    def members(self, kind: str) -> pd.DataFrame:
        """A line for each `review` and `theme` name, the closest first, with its closest `part`."""
        return self._complaining if kind == COMPLAINT else self._members(kind)

    @cached_property
    def _complaining(self) -> pd.DataFrame:
        """Most pages need these. Those of praise are larger, and seldom needed."""
        return self._members(COMPLAINT)

    def _members(self, kind: str) -> pd.DataFrame:
        def with_part(theme: ShownTheme) -> pd.DataFrame:
            parts = theme.parts[["part", "closeness"]].sort_values("closeness", kind="stable")
            closest = parts["part"][~parts.index.duplicated(keep="last")]
            part = closest.reindex(theme.members.index, fill_value="")
            return theme.members.assign(theme=theme.name, part=part)

        return _closest_first(map(with_part, self.of_kind(kind))).drop(columns="score")

    def scores(self, kind: str) -> pd.DataFrame:
        """Each `review`'s `score` for each theme, as its `subject`, where it is at least near."""
        return _scores(theme.lines.assign(part=theme.name) for theme in self.of_kind(kind))

    def part_scores(self, kind: str) -> pd.DataFrame:
        """The same for the members of each part, but for those with a theme's name."""
        themes = self.of_kind(kind)
        lines = _scores(theme.part_members for theme in themes)
        lines = lines[~lines["subject"].isin([theme.name for theme in themes])]
        return lines.drop_duplicates(["review", "subject"])

    def lines(self, reviews: pd.Index | None = None) -> pd.DataFrame:
        """Each `review`, `kind`, `theme` and `part`: a line for each part, or else one without.

        Args:
            reviews: Those whose lines are wanted, if not all.
        """

        def of(theme: ShownTheme) -> pd.DataFrame:
            members = theme.members
            members = members if reviews is None else members[members.index.isin(reviews)]
            parts = theme.parts[theme.parts.index.isin(members.index)]
            both = pd.concat([parts, members.drop(parts.index).assign(part="")])
            return both[["part", "closeness"]].assign(theme=theme.name, kind=theme.kind)

        found = _closest_first(map(of, self.themes))
        return found.reindex(columns=["review", "kind", "theme", "part"])

    def unthemed(self) -> dict[str, pd.Index]:
        """The complaints in no theme: the `SPECIFIC` ones, and the `VAGUE`."""
        themed = pd.Index([], int).append([t.members.index for t in self.of_kind(COMPLAINT)])
        left = self.complaints[~self.complaints.index.isin(themed)]
        return {sort: left.index[left == sort] for sort in (SPECIFIC, VAGUE)}


@dataclass(frozen=True)
class Themes:
    """The themes of one `kind` among those `shown`.

    Attributes:
        members: `ShownThemes.members`, with each review's `rating`, and whether it is `hidden`
            on the other side of the `scale` from the theme.
        origins: That of each record that a trend counts.
    """

    kind: str
    shown: ShownThemes
    members: pd.DataFrame
    scale: Scale
    origins: pd.Series

    @property
    def names(self) -> list[str]:
        return [theme.name for theme in self.shown.of_kind(self.kind)]


def apply_edits(
    themes: Sequence[Theme], lines: pd.DataFrame, edits: Iterable[Edit], checks: pd.DataFrame
) -> ShownThemes:
    """The themes to show.

    Args:
        themes: As they were counted.
        lines: Their lines.
        edits: Those that were not undone, the oldest first.
        checks: With the `CHECK_TYPES` and a `scope`, the oldest first.
    """
    latest = checks.drop_duplicates(["scope", "review"], keep="last").astype(CHECK_TYPES)
    by_scope = {scope: made[list(CHECK_TYPES)] for scope, made in latest.groupby("scope")}
    no_checks, by_theme = latest[list(CHECK_TYPES)].iloc[:0], _by_theme(lines)
    empty = no_lines().set_index("review").drop(columns="theme")

    def checks_of(scope: str) -> pd.DataFrame:
        return by_scope.get(scope, no_checks)

    def counted(theme: Theme) -> ShownTheme:
        found, parts = (by_theme.get((theme.key, part), empty) for part in (False, True))
        about = theme.key, theme.kind, theme.name, theme.origin
        return ShownTheme(*about, theme.key, found, parts, checks_of(theme.key))

    def remade(
        theme: ShownTheme, scope: str, found: pd.DataFrame, parts: pd.DataFrame
    ) -> ShownTheme:
        return replace(theme, scope=scope, found=found, parts=parts, checks=checks_of(scope))

    shown = {theme.key: counted(theme) for theme in themes if theme.origin != ADDED}
    addable = {theme.key: theme for theme in themes if theme.origin == ADDED}
    applied = []
    for edit in edits:
        if edit.change == ADD and edit.theme in addable:
            shown[edit.theme] = counted(addable[edit.theme])
        if (theme := shown.get(edit.theme)) is None:
            continue
        other = edit.value
        if edit.change == RENAME:
            shown[theme.key] = replace(theme, name=edit.value)
        elif edit.change == DELETE:
            del shown[theme.key]
        elif edit.change == MERGE:
            if (into := shown.get(edit.value)) is None:
                continue
            shown[into.key] = remade(into, f"({into.scope}+{theme.scope})", *_merged(into, theme))
            other = into.name
            del shown[theme.key]
        elif edit.change == SPLIT:
            if not (theme.parts["part"] == edit.value).any():
                continue
            rest, part = _split(theme, edit.value)
            new = replace(theme, key=f"{theme.key}/{edit.value}", name=edit.value)
            shown[theme.key] = remade(theme, f"({theme.scope}-{edit.value})", *rest)
            shown[new.key] = remade(new, f"({theme.scope}/{edit.value})", *part)
        applied.append(Applied(edit, theme.kind, theme.name, "" if edit.change == ADD else other))
    complaints = pd.concat(
        pd.Series(sort, by_theme.get((sort, False), empty).index, "str")
        for sort in (SPECIFIC, VAGUE)
    )
    return ShownThemes(_named_apart(shown.values()), applied, complaints)


def in_order(lines: pd.DataFrame) -> pd.DataFrame:
    """The `lines` by theme, those of its parts last. So stored, they are shared and not copied."""
    runs = _runs(lines)
    return lines if (np.diff(runs) >= 0).all() else lines.iloc[runs.argsort(kind="stable")]


def _runs(lines: pd.DataFrame) -> np.ndarray:
    codes = lines["theme"].astype("category").cat.codes.to_numpy(np.int32)
    return 2 * codes + (lines["part"] != "").to_numpy()


def _by_theme(lines: pd.DataFrame) -> dict[tuple[str, bool], pd.DataFrame]:
    """The `lines`, indexed by the review, for each theme's key and whether they are of parts."""
    lines, found = in_order(lines).set_index("review"), {}
    for start, end in pairwise(np.flatnonzero(np.diff(_runs(lines), prepend=-1, append=-1))):
        own = lines.iloc[start:end]
        key, is_part = own["theme"].iat[0], own["part"].iat[0] != ""
        own = own.drop(columns="theme")
        found[key, is_part] = own.astype({"part": "str"}) if is_part else own.drop(columns="part")
    return found


def _scores(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    each = [table[["part", "score"]].rename_axis("review").reset_index() for table in tables]
    lines = pd.concat(each or [no_lines()[["review", "part", "score"]]], ignore_index=True)
    return lines.rename(columns={"part": "subject"})


def _closest_first(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    lines = pd.concat([t.rename_axis("review").reset_index() for t in tables] or [no_lines()])
    return lines.sort_values("closeness", ascending=False, kind="stable", ignore_index=True)


def _merged(into: ShownTheme, theme: ShownTheme) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The lines of both. The one that goes becomes a part of the other."""
    both = pd.concat([into.lines, theme.lines]).sort_values("score", ascending=False, kind="stable")
    kept = into.parts[into.parts["part"] != theme.name]
    # Reviews of both need a second part, to stay if the new part is split off again.
    own = into.members.drop(kept.index, errors="ignore").assign(part=into.name)
    kept = pd.concat([kept, own])
    return both[~both.index.duplicated()], pd.concat([kept, theme.members.assign(part=theme.name)])


def _split(theme: ShownTheme, name: str) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
    """The lines of the rest, and of the part. A review with another part too is in both."""
    lines, parts = theme.lines, theme.part_members
    own, others = parts[parts["part"] == name], parts[parts["part"] != name]
    leaves = lines.index.isin(own.index.difference(others.index))
    rest = lines.assign(score=lines["score"].mask(leaves, _NEAR_MISS))
    near = theme.members.drop(own.index).assign(score=_NEAR_MISS)
    part = pd.concat([own.drop(columns="part"), near])
    return [(closest_quoted(rest), others), (closest_quoted(part), own.iloc[:0])]


def _named_apart(themes: Iterable[ShownTheme]) -> list[ShownTheme]:
    """An undo or a split can leave two themes with one name. The later one gets a number."""
    found: dict[tuple[str, str], ShownTheme] = {}
    for theme in themes:
        name, number = theme.name, 1
        while (theme.kind, name) in found:
            name = f"{theme.name} ({(number := number + 1)})"
        found[theme.kind, name] = theme if number == 1 else replace(theme, name=name)
    return list(found.values())
