"""JSON and JSON Lines: every list of records in them becomes a table."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

import pyarrow as pa

from starlint.core.errors import StarlintError

from . import limits
from .table import Table, as_text, frame_of, from_rows, strings, unique_names

_BATCH_ROWS = 5_000
# A list of up to this many records, such as answers or photos, is also a cell of its owner's.
_CELL_RECORDS = 50
_NEXT_VALUE = re.compile(r"[^\s,]")
_DECODER = json.JSONDecoder(strict=False)


class _Records:
    """The records found at one place in a document, packed into columns as they come."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.count = 0
        self.waiting: list[dict[str, str]] = []
        self.columns: dict[str, list[pa.Array]] = {}
        self.inherited: set[str] = set()

    def add(self, fields: dict[str, str], context: dict[str, str]) -> None:
        self.inherited.update(context.keys() - fields.keys())
        self.waiting.append(context | fields)
        if len(self.waiting) == _BATCH_ROWS:
            self.pack()

    def pack(self) -> None:
        for key in dict.fromkeys(key for record in self.waiting for key in record):
            if key not in self.columns:
                limits.COLUMNS.check(len(self.columns) + 1, self.file)
                self.columns[key] = [strings([""] * self.count)]
        for key, batches in self.columns.items():
            batches.append(strings([record.get(key, "") for record in self.waiting]))
        self.count += len(self.waiting)
        limits.ROWS.check(self.count, self.file)
        self.waiting = []

    def table(self, part: str) -> Table:
        self.pack()
        names = unique_names(self.columns)
        cells = frame_of(names, map(pa.chunked_array, self.columns.values()), self.file)
        inherited = {n for n, key in zip(names, self.columns, strict=True) if key in self.inherited}
        return Table(self.file, cells, part, inherited=inherited)


def read_json(stream: IO[str], file: str, by_line: bool) -> list[Table]:
    places: dict[str, _Records] = {}

    def visit(record: dict[str, Any], place: str, context: dict[str, str], depth: int) -> None:
        fields: dict[str, str] = {}
        lists: list[tuple[str, list[Any], int]] = []
        _flatten(record, "", fields, lists, depth, file)
        if place not in places:
            limits.COLUMNS.check(len(places), file)
            places[place] = _Records(file)
        places[place].add(fields, context)
        for key, items, level in lists:
            limits.ROWS.check(len(items), file)
            owner = place.rpartition(".")[2] or "parent"
            passed_on = context | {
                f"{owner}.{name}": value
                for name, value in fields.items()
                if len(value) <= 200
                and not value.startswith("[")  # a product's name, not its blurb
            }
            for item in items:
                if isinstance(item, dict):
                    visit(item, f"{place}.{key}".lstrip("."), passed_on, level + 1)

    try:
        for document, whole in _documents(stream, file, by_line):
            if whole and (rows := _as_rows(document)):
                return [from_rows(([as_text(cell) for cell in row] for row in rows), file)]
            for record in _top_records((whole and _as_list(document)) or document, file):
                visit(record, "", {}, 1)
    except RecursionError as error:
        raise limits.JSON_DEPTH.refusal(file) from error
    return [records.table(place) for place, records in places.items()]


def _documents(stream: IO[str], file: str, by_line: bool) -> Iterator[tuple[Any, bool]]:
    """Each value, and whether it is the whole file. A list of records comes record by record."""
    for line, text in enumerate(stream if by_line else [stream.read()], 1):
        opening = None if by_line else re.match(r"\s*\[(?=\s*\{)", text)
        position, unclosed = (opening.end(), True) if opening else (0, False)
        try:
            while found := _NEXT_VALUE.search(text, position):
                if found[0] == "]" and unclosed:
                    position, unclosed = found.end(), False
                    continue
                document, position = _DECODER.raw_decode(text, found.start())
                yield document, not (by_line or opening)
        except ValueError as error:
            raise _broken(file, line if by_line else getattr(error, "lineno", 1)) from error
        if unclosed:
            raise _broken(file, text.count("\n") + 1)


def _broken(file: str, line: int) -> StarlintError:
    return StarlintError(
        f"{file} is cut off or is not valid JSON at line {line:,}. Download or export it again."
    )


def _top_records(document: Any, file: str, depth: int = 1) -> Iterator[dict[str, Any]]:
    limits.JSON_DEPTH.check(depth, file)
    if isinstance(document, list):
        limits.ROWS.check(len(document), file)
        for item in document:
            yield from _top_records(item, file, depth + 1)
    elif isinstance(document, dict):
        yield document


def _flatten(
    record: dict[str, Any],
    prefix: str,
    fields: dict[str, str],
    lists: list[tuple[str, list[Any], int]],
    depth: int,
    file: str,
) -> None:
    limits.JSON_DEPTH.check(depth, file)
    for key, value in record.items():
        name = prefix + key
        if isinstance(value, str):
            fields[name] = value
        elif isinstance(value, dict) and not (keyed := _as_list(value)):
            _flatten(value, f"{name}.", fields, lists, depth + 1, file)
        elif isinstance(value, dict):
            lists.append((name, keyed, depth + 1))
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            lists.append((name, value, depth + 1))
            if len(value) <= _CELL_RECORDS and len(text := as_text(value)) <= limits.CELL.most:
                fields[name] = text
        elif isinstance(value, list) and value and all(isinstance(item, str) for item in value):
            fields[name] = "; ".join(value)
        else:
            if isinstance(value, list):
                _check_depth(value, depth + 1, file)
            fields[name] = "" if value is None else as_text(value)


def _check_depth(value: list[Any] | dict[str, Any], depth: int, file: str) -> None:
    limits.JSON_DEPTH.check(depth, file)
    for item in value.values() if isinstance(value, dict) else value:
        if isinstance(item, list | dict):
            _check_depth(item, depth + 1, file)


def _as_list(value: Any) -> list[dict[str, Any]]:
    """Records that are filed under their ids, or lists of them under their products' names."""
    if not isinstance(value, dict) or len(value) < 2:
        return []
    items = list(value.values())
    if all(isinstance(item, list) and item and isinstance(item[0], dict) for item in items):
        if all(len(item[0].keys() & items[0][0].keys()) >= 2 for item in items):
            return [{"key": key, "reviews": item} for key, item in value.items()]
    elif all(isinstance(item, dict) for item in items):
        ids = all(any(map(str.isdigit, key)) for key in islice(value, 20)) or len(value) > 20
        if ids and all(len(item.keys() & items[0].keys()) >= 2 for item in items):
            return [{"key": key} | item for key, item in value.items()]
    return []


def _as_rows(document: Any) -> list[Any]:
    """The layouts in which spreadsheets and pandas write a table: by row, or by column."""
    if isinstance(document, list):
        first = document[0] if document else None
        flat = isinstance(first, list) and not any(isinstance(cell, dict | list) for cell in first)
        return document if flat and all(isinstance(row, list) for row in document) else []
    if not isinstance(document, dict) or len(document) < 2:
        return []
    if isinstance(document.get("columns"), list) and _as_rows(document.get("data")):
        return [document["columns"], *document["data"]]
    columns = list(document.values())
    if all(
        isinstance(c, dict) and c.keys() == columns[0].keys() and all(map(str.isdigit, c))
        for c in columns
    ):
        columns = [[column[key] for key in columns[0]] for column in columns]
    if all(
        isinstance(c, list) and c and len(c) == len(columns[0]) and not isinstance(c[0], dict)
        for c in columns
    ):
        return [list(document), *zip(*columns, strict=True)]
    return []
