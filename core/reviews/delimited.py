"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any

from starlint.core.errors import StarlintError

from . import limits
from .table import MISSING_MARK, Dialect, Table, filled, find_header, from_rows

_SEPARATORS = "\t;|,"
_HEAD_CHARACTERS = 200_000
# How R and databases write a missing value. In quotation marks, these are text.
_MISSING = ("NA", "NULL", "\\N")


class _BadQuote(StarlintError):
    """The file cannot be read with this way of quoting. Another may fit."""


def read_delimited(stream: IO[str], file: str) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL.most))
    head = stream.read(_HEAD_CHARACTERS)
    declared = re.match(r'(?i)"?sep=([^\w\s"]|\t)"?[,;]*[\r\n]', head)
    separator = declared[1] if declared else max(_SEPARATORS, key=lambda s: _fitness(head, s))
    spaced = bool(re.search(rf'(?m)(?:^|{re.escape(separator)}) +"(?!")', head))
    failures = []
    for quoting in ("doubled", "backslash", "bare" if separator in "\t|" else "loose"):
        stream.seek(0)
        dialect = Dialect(separator, quoting, spaced)
        rows = (row for row, _ in islice(records(stream, file, dialect), bool(declared), None))
        try:
            table = from_rows(rows, file, separator)
        except _BadQuote as failure:
            failures.append(str(failure))
            continue
        if not (quoting == "bare" and table.overflowing):
            table.dialect = dialect
            return table
    raise StarlintError(failures[-1])


def _fitness(head: str, separator: str) -> tuple[float, int]:
    """How well a separator cuts the first lines into a table."""
    lines = re.findall(r"[^\r\n]*[\r\n]+|[^\r\n]+", head)
    rows = [
        _unwrapped(row, separator, 2)
        for row in islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), 100)
        if filled(row)
    ]
    if max(map(len, rows), default=0) > limits.COLUMNS.most:
        return float(len(rows[0]) > limits.COLUMNS.most), 0
    start, header_rows = find_header(rows)
    widths = Counter(len(row) for row in rows[start:] if len(row) > 1)
    if not widths:
        return 0.0, int(separator == ",")
    width, count = widths.most_common(1)[0]
    headed = (
        header_rows > 0
        and len(rows[start]) > 1
        and not any(other in cell for other in "\t;|" for cell in rows[start])
    )
    return (count + headed * sum(widths.values()) / 2) / len(rows), width


def records(
    stream: Iterable[str], file: str, dialect: Dialect, width: int = 2
) -> Iterator[tuple[list[str], list[str]]]:
    """Each record's cells, and the lines that it was written in. `width` grows with the rows."""
    separator, quoting, spaced = dialect
    options: dict[str, Any] = {"delimiter": separator, "skipinitialspace": spaced}
    if quoting == "bare":
        options = {"delimiter": separator, "quoting": csv.QUOTE_NONE}

    def plain(lines: Iterable[str]) -> Iterable[str]:
        return map(_without_backslashes, lines) if quoting == "backslash" else lines

    lines: list[str] = []  # those of the record being read
    reader = csv.reader(plain(_noting(stream, lines)), strict=True, **options)
    while True:
        lines.clear()
        first_line = reader.line_num + 1
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if "field limit" in str(error):
                raise _BadQuote(limits.CELL.refusal(f"Line {first_line:,} of {file}")) from error
            padded = re.search(rf'" +(?:{re.escape(separator)}|\s*$)', lines[-1])
            mendable = padded or (quoting == "loose" and len(lines) == 1)
            if not mendable or "expected after" not in str(error):
                raise _unclosed(file, first_line) from error
            # A quoted word opens the cell, or spaces follow it: the record ends where it should.
            row = _loosely([*plain(lines)], options, _unclosed(file, first_line))
        if len(lines) > 1 and _are_records(lines, separator, width):
            raise _unclosed(file, first_line)
        row = _unwrapped(row, separator, width)
        width = max(width, len(row))
        if any(map(row.__contains__, _MISSING)):
            masked = (re.sub(r'"(NA|NULL|\\N)"', '"text"', line) for line in plain(lines))
            bare = _unwrapped(next(csv.reader(masked, **options)), separator, width)
            for position, cell in enumerate(bare[: len(row)]):
                row[position] = MISSING_MARK * (cell in _MISSING) + row[position]
        yield row, lines


def _without_backslashes(line: str) -> str:
    return line.replace("\\\\", "\0").replace('\\"', '""').replace("\0", "\\")


def _unwrapped(row: list[str], separator: str, width: int) -> list[str]:
    """The cells of a row that a spreadsheet with another separator saved as one quoted cell."""
    if len(row) != 1 or separator not in row[0]:
        return row
    inner = list(csv.reader(io.StringIO(row[0], newline=""), delimiter=separator))
    return inner[0] if len(inner) == 1 and len(inner[0]) >= width else row


def _are_records(lines: list[str], separator: str, width: int) -> bool:
    """Whether what reads as one record is several, caught between two bare quotation marks."""
    if separator == "\t":
        return all(line.count("\t") == width - 1 for line in lines)
    numbered = rf"\d+{re.escape(separator)}[^\d\s]"
    return len(lines) > 2 and all(re.match(numbered, line) for line in lines)


def _loosely(lines: list[str], options: dict[str, Any], failure: Exception) -> list[str]:
    if "".join(lines).count('"') % 2 and len(lines) > 1:
        raise failure
    row, *rest = csv.reader([*lines, "\n"], **options)
    if not rest:
        raise failure
    return row


def _noting(stream: Iterable[str], lines: list[str]) -> Iterator[str]:
    for line in stream:
        lines.append(line)
        yield line


def _unclosed(file: str, line: int) -> _BadQuote:
    return _BadQuote(
        f'{file} has an unclosed quotation mark (") in the row that starts on line {line:,}, so '
        "the rows after it cannot be told apart. Close or delete that mark in a text editor. "
        "If the file is cut off there, download it again."
    )
