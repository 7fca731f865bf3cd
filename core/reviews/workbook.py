"""Excel and OpenDocument workbooks, with a table for each sheet.

python-calamine is the fastest reader, but holds every cell between a sheet's corners, so that one
stray cell can cost gigabytes. Sheets that may be mostly empty are read row by row instead.
"""

import io
import re
import struct
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, datetime, time
from functools import partial
from itertools import chain, repeat
from typing import IO, Any
from xml.etree.ElementTree import Element, ParseError, iterparse

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError

from . import limits
from .table import Table, as_text, from_rows
from .unpacking import BLOCK, Source, foreign

Sheet = tuple[str, Iterable[list[Any]]]
"""A sheet's name, and every row from its first: typed cells from column A, "" where empty."""

# python-calamine takes 32 bytes for a cell, empty or not. It may hold this many in any case,
_SMALL_AREA = 1_000_000
# and this many for each cell that is filled.
_AREA_PER_CELL = 5
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]+)\d+["'][^>]*(?<!/)>""")
_FILLED_ROW = re.compile(rb"""<(?:\w+:)?row\s[^>]*?\br=["'](\d+)["'][^>]*(?<!/)>""")
# The record of an .xlsb sheet that gives its first and last row, and its first and last column.
_CORNERS = re.compile(rb"(?s)\x94\x01\x10(.{16})")
_DAMAGE = (CalamineError, ParseError, LookupError, ValueError, zipfile.BadZipFile, zlib.error)
_OFFICE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "text")
)
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}
# What a cell costs in a table beyond its characters.
_CELL_BYTES = 8
# No spreadsheet program has more columns.
_WIDEST = 16_384


def suffixes(content: bytes) -> tuple[str, ...]:
    """The suffixes that a workbook with these bytes may have, the likeliest first."""
    if not content.startswith(b"PK"):
        return (".xls",)
    return (".ods",) if b"opendocument" in content[:200] else (".xlsx", ".xlsm", ".xlsb", ".ods")


def read(file: Source) -> list[Table]:
    """A table for each of the workbook's sheets."""
    try:
        return [
            replace(from_rows(_as_text(rows, file.name), file.name), part=name)
            for name, rows in _sheets(file)
        ]
    except PasswordError as error:
        raise foreign(file.name, "protected by a password") from error
    except _DAMAGE as error:
        if isinstance(error, CalamineError) and "limit" in str(error):
            raise limits.SHEET.refusal(file.name) from error
        raise foreign(file.name, "damaged, or a document other than a workbook") from error


def sheet_values(content: bytes) -> Iterator[tuple[str, dict[int, list[Any]]]]:
    """Each sheet's name, and its rows that are not blank by their numbers from 0.

    Cells keep their types, start at column A, and are "" where they are empty.
    """
    for name, rows in _sheets(Source("The workbook", content)):
        yield name, {n: row for n, row in enumerate(rows) if any(str(cell).strip() for cell in row)}


def _held_rows(sheet: CalamineSheet) -> Iterator[list[Any]]:
    return (_trimmed([""] * (sheet.start or (0, 0))[1] + row) for row in sheet.iter_rows())


def _sheets(file: Source) -> Iterator[Sheet]:
    if file.content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(file.content))
        if "content.xml" in archive.namelist():
            return _ods_sheets(archive, file.name)
        for entry in archive.infolist():
            if re.search(r"worksheets/[^/]*\.bin$", entry.filename):
                _check_corners(archive.open(entry).read(1000), entry.file_size, file.name)
            elif re.search(r"sheet.*\.xml$", entry.filename) and _is_sparse(archive.open(entry)):
                return _streamed_sheets(file.content)
    book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
    return ((name, _held_rows(book.get_sheet_by_name(name))) for name in book.sheet_names)


def _is_sparse(xml: IO[bytes]) -> bool:
    """Whether a sheet's cells lie far apart. The dimension that it declares is often false."""
    cells, height, letters, rest = 0, 0, {b"A"}, b""
    for block in iter(partial(xml.read, BLOCK), b""):
        tags, _, rest = (rest[-1000:] + block).rpartition(b">")
        found = _FILLED_CELL.findall(tags + b">")
        cells += len(found)
        letters.update(found)
        height = max([height, *map(int, _FILLED_ROW.findall(tags + b">"))])
    last = max(letters, key=lambda column: (len(column), column))
    width = sum(26**place * (letter - ord("A") + 1) for place, letter in enumerate(last[::-1]))
    return height * width > max(_SMALL_AREA, _AREA_PER_CELL * cells)


