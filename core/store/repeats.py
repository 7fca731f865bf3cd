"""The rows that repeat an earlier one, as when exports that overlap are joined."""

from functools import lru_cache
from pathlib import Path

import pandas as pd

from . import files
from .folder import AuditFolder

_CONTENT = ["text", "rating", "product", "author", "date"]
# In characters. Two people don't write so long a text alike on one day.
_LONG = 50


def repeated_rows(audit: AuditFolder) -> pd.Series:
    """For each record that repeats an earlier one, that one. Claims and replies count it once."""
    path = audit.table_paths()[1]
    return _repeats(path, path.stat().st_mtime_ns)


def find_repeats(records: pd.DataFrame) -> pd.Series:
    """`repeated_rows` among records with the `_CONTENT`.

    Short texts without a time of day agree by chance too. They are taken to have been exported as
    many times as their day's long ones. Dropping the long ones alone would raise the average.
    """
    groups = records.groupby(_CONTENT, dropna=False, sort=False).ngroup()
    by_group, dates = records.index.to_series().groupby(groups), records["date"]
    sizes, copy = by_group.transform("size"), by_group.cumcount()
    # Whole hours may be days in another time zone.
    sure = (records["text"].str.len() >= _LONG) | (dates > dates.dt.floor("h"))
    days = pd.Series(pd.factorize(dates.dt.normalize())[0], records.index)
    pulls = sizes[sure & (copy == 0)].groupby(days).quantile(0.5, interpolation="lower")
    is_repeat = (copy > 0) & (sure | (copy * days.map(pulls).fillna(1) >= sizes))
    return by_group.transform("first")[is_repeat]


@lru_cache(maxsize=4)
def _repeats(path: Path, version: int) -> pd.Series:
    return find_repeats(files.checked(files.read_table, path, _CONTENT))
