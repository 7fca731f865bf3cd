"""Tables for a spreadsheet: their columns, and the guard against text that runs as a formula."""

import itertools
import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

# A cell that starts with one of these is a formula to some spreadsheet, unless it is a number.
_FORMULA = r"\s*[=+\-@]|[\t\r]"
_NUMBER = r"[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?"
_RISKY = re.compile(rf"(?!{_NUMBER}\Z)(?:{_FORMULA})")
# A file is written in pieces, as a table's text takes several times its memory.
_ROWS_AT_ONCE = 50_000


def looks_like_formula(cell: str) -> bool:
    """Whether a spreadsheet that opens a CSV file could run this cell."""
    return bool(_RISKY.match(cell))


def guarded(cells: pd.Series) -> pd.Series:
    """The cells, with an apostrophe before each text that looks like a formula."""
    if not pd.api.types.is_string_dtype(cells.dtype):
        return cells
    cells = cells.astype("str")
    risky = cells.str.match(_FORMULA).to_numpy(bool, copy=True)
    if not risky.any():
        return cells
    risky[risky] = ~cells[risky].str.fullmatch(_NUMBER).to_numpy(bool)
    return cells.mask(risky, "'" + cells)


def with_columns(own: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """The rows of the user's table `own` that `added` has, in its order, and then its columns.

    Those are named `starlint_…`. An export that is audited again has such columns already and
    keeps them, so the new ones are named `starlint2_…`.
    """
    prefixes = (f"starlint{number if number > 1 else ''}_" for number in itertools.count(1))
    prefix = next(p for p in prefixes if not any(str(name).startswith(p) for name in own))
    return pd.concat([own.loc[added.index], added.add_prefix(prefix)], axis=1)


def to_csv(table: pd.DataFrame, for_excel: bool = False, header: bool = True) -> bytes:
    """UTF-8. Excel needs a byte-order mark to see that; scripts are better off without one."""
    safe = table.apply(guarded).set_axis(guarded(pd.Series(table.columns, dtype="str")), axis=1)
    text = safe.to_csv(index=False, header=header, float_format="%.10g", lineterminator="\r\n")
    return text.encode("utf-8-sig" if for_excel else "utf-8")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Writes `table` to `path` as `to_csv` gives it."""
    starts = range(0, max(len(table), 1), _ROWS_AT_ONCE)
    write_pieces((table.iloc[start : start + _ROWS_AT_ONCE] for start in starts), path)


def write_pieces(pieces: Iterable[pd.DataFrame], path: Path) -> None:
    """Writes the `pieces` of one table to `path`, under one header."""
    with path.open("wb") as file:
        for at, piece in enumerate(pieces):
            file.write(to_csv(piece, header=not at))


QUEUE_COLUMNS = [
    "rank",
    "file",
    "row",
    "mismatch",
    "suspect",
    "rating",
    "suggested_rating",
    "dsa",
    "rde",
    "reason",
    "text",
    "product",
    "date",
]


def skipped_rows(records: pd.DataFrame) -> pd.DataFrame:
    """The `records` that were not audited, with the columns of `skipped.csv`."""
    skipped = records.loc[records["skipped"] != "", ["file", "row", "skipped", "rating", "text"]]
    return skipped.rename(columns={"skipped": "reason"}).reset_index(drop=True)
