"""A file's rows as a table of strings, whatever its format was."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from . import limits
from .header import Row, filled, find_start
from .names import Column, fold

_HEAD_ROWS = 200
_BATCH_CELLS = 200_000


@dataclass
class Table:
    """`file` names the file and `part` the sheet or list in it. No cell is missing: blanks are ""."""

    file: str
    cells: pd.DataFrame
    part: str = ""
    nested: bool = False  # whether it came from JSON
    notes: list[str] = field(default_factory=list)
    overflowing: list[int] = field(default_factory=list)  # rows with more cells than the header
    inherited: set[Column] = field(default_factory=set)  # columns copied from an enclosing record

    def __post_init__(self) -> None:
        limits.ROWS.check(len(self.cells), self.file)
        limits.COLUMNS.check(self.cells.shape[1], self.file)
        if len(self.cells):
            for _, column in self.cells.items():
                limits.CELL.check(column.str.len().max(), self.file)


def as_text(value: Any) -> str:
    """A typed cell as its owner would have written it."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple | dict | np.ndarray):
        plain = value.tolist() if isinstance(value, np.ndarray) else value
        return json.dumps(plain, ensure_ascii=False, default=str) if len(plain) else ""
    if pd.isna(value):
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)


def strings(values: Sequence[str]) -> pa.Array:
    try:
        return pa.array(values, pa.large_string())
    except UnicodeEncodeError:  # half an emoji, left by a tool that cut a text short
        return strings([value.encode(errors="replace").decode() for value in values])


def frame_of(
    columns: Sequence[Column], arrays: Iterable[pa.Array | pa.ChunkedArray]
) -> pd.DataFrame:
    pairs = zip(columns, arrays, strict=True)
    return pd.DataFrame({name: pd.array(array, dtype="str") for name, array in pairs}, copy=False)


def unique_names(header: Iterable[str]) -> list[Column]:
    names: dict[str, Column] = {}
    for position, cell in enumerate(header, 1):
        name = base = " ".join(cell.replace("\ufeff", "").split()) or f"column {position}"
        copy = 1
        while fold(name) in names:
            copy += 1
            name = f"{base} ({copy})"
        names[fold(name)] = name
    return list(names.values())


def from_frame(frame: pd.DataFrame, file: str) -> Table:
    limits.ROWS.check(len(frame), file)
    limits.COLUMNS.check(frame.shape[1], file)
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    positions: list[Column] = list(range(frame.shape[1]))
    names = positions if list(frame.columns) == positions else unique_names(map(str, frame.columns))
    return Table(file, frame_of(names, (_column_as_text(cells) for _, cells in frame.items())))


def _column_as_text(cells: pd.Series) -> pa.Array:
    if isinstance(cells.dtype, pd.StringDtype) or cells.dtype.kind in "iubM":
        return pa.array(cells.astype("str").fillna(""))
    return strings([as_text(value) for value in cells.to_numpy()])


def from_rows(rows: Iterable[Row], file: str, separator: str = "") -> Table:
    """Finds the header and gathers the rows under it. Empty rows are not records.

    Cells past the header's end are put back into the last column with their `separator`. Without
    one (in a worksheet) they get columns of their own.
    """
    rows = (row for row in rows if any(map(str.strip, row)))
    head = list(islice(rows, _HEAD_ROWS))
    limits.COLUMNS.check(max(map(len, head), default=0), file)
    start, has_header = find_start(head)
    header, body = (head[start], head[start + 1 :]) if has_header else ([], head[start:])
    width = _width(header, body, bool(separator))
    overflowing: list[int] = []
    batches: list[list[pa.Array]] = [[] for _ in range(width)]
    fitted = _fitted(chain(body, rows), width, separator or " ", overflowing)
    count = 0
    while batch := list(islice(fitted, _BATCH_CELLS // max(width, 1))):
        count += len(batch)
        limits.ROWS.check(count, file)
        for column, cells in zip(batches, zip(*batch, strict=True), strict=True):
            column.append(strings(cells))
    padded = [cell for cell, _ in zip_longest(header[:width], range(width), fillvalue="")]
    names = unique_names(padded) if has_header else list(range(width))
    arrays = [pa.chunked_array(column, pa.large_string()) for column in batches]
    # A margin, or a separator that ends every line, is no column.
    kept = [i for i in range(width) if padded[i].strip() or not has_header or _holds_any(arrays[i])]
    cells = frame_of([names[i] for i in kept], (arrays[i] for i in kept))
    table = Table(file, cells, overflowing=overflowing)
    if start:
        lines = "line above the table was" if start == 1 else "lines above the table were"
        table.notes.append(f"{file}: {start} {lines} taken for a title.")
    return table


def _holds_any(cells: pa.ChunkedArray) -> bool:
    return bool(pc.any(pc.not_equal(pc.utf8_trim_whitespace(cells), "")).as_py())


def _width(header: Row, body: Sequence[Row], delimited: bool) -> int:
    if not delimited:
        return max(map(len, [header, *body]))
    widths = [len(row) for row in body if filled(row) > 1]
    return len(header) or max(sorted(set(widths)), key=widths.count, default=min(len(body), 1))


def _fitted(
    rows: Iterable[Row], width: int, separator: str, overflowing: list[int]
) -> Iterator[Row]:
    for position, row in enumerate(rows):
        if len(row) == width:
            yield row
        elif filled(row[width:]):
            overflowing.append(position)
            yield [*row[: width - 1], separator.join(row[width - 1 :])]
        else:
            yield [*row[:width], *[""] * (width - len(row))]
