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
_BATCH_ROWS = 1_000


@dataclass
class Table:
    """`part` names the sheet or list within `file`. No cell is missing: blanks are empty."""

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
    one, as in a worksheet, they get columns of their own.
    """
    rows = (row for row in rows if any(map(str.strip, row)))
    head = [_within_limit(row, file) for row in islice(rows, _HEAD_ROWS)]
    start, has_header = find_start(head)
    header, body = (head[start], head[start + 1 :]) if has_header else ([], head[start:])
    if (
        header
        and body
        and all(
            len(r) == len(header) + 1 and r[0] == str(i) and r[-1] for i, r in enumerate(body, 1)
        )
    ):
        header = ["", *header]  # R leaves its row numbers without a name
    ragged = _Ragged(len(header) or _usual_width(body), separator)
    arrays = _gather(ragged.fit(chain(body, rows)) if separator else chain(body, rows), file)
    header = [*header, *[""] * (len(arrays) - len(header))]
    arrays += [strings([""] * len(arrays[0]) if arrays else [])] * (len(header) - len(arrays))
    names = unique_names(header) if has_header else list(range(len(arrays)))
    # A margin, or a separator that ends every line, is no column.
    kept = [i for i, cell in enumerate(header) if cell.strip() or _holds_any(arrays[i])]
    cells = frame_of([names[i] for i in kept], (arrays[i] for i in kept))
    notes = ragged.notes(file, len(cells))
    if start:
        lines = "line above the table was" if start == 1 else "lines above the table were"
        notes.append(f"{file}: {start} {lines} taken for a title.")
    return Table(file, cells, notes=notes, overflowing=ragged.long)


def _within_limit(row: Row, file: str) -> Row:
    limits.COLUMNS.check(len(row), file)
    return row


def _gather(rows: Iterator[Row], file: str) -> list[pa.ChunkedArray]:
    """Rows to columns, a batch at a time: Python's strings take several times Arrow's memory."""
    columns: list[list[pa.Array]] = []
    count = 0
    while batch := list(islice(rows, _BATCH_ROWS)):
        limits.ROWS.check(count + len(batch), file)
        width = len(_within_limit(max(batch, key=len), file))
        columns += [[strings([""] * count)] for _ in range(width - len(columns))]
        for column, cells in zip_longest(columns, zip_longest(*batch, fillvalue="")):
            column.append(strings(cells or [""] * len(batch)))
        count += len(batch)
    return [pa.chunked_array(column) for column in columns]


def _holds_any(cells: pa.ChunkedArray) -> bool:
    return bool(pc.any(pc.not_equal(pc.utf8_trim_whitespace(cells), "")).as_py())


def _usual_width(rows: Sequence[Row]) -> int:
    widths = [len(row) for row in rows if filled(row) > 1]
    return max(sorted(set(widths)), key=widths.count, default=1)


@dataclass
class _Ragged:
    """Fits rows to one width, and keeps the positions of those that were longer or shorter."""

    width: int
    separator: str
    long: list[int] = field(default_factory=list)
    short: list[int] = field(default_factory=list)

    def fit(self, rows: Iterable[Row]) -> Iterator[Row]:
        width = self.width
        for position, row in enumerate(rows):
            if len(row) == width:
                yield row
            elif len(row) < width:
                self.short.append(position)
                yield [*row, *[""] * (width - len(row))]
            elif filled(row[width:]):
                self.long.append(position)
                yield [*row[: width - 1], self.separator.join(row[width - 1 :])]
            else:
                yield row[:width]

    def notes(self, file: str, rows: int) -> list[str]:
        if self.short == [rows - 1]:
            return [
                f"{file} may be cut off: its last row has fewer cells than the others. "
                "If reviews are missing, download it again."
            ]
        if 0 < len(self.short) < rows:
            return [
                f"{file}: rows with fewer cells than the header: {len(self.short):,}, starting "
                f"with row {self.short[0] + 1:,}. The missing cells were read as empty."
            ]
        return []
