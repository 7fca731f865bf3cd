"""Writes a typed table as CSV, Excel, Parquet or JSON Lines, and says what the format altered."""

import base64
import io
import json
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from starlint.core.errors import StarlintError
from starlint.core.reviews.table import strings
from starlint.core.reviews.workbook import sheet_values

from .cells import ABSENT, flattened, mapped, values_of, without_views
from .spreadsheet import guarded

TABLES = {".csv": "CSV", ".xlsx": "Excel", ".parquet": "Parquet", ".jsonl": "JSON Lines"}
ESCAPE, CUT = "escape", "cut"
MOST_ROWS = 1_048_575
_MOST_CHARACTERS = 32_767
_MOST_DIGITS = 15
_CUT_MARK = " [cut to fit an Excel cell; the CSV has it all]"
_WIDTHS = (10, 60)
# Excel has no earlier dates, and takes 1900 for a leap year.
_FIRST_DAY = date(1900, 3, 1)
_TIME_FORMATS = {
    datetime: "yyyy-mm-dd hh:mm:ss",
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


class Altered(NamedTuple):
    """A cell that a format could not take as it was."""

    row: int
    """Its position in the table."""
    column: str
    action: str
    """`ESCAPE` or `CUT`."""


def table_file(
    table: pd.DataFrame,
    suffix: str,
    *,
    header: bool = True,
    exact: bool = False,
    schema: pa.Schema | None = None,
) -> tuple[bytes, list[Altered]]:
    """A table's bytes in one of the `TABLES`, and the cells that had to be altered.

    Args:
        table: Its index is not written.
        suffix: Names the format.
        header: Whether a CSV or Excel file begins with the columns' names.
        exact: Leaves out the apostrophe that a CSV file gets before what looks like a formula.
        schema: That of the Parquet file which the table came from, to be kept where it still fits.
    """
    if suffix == ".parquet":
        return _parquet(table, schema), []
    table = table.loc[:, [not str(name).startswith("__index_level") for name in table]]
    if suffix == ".jsonl":
        return _json_lines(table), []
    table = flattened(table.reset_index(drop=True))
    return _csv(table, header, exact) if suffix == ".csv" else _excel(table, header)


def as_written(value: Any) -> str:
    """A value as text from which it can be read back. Bytes that are no text become Base64."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list | tuple | dict):
        return _json(value)
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return base64.b64encode(value).decode()
    return str(value)


def _json(value: Any) -> str:
    def storable(_: str, value: Any) -> Any:
        if isinstance(value, Decimal) and Decimal(repr(float(value))) == value:
            return float(value)
        if isinstance(value, date | time):
            return value.isoformat()
        return None if isinstance(value, float) and not math.isfinite(value) else value

    return json.dumps(mapped(value, "", storable), ensure_ascii=False, default=as_written)


def _json_lines(table: pd.DataFrame) -> bytes:
    names, out = [str(name) for name in table], io.BytesIO()
    for row in zip(*(values_of(cells, ABSENT) for _, cells in table.items()), strict=True):
        record = {name: cell for name, cell in zip(names, row, strict=True) if cell is not ABSENT}
        # Half an emoji has no UTF-8, and this gives its JSON escape.
        out.write(_json(record).encode(errors="backslashreplace") + b"\n")
    return out.getvalue()


def _texts(cells: pd.Series) -> pd.Series:
    if isinstance(cells.dtype, pd.StringDtype):
        return cells.fillna("").astype("str")
    return pd.Series(strings([as_written(value) for value in values_of(cells)]), dtype="str")


def _csv(table: pd.DataFrame, header: bool, exact: bool) -> tuple[bytes, list[Altered]]:
    names, columns, altered = pd.Series(map(str, table.columns), dtype="str"), [], []
    for name, cells in table.items():
        texts = _texts(cells)
        columns.append(texts if exact else guarded(texts))
        altered += [Altered(row, str(name), ESCAPE) for row in texts.index[columns[-1] != texts]]
    safe = pd.concat(columns, axis=1).set_axis(names if exact else guarded(names), axis=1)
    text = safe.to_csv(index=False, header=header, lineterminator="\r\n")
    # Excel needs a byte-order mark to see UTF-8, but it would spoil a first row of data.
    return text.encode("utf-8-sig" if header else "utf-8"), altered


def _parquet(table: pd.DataFrame, schema: pa.Schema | None) -> bytes:
    import pyarrow.parquet as pq

    arrays = [_arrow(cells) for _, cells in table.items()]
    given = {field.name: field for field in schema or ()}
    fields, fitting = [], 0
    for name, array in zip(map(str, table.columns), arrays, strict=True):
        fits = name in given and without_views(given[name].type) == array.type
        field = given[name] if fits else pa.field(name, array.type)
        fields.append(field.with_nullable(field.nullable or array.null_count > 0))
        fitting += fits
    metadata = schema.metadata if schema and fitting == len(given) else None
    out = io.BytesIO()
    pq.write_table(pa.Table.from_arrays(arrays, schema=pa.schema(fields, metadata)), out)
    return out.getvalue()


def _arrow(cells: pd.Series) -> pa.Array:
    """A column in its Arrow type or, if it mixes types as Parquet can't, as text."""
    import pyarrow.parquet as pq

    if cells.dtype != object:
        return pa.array(cells)
    values = values_of(cells)
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {date, datetime}:  # A workbook's midnights are read as dates.
        values = [datetime.combine(v, time()) if type(v) is date else v for v in values]
    try:
        if len(kinds) < 2 or kinds in ({int, float}, {date, datetime}, {list, tuple}):
            array = pa.array(values)
            pq.write_table(pa.table([array[:0]], ["trial"]), io.BytesIO())  # refuses {}
            return array
    except (pa.ArrowException, OverflowError, UnicodeError):
        pass
    missing = np.array([value is None for value in values], bool)
    return pa.array(_texts(cells).mask(missing))


def _excel(table: pd.DataFrame, header: bool) -> tuple[bytes, list[Altered]]:
    if len(table) > MOST_ROWS:
        raise StarlintError(
            f"An Excel sheet holds {MOST_ROWS:,} rows, and this file has {len(table):,}. Export "
            "it as CSV instead."
        )
    names, out, altered = [str(name) for name in table], io.BytesIO(), []
    with _workbook(out) as book:
        sheet = _Sheet(book, "Reviews")
        for number, (name, cells) in enumerate(table.items()):
            typical = _texts(cells.head(200)).str.len().quantile(0.8) if len(cells) else 0
            width = min(max(typical + 2, len(str(name)) + 4, _WIDTHS[0]), _WIDTHS[1])
            sheet.sheet.set_column(number, number, width)
        if header:
            sheet.sheet.freeze_panes(1, 0)
            sheet.sheet.autofilter(0, 0, len(table), len(names) - 1)
            sheet.sheet.set_row(0, None, book.add_format({"bold": True}))
            sheet.write(0, names)
        rows = zip(*(values_of(cells) for _, cells in table.items()), strict=True)
        for number, row in enumerate(rows):
            altered += [Altered(number, names[at], CUT) for at in sheet.write(number + header, row)]
    return out.getvalue(), altered


def values_as_xlsx(content: bytes) -> bytes:
    """Any workbook that starlint reads, as an .xlsx file with the values of all its sheets."""
    out = io.BytesIO()
    with _workbook(out) as book:
        for name, rows in sheet_values(content):
            title = re.sub(r"[\\*?:/\[\]]", "_", name)[:31].strip("'")
            sheet = _Sheet(book, None if book.get_worksheet_by_name(title) else title)
            for number, row in rows.items():
                sheet.write(number, row)
    return out.getvalue()


@contextmanager
def _workbook(out: io.BytesIO) -> Iterator[Any]:
    import xlsxwriter

    with xlsxwriter.Workbook(out, {"constant_memory": True, "use_zip64": True}) as book:
        yield book


class _AllDigits(float):
    """A float that xlsxwriter writes whole. It would round away the 17th digit."""

    def __format__(self, _: str) -> str:
        return repr(float(self))


class _Sheet:
    """A new worksheet in which no cell is a formula. What Excel has no type for becomes text."""

    def __init__(self, book: Any, name: str | None) -> None:
        self.sheet = book.add_worksheet(name)
        self._quoted = book.add_format({"quote_prefix": True})
        self._times = {k: book.add_format({"num_format": v}) for k, v in _TIME_FORMATS.items()}

    def write(self, row: int, values: Iterable[Any]) -> list[int]:
        """Writes a row, and returns the positions of the texts that were too long for a cell."""
        cut = []
        for column, value in enumerate(values):
            if isinstance(value, bool):
                self.sheet.write_boolean(row, column, value)
            elif _is_excel_number(value):
                number = value if isinstance(value, int) else _AllDigits(value)
                self.sheet.write_number(row, column, number)
            elif _is_excel_time(value):
                shown = next(f for kind, f in self._times.items() if isinstance(value, kind))
                self.sheet.write_datetime(row, column, value, shown)
            elif text := as_written(value):
                fitted = _fitted(text)
                # The prefix keeps it text when somebody edits the cell.
                style = self._quoted if text[0] in "=+-@#" else None
                self.sheet.write_string(row, column, fitted, style)
                cut += [column] * fitted.endswith(_CUT_MARK)
        return cut


def _is_excel_number(value: Any) -> bool:
    if isinstance(value, int | Decimal):
        return len(Decimal(value).as_tuple().digits) <= _MOST_DIGITS
    return isinstance(value, float) and math.isfinite(value)


def _is_excel_time(value: Any) -> bool:
    if not isinstance(value, date | time | timedelta) or getattr(value, "tzinfo", None):
        return False
    return not isinstance(value, date) or value.toordinal() >= _FIRST_DAY.toordinal()


def _fitted(text: str) -> str:
    units = text.encode("utf-16-le", "replace")  # as Excel counts: two bytes a character
    if len(units) <= 2 * _MOST_CHARACTERS:
        return units.decode("utf-16-le")
    kept = units[: 2 * (_MOST_CHARACTERS - len(_CUT_MARK))]
    return kept.decode("utf-16-le", "ignore") + _CUT_MARK
