"""Where and when: the reviews grouped by any column of the export, or by month."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from starlint.core.reviews import Column, ParseReport
from starlint.core.reviews.names import column_named, find_column, fold, shown

from .claims import (
    Difference,
    Outcome,
    compare_shares,
    level_among,
    share_p_values,
    stand_out,
    testable,
)
from .mix import Mix
from .significance import significant

MONTH = "month"
GROUP_COLUMNS = (
    "group ratings published implied mismatches mismatch_rate more_mismatches complaint_rate "
    "more_complaints theme"
)
_USUAL = re.compile(
    "version|release|countr|region|market|source|channel|platform|device|language|locale|"
    "categor|department|brand|variant"
)
_VERSION = re.compile(r"^(?!.*date).*(version|release|build|edition|firmware)")
# More columns than this, unasked for, would crowd the report.
_MOST_USUAL = 3


def grouping_named(reading: ParseReport, name: Column) -> str:
    """A column as `grouped_by` takes it; or `MONTH`, if there are dates and no such column."""
    by_month = fold(str(name)) == MONTH and reading.date_column is not None
    if by_month and find_column(name, reading.columns) is None:
        return MONTH
    return shown(column_named(name, reading.columns, "to group by"))


def version_column(reading: ParseReport) -> Column | None:
    """The first column that is named like a version."""
    taken = (*reading.text_columns, reading.rating_column, reading.date_column)
    free = (column for column in reading.columns if column not in taken)
    return next((column for column in free if _VERSION.search(fold(str(column)))), None)


def usual_groupings(reading: ParseReport, asked: Sequence[Column] | None) -> list[str]:
    """The columns that were `asked` for, or else those like a version; then product and month."""
    roles = (*reading.text_columns, reading.rating_column, reading.author_column)
    guessed = [c for c in reading.columns if c not in roles and _USUAL.search(fold(str(c)))]
    columns = [*(asked or guessed[:_MOST_USUAL]), reading.product_column]
    names = [shown(column) for column in columns if column is not None]
    return list(dict.fromkeys(names + [MONTH] * (reading.date_column is not None)))


def possible_groupings(reading: ParseReport, asked: Sequence[Column] | None) -> list[str]:
    """The `usual_groupings`, and then every other column that could name groups."""
    taken = (*reading.text_columns, reading.rating_column, reading.date_column)
    others = [shown(column) for column in reading.columns if column not in taken]
    return list(dict.fromkeys([*usual_groupings(reading, asked), *others]))


@dataclass(frozen=True)
class Grouping:
    """The reviews in groups.

    Attributes:
        by: The name of the column, or `MONTH`.
        labels: Each record's group; "" for none.
        reviews: The `review_table`.
        ratings: All the ratings, those without a text too.
        themes: A line for each `review` and `theme` that it raises.
        origins: Each record's origin.
    """

    by: str
    labels: pd.Series
    reviews: pd.DataFrame
    ratings: pd.Series
    themes: pd.DataFrame
    origins: pd.Series

    @cached_property
    def table(self) -> pd.DataFrame:
        """`GROUP_COLUMNS`, `reviews` and `complaints`, in natural order. Rates are of reviews."""
        labels, reviews = self.labels[self.labels != ""], self.reviews
        marks = reviews.assign(
            shift=reviews["probability"] * reviews["correction"], complaints=reviews["complaint"]
        ).groupby(labels)
        table = self.ratings.groupby(labels).agg(ratings="size", published="mean")
        sums = marks[["flagged", "complaints", "shift"]].sum().assign(reviews=marks.size())
        table = table.join(sums.rename(columns={"flagged": "mismatches"})).fillna(0)
        table = table.astype(dict.fromkeys(["mismatches", "complaints", "reviews"], int))
        table["implied"] = table["published"] + table["shift"] / table["ratings"]
        for kind, rate in (("mismatches", "mismatch_rate"), ("complaints", "complaint_rate")):
            table[rate] = table[kind] / table["reviews"].where(table["reviews"] > 0)
            table[f"more_{kind}"] = stand_out(table[kind], table["reviews"])
        level = level_among(table["complaints"], table["reviews"])
        table["theme"] = self._telling_themes(labels, table["reviews"], level)
        table = table.loc[sorted(table.index, key=_natural)]
        return table.rename_axis("group").reset_index()[
            [*GROUP_COLUMNS.split(), "reviews", "complaints"]
        ]

    @cached_property
    def notable(self) -> pd.DataFrame:
        """The groups that differ beyond chance, those with the most complaints to spare first."""
        table = self.table
        table = table[table["more_mismatches"] | table["more_complaints"] | (table["theme"] != "")]
        excess = (table["complaint_rate"] - self.usual("complaint_rate")) * table["reviews"]
        return table.loc[excess.sort_values(ascending=False, kind="stable").index]

    @property
    def ranked(self) -> pd.DataFrame:
        """`table` with the notable groups first, and then the largest."""
        others = self.table.drop(self.notable.index).sort_values("ratings", ascending=False)
        return pd.concat([self.notable, others])

    def leading(self, most: int) -> pd.DataFrame:
        """The first `most` of the `ranked` groups, in their natural order."""
        return self.ranked.head(most).sort_index()

    @property
    def is_by_month(self) -> bool:
        return self.by == MONTH

    @property
    def may_follow_mix(self) -> bool:
        """Whether the groups are months, and its origins may explain the most notable one."""
        if not self.is_by_month or self.notable.empty:
            return False
        first, themes = self.notable.iloc[0], self.themes
        months = self.labels[self.reviews.index].loc[lambda labels: labels != ""]
        if first["theme"] and not first["more_complaints"]:
            marks = months.index.isin(themes["review"][themes["theme"] == first["theme"]])
        else:
            column = "complaint" if first["more_complaints"] else "flagged"
            marks = self.reviews.loc[months.index, column]
        return Mix(self.origins[months.index], months == first["group"]).explains(marks)

    def usual(self, rate: str) -> float:
        """One of the table's rates, over all groups."""
        return (self.table[rate] * self.table["reviews"]).sum() / max(
            self.table["reviews"].sum(), 1
        )

    def members(self, groups: Sequence[str], complaints: bool = False) -> pd.Index:
        """The reviews of some `groups`, or only their `complaints`."""
        inside = self.labels[self.reviews.index].isin(groups)
        return self.reviews.index[inside & self.reviews["complaint"] if complaints else inside]

    @property
    def ungrouped(self) -> int:
        """How many reviews are in no group, and so in no figure."""
        return len(self.reviews) - int(self.table["reviews"].sum())

    def claim(self, line: int, kind: str = "complaints") -> Difference:
        """One `line` of `table` against all the others, in its "complaints" or "mismatches"."""
        found, size, stands = self.table.loc[line, [kind, "reviews", f"more_{kind}"]]
        rest, others = self.table[kind].sum() - found, self.table["reviews"].sum() - size
        return replace(compare_shares(kind, found, size, rest, others), stands=bool(stands))

    @property
    def alike(self) -> bool:
        """Whether every group is shown to have the same share of complaints as the others."""
        return all(self.claim(line).outcome == Outcome.SAME for line in self.table.index)

    def _telling_themes(self, labels: pd.Series, sizes: pd.Series, level: float) -> pd.Series:
        """For each group, the largest theme that is commoner there than chance explains, or ""."""
        groups = self.themes["review"].map(labels).rename("group")
        counts = self.themes.groupby([groups, "theme"]).size().rename("count").reset_index()
        size = sizes[counts["group"]].to_numpy()
        elsewhere = counts.groupby("theme")["count"].transform("sum") - counts["count"]
        p_values = share_p_values(counts["count"], size, elsewhere, sizes.sum() - size)
        higher = counts["count"] * (sizes.sum() - size) > elsewhere * size
        tried = testable(sizes, sizes.sum() - sizes).sum() * counts["theme"].nunique()
        telling = counts[significant(p_values, tried, level) & higher & (counts["count"] > 2)]
        largest = telling.sort_values("count", ascending=False).drop_duplicates("group")
        return largest.set_index("group")["theme"].reindex(sizes.index, fill_value="")


def _natural(name: str) -> list[tuple[int, str]]:
    """Puts version 1.9 before 1.10."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [(len(part) if at % 2 else 0, part) for at, part in enumerate(parts)]
