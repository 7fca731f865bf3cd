"""Where and when: the reviews grouped by any column of the export, or by month."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from starlint.core.judging import chance, impact
from starlint.core.reviews import Column, Reading
from starlint.core.reviews.names import column_named, find_column, fold, shown
from starlint.core.store.folder import AuditFolder
from starlint.core.wording import counted, shortened

MONTH = "month"
GROUP_COLUMNS = (
    "group ratings published implied mismatches mismatch_rate more_mismatches complaint_rate "
    "more_complaints theme"
)
_USUAL = re.compile(
    "version|release|countr|region|market|source|channel|platform|device|language|locale|"
    "categor|department|brand|variant"
)
_MOST_USUAL, _NAMED, _MOST_CHARTED = 3, 3, 36


def grouping_named(reading: Reading, name: Column) -> str:
    """A column as `grouped_by` takes it; or `MONTH`, if there are dates and no such column."""
    by_month = fold(str(name)) == MONTH and reading.date_column is not None
    if by_month and find_column(name, reading.columns) is None:
        return MONTH
    return shown(column_named(name, reading.columns, "to group by"))


def usual_groupings(audit: AuditFolder) -> list[str]:
    """Those that the user asked for, or else columns such as a version; then product and month."""
    reading = audit.reading
    roles = (*reading.text_columns, reading.rating_column, reading.author_column)
    guessed = [c for c in reading.columns if c not in roles and _USUAL.search(fold(str(c)))]
    columns = [*(audit.manifest.by or guessed[:_MOST_USUAL]), reading.product_column]
    names = [shown(column) for column in columns if column is not None]
    return list(dict.fromkeys(names + [MONTH] * (reading.date_column is not None)))


def possible_groupings(audit: AuditFolder) -> list[str]:
    reading = audit.reading
    taken = (*reading.text_columns, reading.rating_column, reading.date_column)
    others = [shown(column) for column in reading.columns if column not in taken]
    return list(dict.fromkeys([*usual_groupings(audit), *others]))


def group_labels(audit: AuditFolder, by: str) -> pd.Series:
    """Each record's group; "" for none."""
    reading, names = audit.reading, [shown(column) for column in audit.reading.columns]
    column = reading.columns[names.index(by)] if by in names else reading.date_column
    if column == reading.date_column:
        months = audit.records(["date"])["date"].dt.to_period("M")
        return months.astype("category").cat.rename_categories(str).astype("str").fillna("")
    if column == reading.product_column:
        return audit.records(["product"])["product"]
    return audit.original([str(column)])[str(column)].str.strip()


