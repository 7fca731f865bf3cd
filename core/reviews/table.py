"""A file's rows as a table of strings under their header, whatever its format was."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from statistics import median_low
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from . import limits
from .names import Column, fold, ideas
from .ratings import Spelling, spell

_HEAD_ROWS = 200
_BATCH_ROWS = 1_000
# Put before a cell that stands for no value. Unicode keeps this character for such private use.
MISSING_MARK = "\ufdd0"
Row = Sequence[str]

# How far down a header is looked for, in rows that are not empty.
_DEPTH = 30


class Dialect(NamedTuple):
    """`quoting` is how a quotation mark within a cell is written. `spaced` cells are padded."""

    separator: str = ","
    quoting: str = "doubled"
    spaced: bool = False


class FileFormat(NamedTuple):
    """How a file was saved. `kind` is csv, json, jsonl, parquet or workbook."""

    kind: str
    encoding: str | None = None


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
    head = [_within_limit(row, file, separator) for row in islice(rows, _HEAD_ROWS)]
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
    arrays, count = _gather(ragged.fit(chain(body, rows)) if separator else chain(body, rows), file)
    header += [""] * (max(arrays, default=0) + 1 - len(header))
    names = unique_names(header) if depth else list(range(len(header)))
    # A margin, or a separator that ends every line, is no column.
    kept = [i for i, cell in enumerate(header) if cell.strip() or i in arrays]
    limits.COLUMNS.check(len(kept), file)
    blank = strings([""] * count)
    cells = frame_of([names[i] for i in kept], (arrays.get(i, blank) for i in kept), file)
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


def _within_limit(row: Row, file: str, separator: str) -> Row:
    """In a worksheet, the empty cells before a stray one are no columns."""
    limits.COLUMNS.check(len(row) if separator else filled(row), file)
    return row


def _gather(rows: Iterator[Row], file: str) -> tuple[dict[int, pa.ChunkedArray], int]:
    """The columns that hold anything, by position, and the number of rows.

    It goes a batch at a time, since Python's strings take several times Arrow's memory.
    """
    columns: dict[int, list[pa.Array]] = {}
    count = 0
    while batch := list(islice(rows, _BATCH_ROWS)):
        limits.ROWS.check(count + len(batch), file)
        found = enumerate(zip_longest(*batch, fillvalue=""))
        arrays = {position: strings(cells) for position, cells in found if any(cells)}
        limits.COLUMNS.check(len(columns.keys() | arrays.keys()), file)
        if new := arrays.keys() - columns.keys():
            above = strings([""] * count)
            columns |= {position: [above] for position in new}
        blank = strings([""] * len(batch))
        for position, column in columns.items():
            column.append(arrays.get(position, blank))
        count += len(batch)
    whole = {position: pa.chunked_array(column) for position, column in columns.items()}
    return {position: cells for position, cells in whole.items() if _holds_any(cells)}, count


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


def filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def find_header(rows: Sequence[Row]) -> tuple[int, int]:
    """The first row that is not a title, and how many rows of header begin there."""
    counts = [filled(row) for row in rows]
    used = [i for i, count in enumerate(counts) if count]
    if not used:
        return 0, 0
    usual = median_low(counts[i] for i in used[len(used) // 2 :])
    headers = []
    past_data = False
    for i in used[:_DEPTH]:
        roles = _roles(rows[i])
        if counts[i] < min(max(2, usual * 0.6), max(counts)) and not roles >= {"text", "rating"}:
            continue
        named = roles >= {"text", "rating"} or (i == used[0] and _is_numbering(rows[i]))
        if named or not (past_data or _is_data(rows[i], rows[i + 1 :], roles)):
            headers.append((len(roles), counts[i], -i))
        else:
            past_data |= counts[i] >= usual
    if headers:
        return _whole_header(rows, -max(headers)[2])
    first = next((i for i in used[:_DEPTH] if any(map(_is_rating, rows[i]))), used[0])
    titled = all(counts[i] == 1 and rows[i][0].strip() for i in used if i < first)
    return (first if titled else used[0]), 0


def _whole_header(rows: Sequence[Row], found: int) -> tuple[int, int]:
    """A survey puts codes above its questions, and kinds of answer or import ids below them."""
    asks = any("?" in cell or cell.count(" ") > 3 for cell in rows[found])
    coded = found > 0 and asks and filled(rows[found - 1]) >= filled(rows[found])
    start, end = found - (coded and not any(map(_is_number, rows[found - 1]))), found + 1
    while end < min(start + 3, len(rows) - 1) and _labels_values(rows[end], rows[end + 1 :]):
        end += 1
    return start, end - start


def _labels_values(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row holds no value, but labels where the rows below have numbers or ratings."""
    if any(_is_number(cell) or _is_rating(cell) for cell in row):
        return False
    labels = []
    for position, cell in enumerate(row):
        column = [r[position] for r in below[:_DEPTH] if position < len(r) and r[position].strip()]
        values = sum(_is_number(other) or _is_rating(other) for other in column)
        if len(cell.strip()) > 4 and cell not in column and 2 * values >= len(column) > 0:
            labels.append(cell)
    asking = any("?" in cell or cell.startswith('{"') or "reply" in ideas(cell) for cell in labels)
    return asking or (len(labels) > 1 and not any(cell.endswith((".", "!")) for cell in row))


def _roles(row: Row) -> set[str]:
    """What the cells that are wholly column names stand for."""
    roles: set[str] = set()
    for name in (ideas(cell) for cell in row if len(cell) < 60 and not _is_rating(cell)):
        if "unknown" not in name:
            roles |= name & {"product", "author", "date", "title"}
            if name & {"rating", "overall", "verdict"}:
                roles.add("rating")
            elif name & {"text", "review", "liked", "disliked"}:
                roles.add("text")
    return roles if not any(map(_is_number, row[:2])) or len(roles) > 2 else roles - {"text"}


def _is_numbering(row: Row) -> bool:
    """The header that pandas writes for columns without names."""
    cells = [cell for cell in row if cell]
    return len(cells) > 1 and cells == [str(position) for position in range(len(cells))]


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?\d[\d.,:/TZ+ -]*", cell.strip()))


def _is_rating(cell: str) -> bool:
    return spell(cell) != Spelling()


def _is_data(row: Row, below: Sequence[Row], roles: set[str]) -> bool:
    """Whether a row holds values, or reads like those below it, as "positive,Lovely" does."""
    others = [other for other in below[:_DEPTH] if list(other) != list(row)]
    for position, cell in enumerate(map(str.strip, row)):
        column = [other[position].strip() for other in others if position < len(other)]
        sentence = len(cell) > 300 or (
            not roles and cell.endswith((".", "!")) and cell.count(" ") > 1
        )
        # A survey's second header row repeats some of the first.
        repeated = cell and cell in column[len(others) > 3 :]
        if sentence or _is_number(cell) or spell(cell).value >= 0 or repeated:
            return True
        if (
            _is_rating(cell)
            and "text" not in roles
            and 2 * sum(map(_is_rating, column)) > len(column)
        ):
            return True
    return False