def _check_corners(start: bytes, size: int, file: str) -> None:
    """Refuses an .xlsb sheet that spans more cells than it has bytes: nothing can stream it."""
    if corners := _CORNERS.search(start):
        top, bottom, left, right = struct.unpack("<4I", corners[1])
        if (area := (bottom - top + 1) * (right - left + 1)) > size:
            limits.SPARSE_SHEET.check(area, file)


def _streamed_sheets(content: bytes) -> Iterator[Sheet]:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which it drops
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    for sheet in book.worksheets:
        sheet.reset_dimensions()
        yield sheet.title, (_trimmed([*map(_plain, row)]) for row in sheet.values)


def _plain(value: Any) -> Any:
    """A cell of openpyxl's as python-calamine gives it."""
    if isinstance(value, datetime) and value.time() == time():
        return value.date()
    return "" if value is None else value


def _trimmed(row: list[Any]) -> list[Any]:
    while row and row[-1] == "":
        row.pop()
    return row


def _as_text(rows: Iterable[list[Any]], file: str) -> Iterator[list[str]]:
    cells = 0
    for row in rows:
        cells += len(row)
        limits.SHEET.check(cells, file)
        yield [as_text(value) for value in row]


def _ods_sheets(archive: zipfile.ZipFile, file: str) -> Iterator[tuple[str, Iterator[list[Any]]]]:
    """Each sheet's name and rows. Limits are checked before a repeated row is written out.

    Args:
        archive: The opened workbook.
        file: Its name, for messages.
    """
    manifest = "META-INF/manifest.xml"
    if manifest in archive.namelist() and b"encryption-data" in archive.read(manifest):
        raise foreign(file, "protected by a password")
    if b"spreadsheet" not in archive.read("mimetype"):
        raise foreign(file, "a document other than a workbook")
    runs: list[tuple[list[Any], int]] = []
    size = 0
    for _, element in iterparse(archive.open("content.xml")):
        if element.tag == f"{_TABLE}table-row":
            row, count = _row(element, file), int(element.get(f"{_TABLE}number-rows-repeated", 1))
            size += count * (sum(len(str(cell)) for cell in row) + _CELL_BYTES * len(row))
            limits.UNPACKED_BYTES.check(size, file)
            runs.append((row, count))
            element.clear()
        elif element.tag == f"{_TABLE}table":
            while runs and not runs[-1][0]:
                runs.pop()
            limits.ROWS.check(sum(count for row, count in runs if row) - 100, file)  # and titles
            limits.LINES.check(sum(count for _, count in runs), file)
            yield element.get(f"{_TABLE}name", ""), chain(*(repeat(*run) for run in runs))
            runs = []


def _row(element: Element, file: str) -> list[Any]:
    row: list[Any] = []
    position = 0
    for cell in element:
        count = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        if (value := _value(cell, file)) != "":
            if position + count > _WIDEST:
                raise limits.COLUMNS.refusal(file)
            row += [""] * (position - len(row)) + [value] * count
        position += count
    return row


def _value(cell: Element, file: str) -> Any:
    if number := cell.get(f"{_OFFICE}value"):
        return float(number)
    if day := cell.get(f"{_OFFICE}date-value"):
        return datetime.fromisoformat(day) if "T" in day else date.fromisoformat(day)
    if truth := cell.get(f"{_OFFICE}boolean-value"):
        return truth == "true"
    paragraphs = (_text(paragraph, file) for paragraph in cell.iterfind(f"{_TEXT}p"))
    return cell.get(f"{_OFFICE}string-value") or "\n".join(paragraphs)


def _text(element: Element, file: str) -> str:
    count = int(element.get(f"{_TEXT}c", 1))
    limits.CELL.check(count, file)
    text = _SPACES.get(element.tag, "") * count + (element.text or "")
    for child in element:
        text += _text(child, file) + (child.tail or "")
        limits.CELL.check(len(text), file)
    return text
