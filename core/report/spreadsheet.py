"""Writes tables that a spreadsheet opens without running any of their text."""

import re
from pathlib import Path

import pandas as pd

# A cell that starts with one of these is a formula to some spreadsheet, unless it is a number.
_FORMULA = r"\s*[=+\-@]|[\t\r]"
_NUMBER = r"[+-]?\d+([.,]\d+)?"
_ROWS_AT_ONCE = 50_000
_RISKY = re.compile(rf"(?!{_NUMBER}\Z)(?:{_FORMULA})")


def looks_like_formula(cell: str) -> bool:
    return bool(_RISKY.match(cell))


def as_text(cells: pd.Series) -> pd.Series:
    """Puts an apostrophe before each text that could be taken for a formula."""
    if not pd.api.types.is_string_dtype(cells.dtype):
        return cells
    cells = cells.astype("str")
    risky = cells.str.match(_FORMULA) & ~cells.str.fullmatch(_NUMBER)
    return cells.mask(risky, "'" + cells)


def to_csv(table: pd.DataFrame, for_excel: bool = False, header: bool = True) -> bytes:
    """UTF-8. Excel needs a byte-order mark to see that; scripts are better off without one."""
    safe = table.apply(as_text).set_axis(as_text(pd.Series(table.columns, dtype="str")), axis=1)
    text = safe.to_csv(index=False, header=header, float_format="%.10g", lineterminator="\r\n")
    return text.encode("utf-8-sig" if for_excel else "utf-8")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    with path.open("wb") as file:
        for start in range(0, max(len(table), 1), _ROWS_AT_ONCE):
            file.write(to_csv(table.iloc[start : start + _ROWS_AT_ONCE], header=not start))