@dataclass(frozen=True)
class Grouping:
    """`labels` has each record's group, `reviews` is from `with_shifts`, and `ratings` has all."""

    by: str
    labels: pd.Series
    reviews: pd.DataFrame
    ratings: pd.Series
    themes: pd.DataFrame
    """The `theme_members`."""

    @cached_property
    def table(self) -> pd.DataFrame:
        """`GROUP_COLUMNS` and `reviews`, in the groups' natural order. A rate is of the reviews."""
        labels, reviews = self.labels[self.labels != ""], self.reviews
        marks = reviews.assign(
            shift=reviews["chance"] * reviews["step"], complaints=impact.is_complaint(reviews)
        ).groupby(labels)
        table = self.ratings.groupby(labels).agg(ratings="size", published="mean")
        sums = marks[["flagged", "complaints", "shift"]].sum().assign(reviews=marks.size())
        table = table.join(sums.rename(columns={"flagged": "mismatches"})).fillna(0)
        table = table.astype(dict.fromkeys(["mismatches", "complaints", "reviews"], int))
        table["implied"] = table["published"] + table["shift"] / table["ratings"]
        for kind, rate in (("mismatches", "mismatch_rate"), ("complaints", "complaint_rate")):
            table[rate] = table[kind] / table["reviews"].where(table["reviews"] > 0)
            table[f"more_{kind}"] = chance.stands_out(table[kind], table["reviews"])
        table["theme"] = self._telling_themes(labels, table["reviews"])
        table = table.loc[sorted(table.index, key=_natural)]
        return table.rename_axis("group").reset_index()[[*GROUP_COLUMNS.split(), "reviews"]]

    @cached_property
    def notable(self) -> pd.DataFrame:
        """The groups that differ beyond chance, those with the most complaints to spare first."""
        table = self.table
        table = table[table["more_mismatches"] | table["more_complaints"] | (table["theme"] != "")]
        excess = (table["complaint_rate"] - self.usual("complaint_rate")) * table["reviews"]
        return table.loc[excess.sort_values(ascending=False, kind="stable").index]

    @property
    def charted(self) -> pd.DataFrame:
        """As many groups as a chart holds: the notable ones, then the largest."""
        ranked = self.listed().index[:_MOST_CHARTED]
        return self.table[self.table.index.isin(ranked)]

    def listed(self, notable_first: bool = True) -> pd.DataFrame:
        """`table` with `stands_out` in words: the notable groups and then by size, or as it is."""
        table = self.table
        marks = zip(table["more_complaints"], table["more_mismatches"], table["theme"], strict=True)
        words = [
            ", ".join(filter(None, ["complaints" * a, "mismatches" * b, theme and f"“{theme}”"]))
            for a, b, theme in marks
        ]
        table = table.assign(stands_out=words)
        others = table.drop(self.notable.index).sort_values("ratings", ascending=False).index
        return table.loc[self.notable.index.append(others)] if notable_first else table

    def usual(self, rate: str) -> float:
        return (self.table[rate] * self.table["reviews"]).sum() / max(
            self.table["reviews"].sum(), 1
        )

    def members(self, groups: Sequence[str]) -> pd.Index:
        return self.reviews.index[self.labels[self.reviews.index].isin(groups)]

    @property
    def sentence(self) -> str:
        notable, groups = self.notable, counted(len(self.table), "group")
        if len(self.table) < 2:
            return f"By {self.by}, there {'is one group' if len(self.table) else 'are no groups'}."
        if notable.empty:
            return f"By {self.by}, none of {groups} differs by more than chance explains."
        parts = []
        for kind, rate in (("complaints", "complaint_rate"), ("mismatches", "mismatch_rate")):
            if len(above := notable[notable[f"more_{kind}"]]):
                first = above.head(_NAMED)
                named = [f"{shortened(g, 40)} ({r:.0%})" for g, r in first[["group", rate]].values]
                more = f" and {len(above) - _NAMED} more" * (len(above) > _NAMED)
                usual = f"{self.usual(rate):.{1 if self.usual(rate) < 0.1 else 0}%}"
                parts.append(
                    f"{kind} are commoner in {', '.join(named)}{more} than overall ({usual})"
                )
        if len(themed := notable[notable["theme"] != ""]):
            group, theme = themed.iloc[0][["group", "theme"]]
            parts.append(f"“{theme}” stands out in {shortened(group, 40)}")
        return f"By {self.by}: {'; '.join(parts)}."

    def _telling_themes(self, labels: pd.Series, sizes: pd.Series) -> pd.Series:
        """For each group, the largest theme that is commoner there than chance explains, or ""."""
        groups = self.themes["review"].map(labels).rename("group")
        counts = self.themes.groupby([groups, "theme"]).size().rename("count").reset_index()
        size = sizes[counts["group"]].to_numpy()
        elsewhere = counts.groupby("theme")["count"].transform("sum") - counts["count"]
        odds = chance.chance_of_more(counts["count"], size, elsewhere, sizes.sum() - size)
        tried = len(sizes) * counts["theme"].nunique()
        telling = counts[chance.beyond_chance(odds, tried) & (counts["count"] > 2)]
        largest = telling.sort_values("count", ascending=False).drop_duplicates("group")
        return largest.set_index("group")["theme"].reindex(sizes.index, fill_value="")


def _natural(name: str) -> list[tuple[int, str]]:
    """Puts version 1.9 before 1.10."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [(len(part) if at % 2 else 0, part) for at, part in enumerate(parts)]
