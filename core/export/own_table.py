"""The user's table as their files hold it: a row for each record, and each cell in its own type."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa

from starlint.core.reviews import Column, ParseReport, Source
from starlint.core.reviews.gathering import Gathered
from starlint.core.reviews.names import fold
from starlint.core.reviews.table import Table, as_text
from starlint.core.reviews.unpacking import unpack
from starlint.core.reviews.workbook import sheet_values

from .cells import ABSENT, column_names, field_values, position_of, values_of, without_views

_NEXT_VALUE = re.compile(r"[^\s,]")
_CHECKED_ROWS = 100
# A workbook stores every number as a float, which holds whole numbers exactly up to this.
_LARGEST_WHOLE = 2**53


@dataclass(frozen=True)
class OwnTable:
    """Cells from a file without types, such as a CSV file, are in columns of pandas' `str`."""

    frame: pd.DataFrame
    schema: pa.Schema | None = None
    """That of the Parquet file that it came from."""


def read_own_table(gathered: Gathered, reading: ParseReport) -> OwnTable:
    """The typed table of the files that were `gathered`, with the rows of `gathered.table`."""
    files = {file.name: file for source in gathered.sources for file in unpack(source)}
    parts = [_typed(files[part.file], part, reading.rating_column) for part in gathered.parts]
    if len(parts) == 1:
        return parts[0]
    frames = [part.frame.set_axis(column_names(part.frame), axis=1) for part in parts]
    spelling = {fold(name): name for frame in reversed(frames) for name in frame}
    frames = [frame.rename(columns=lambda name: spelling[fold(name)]) for frame in frames]
    stacked = pd.concat(frames, ignore_index=True)
    return OwnTable(_with_inherited(stacked, gathered.table), parts[0].schema)


def read_parquet(content: bytes) -> OwnTable:
    """A Parquet file's table, with every column in its Arrow type."""
    import pyarrow.parquet as pq

    arrow = pq.read_table(pa.BufferReader(content))
    plain = arrow.cast(pa.schema(without_views(pa.struct(arrow.schema))))
    return OwnTable(plain.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True), arrow.schema)


def _typed(file: Source, table: Table, rating: Column) -> OwnTable:
    if table.format == "parquet":
        return read_parquet(file.content)
    if table.format == "workbook":
        return OwnTable(_from_sheet(file.content, table))
    if table.nested:
        for records in _json_layouts(file.content, table):
            if len(records) == len(table.cells):
                frame = _with_inherited(_from_records(records), table)
                if _has_ratings(frame, table, rating):
                    return OwnTable(frame)
    return OwnTable(table.original.rename(columns=str))


def _from_sheet(content: bytes, table: Table) -> pd.DataFrame:
    def value(row: list[Any], position: int) -> Any:
        cell = row[position] if position < len(row) else ""
        whole = isinstance(cell, float) and cell.is_integer() and abs(cell) <= _LARGEST_WHOLE
        return int(cell) if whole else None if cell == "" else cell

    sheet = next(rows for name, rows in sheet_values(content) if name == table.part)
    rows = list(sheet.values())[-len(table.cells) :]  # titles and headers come first
    places = zip(table.cells, table.positions, strict=True)
    columns = {str(name): [value(row, position) for row in rows] for name, position in places}
    return pd.DataFrame({name: pd.Series(cells, dtype=object) for name, cells in columns.items()})


def _from_records(records: Sequence[dict[str, Any]]) -> pd.DataFrame:
    keys = dict.fromkeys(key for record in records for key in record)
    return pd.DataFrame(
        {key: pd.Series([each.get(key, ABSENT) for each in records], dtype=object) for key in keys}
    )


def _with_inherited(frame: pd.DataFrame, table: Table) -> pd.DataFrame:
    """Adds the columns that the reader took from around the records, such as a product's name."""
    names = [c for c in table.cells if c in table.inherited and position_of(frame, c) is None]
    return pd.concat([table.original[names], frame], axis=1) if names else frame


def _has_ratings(frame: pd.DataFrame, table: Table, rating: Column) -> bool:
    """Whether the first rows have the ratings that the reader found in them."""
    found = values_of(field_values(frame.head(_CHECKED_ROWS), rating))
    read = values_of(field_values(table.original.head(_CHECKED_ROWS), rating))
    pairs = zip(found, read, strict=True)
    return all(isinstance(value, list) or as_text(value) == text for value, text in pairs)


def _json_layouts(content: bytes, table: Table) -> Iterator[list[dict[str, Any]]]:
    """The records of a JSON file, under each way in which it may have laid them out."""
    text = io.TextIOWrapper(io.BytesIO(content), table.encoding, "replace").read()
    text, decoder, documents, end = text.lstrip("\ufeff"), json.JSONDecoder(strict=False), [], 0
    while found := _NEXT_VALUE.search(text, end):
        document, end = decoder.raw_decode(text, found.start())
        documents.append(document)
    records = list(_records_at(documents, table.part))
    yield records
    yield [each for record in records for each in _filed(record)]
    yield list(_records_at([each for doc in documents for each in _filed(doc)], table.part))
    whole, names = documents[0], [str(name) for name in table.cells]
    rows = whole.get("data") if isinstance(whole, dict) and "columns" in whole else whole
    if isinstance(rows, dict):  # by column
        columns = [c.values() if isinstance(c, dict) else c for c in rows.values()]
        if all(hasattr(column, "__len__") for column in columns):
            rows = [list(row) for row in zip(*columns, strict=False)]
    if isinstance(rows, list) and all(isinstance(row, list) for row in rows):
        places = list(zip(names, table.positions, strict=False))
        rows = rows[-len(table.cells) :]
        yield [{name: row[at] for name, at in places if at < len(row)} for row in rows]


def _records_at(value: Any, path: str) -> Iterator[dict[str, Any]]:
    """The records that a dotted path of keys leads to, through any lists on the way."""
    if isinstance(value, list):
        for item in value:
            yield from _records_at(item, path)
    elif isinstance(value, dict) and not path:
        yield value
    elif isinstance(value, dict):
        for key, inner in value.items():
            if f"{path}.".startswith(f"{key}."):
                yield from _records_at(inner, path[len(key) + 1 :])


def _filed(value: Any) -> list[dict[str, Any]]:
    """Records that are filed under their ids, or lists of them under their products' names."""
    items = value.items() if isinstance(value, dict) else ()
    return [{"key": k} | (v if isinstance(v, dict) else {"reviews": v}) for k, v in items]
