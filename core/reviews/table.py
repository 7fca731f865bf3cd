"""A file's rows as a table of strings, whatever its format was."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from . import limits
from .header import Row, filled, find_header
from .names import Column, fold

_HEAD_ROWS = 200
_BATCH_ROWS = 1_000
# Put before a cell that stands for no value. Unicode keeps this character for such private use.
MISSING_MARK = "\ufdd0"


class Dialect(NamedTuple):
    """`quoting` is how a quotation mark within a cell is written. `spaced` cells are padded."""

    separator: str = ","
    quoting: str = "doubled"
    spaced: bool = False


@dataclass
class Table:
    """`part` names the sheet or list within `file`. No cell is missing: blanks are empty."""

    file: str
    cells: pd.DataFrame
    part: str = ""
    notes: list[str] = field(default_factory=list)
    overflowing: list[int] = field(default_factory=list)  # rows with more cells than the header
    inherited: set[Column] = field(default_factory=set)  # columns copied from an enclosing record
    questions: dict[Column, str] = field(default_factory=dict)  # what a survey's codes stand for
    typed: pd.DataFrame | None = None  # `cells` with the file's words for no value, if it has any
    # How it was saved, for whoever writes it back.
    format: str = ""
    encoding: str | None = None
    dialect: Dialect = field(default_factory=Dialect)
    positions: list[int] = field(default_factory=list)  # of each column in the file's rows

    @property
    def nested(self) -> bool:
        return self.format.startswith("json")

    @property
    def original(self) -> pd.DataFrame:
        return self.cells if self.typed is None else self.typed

    def heading(self, column: Column) -> Column:
        """The column's name, followed by the question that it is the code of."""
        return self.questions.get(column, column)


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
    whole = isinstance(value, float | np.floating) and abs(float(value)) < 1e21 and value % 1 == 0
    return str(int(value) if whole else value)


def strings(values: Sequence[str]) -> pa.Array:
    try:
        return pa.array(values, pa.large_string())
    except UnicodeEncodeError:  # half an emoji, left by a tool that cut a text short
        return strings([value.encode(errors="replace").decode() for value in values])


def frame_of(
    columns: Sequence[Column], arrays: Iterable[pa.Array | pa.ChunkedArray], file: str
) -> pd.DataFrame:
    pairs = list(zip(columns, arrays, strict=True))
    for _, array in pairs:
        limits.CELL.check(pc.max(pc.utf8_length(array)).as_py() or 0, file)
    return pd.DataFrame({name: pd.array(array, dtype="str") for name, array in pairs}, copy=False)


def unique_names(header: Iterable[str]) -> list[Column]:
    names: dict[str, Column] = {}
    for position, cell in enumerate(header, 1):
        name = base = " ".join(cell.strip("\ufeff" + MISSING_MARK).split()) or f"column {position}"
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
    return Table(file, frame_of(names, (_column_as_text(c) for _, c in frame.items()), file))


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
    start, depth = find_header(head)
    body = head[start + depth :]
    stacks = list(zip_longest(*head[start : start + depth], fillvalue=""))
    header = [next((cell for cell in stack if cell.strip()), "") for stack in stacks]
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
    names = unique_names(header) if depth else list(range(len(arrays)))
    # A margin, or a separator that ends every line, is no column.
    kept = [i for i, cell in enumerate(header) if cell.strip() or _holds_any(arrays[i])]
    cells = frame_of([names[i] for i in kept], (arrays[i] for i in kept), file)
    table = Table(file, cells, overflowing=ragged.long, positions=kept)
    table.notes = ragged.notes(file, len(cells))
    if start:
        lines = "line above the table was" if start == 1 else "lines above the table were"
        table.notes.append(f"{file}: {start} {lines} taken for a title.")
    if depth > 1:
        table.notes.append(
            f"{file}: the first {depth} rows of the table were taken for its header."
        )
        pairs = zip(names, stacks, strict=False)
        table.questions = {
            n: f"{n} {s[1]}" for n, s in pairs if " " not in s[0] and s[1].count(" ") > 1
        }
    if separator and any(cells[c].str.contains(MISSING_MARK, regex=False).any() for c in cells):
        table.typed = cells.apply(lambda c: c.str.replace(MISSING_MARK, ""))
        table.cells = table.typed.mask(cells.apply(lambda c: c.str.startswith(MISSING_MARK)), "")
    return table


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
