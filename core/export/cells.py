"""Reads and changes the cells of a typed table, those nested in records and lists included.

A column is a pandas column of any type. One from Parquet has its Arrow type, and one from JSON or
a workbook holds Python's own values. A nested field has a dotted name, as the reader gives it.
"""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from starlint.core.reviews import Column
from starlint.core.reviews.names import fold
from starlint.core.reviews.table import unique_names

ABSENT = ...
"""The cell of a JSON record that lacks the key, which is not the same as null."""
# Numbers that lose nothing as numbers. "007", "1.10" and long ids stay text.
_NUMBER = r"(?:-?(?:0|[1-9][0-9]{0,10})(?:\.(?:0|[0-9]{0,3}[1-9]))?)?"


def values_of(cells: pd.Series, absent: Any = None) -> list[Any]:
    """A column as Python's values, with None where one is missing and `absent` for `ABSENT`."""
    if isinstance(cells.dtype, pd.ArrowDtype):
        return pa.array(cells).to_pylist()
    values = cells.astype(object).where(cells.notna(), None).tolist()
    if cells.dtype != object:
        return values
    return [absent if value is ABSENT else _plain(value) for value in values]


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def with_values(cells: pd.Series, values: Mapping[int, Any]) -> pd.Series:
    """A copy of a column in its own type, with `values` at the positions that are their keys."""
    if not values:
        return cells
    rows, new = list(values), list(values.values())
    if cells.dtype.kind in "iu" and any(value and value % 1 for value in new):
        cells = cells.astype("Float64")
    if isinstance(cells.dtype, pd.ArrowDtype):
        array = _with_arrow_values(pa.chunked_array(pa.array(cells)), values)
        return pd.Series(pd.arrays.ArrowExtensionArray(array), cells.index)
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return pd.Series(_with_categories(cells.array, values), cells.index)
    if cells.dtype.kind in "iu" and None in new:
        cells = cells.convert_dtypes()
    array = cells.array.copy()
    array[rows] = pd.Series(new, dtype=cells.dtype).array
    return pd.Series(array, cells.index, cells.dtype)


def _with_arrow_values(old: pa.ChunkedArray, values: Mapping[int, Any]) -> pa.Array:
    if pa.types.is_dictionary(old.type):
        return pa.array(_with_categories(old.to_pandas().array, values)).cast(old.type)
    if "dictionary<" in str(old.type):  # A nested one would keep the old values among its choices.
        return pa.array([values.get(*pair) for pair in enumerate(old.to_pylist())], old.type)
    order = np.arange(len(old))
    order[list(values)] = len(old) + np.arange(len(values))
    return pa.chunked_array([*old.chunks, pa.array(list(values.values()), old.type)]).take(order)


def _with_categories(old: pd.Categorical, values: Mapping[int, Any]) -> pd.Categorical:
    """A category whose last cell is replaced is removed, as it may be personal data."""
    rows, news = list(values), dict.fromkeys(values.values())
    new = old.add_categories([v for v in news if v is not None and v not in old.categories]).copy()
    new[rows] = list(values.values())
    gone = {*old[rows].dropna()} - {*new.dropna().unique()}
    return new.set_categories([each for each in new.categories if each not in gone])


def retyped(text: str, old: Any) -> Any:
    """The value of the type of the `old` one that the reader would give as this text."""
    if isinstance(old, bool):
        return text == "True"
    if isinstance(old, int | float | Decimal):
        return float(text) if isinstance(old, int) and float(text) % 1 else type(old)(Decimal(text))
    if isinstance(old, list | dict):
        return json.loads(text) if text.startswith(("[", "{")) else [text]
    return text.encode() if isinstance(old, bytes) else text


def with_numbers(cells: pd.Series) -> pd.Series:
    """A column that was read as text, as numbers if none of its cells loses anything by that."""
    if not isinstance(cells.dtype, pd.StringDtype):
        return cells
    texts = cells.fillna("")
    if (texts != "").any() and texts.str.fullmatch(_NUMBER).all():
        return pd.to_numeric(texts.mask(texts == ""), dtype_backend="numpy_nullable")
    return cells


def in_pandas_types(cells: pd.Series) -> pd.Series:
    """A column in the type that pandas would read it as, but whole numbers stay whole."""
    if isinstance(cells.dtype, pd.ArrowDtype):
        cells = pa.array(cells).to_pandas(integer_object_nulls=True).set_axis(cells.index)
    elif cells.dtype == object:
        cells = pd.Series(values_of(cells), cells.index, object)
    if cells.dtype != object:
        return cells
    whole = cells.hasnans and pd.api.types.infer_dtype(cells) in ("integer", "boolean")
    with suppress(UnicodeEncodeError, OverflowError):  # half an emoji, or a number past 64 bits
        return pd.Series(pd.array(cells.tolist()), cells.index) if whole else cells.infer_objects()
    return cells


def without_views(kind: pa.DataType) -> pa.DataType:
    """An Arrow type with plain texts and bytes in place of views, of which it can't pick rows."""
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(without_views(field.type)) for field in kind])
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        make = pa.list_ if pa.types.is_list(kind) else pa.large_list
        return make(kind.value_field.with_type(without_views(kind.value_type)))
    if pa.types.is_string_view(kind):
        return pa.large_string()
    return pa.large_binary() if pa.types.is_binary_view(kind) else kind


def column_names(table: pd.DataFrame) -> list[str]:
    """The names by which the reader knows the table's columns."""
    return [str(name) for name in unique_names(map(str, table.columns))]


def is_within(field: str, columns: Collection[Column | None]) -> bool:
    """Whether a field is one of these columns, or is nested in one."""
    named = (fold(str(column)) for column in columns if column is not None)
    return any(f"{fold(field)}.".startswith(f"{name}.") for name in named)


def position_of(table: pd.DataFrame, field: Column) -> int | None:
    """The position of the column that is this field or, failing that, that it is nested in."""
    names = column_names(table)
    holding = [at for at, name in enumerate(names) if is_within(str(field), [name])]
    return max(holding, key=lambda at: len(names[at]), default=None)


def field_values(table: pd.DataFrame, field: Column) -> pd.Series:
    """A field of every row, which is None where a row lacks it."""
    at = position_of(table, field)
    if at is None:
        return pd.Series(None, table.index, object)
    name, wanted = column_names(table)[at], fold(str(field))
    if fold(name) == wanted:
        return table.iloc[:, at]
    found = (
        next((value for key, value in fields(cell, name) if fold(key) == wanted), None)
        for cell in values_of(table.iloc[:, at])
    )
    return pd.Series(list(found), table.index, object)


def with_field(table: pd.DataFrame, field: Column, values: Mapping[int, Any]) -> pd.DataFrame:
    """A copy of the table with new `values` for a field, at the positions that are their keys."""
    at = position_of(table, field)
    assert at is not None
    name, cells = column_names(table)[at], table.iloc[:, at]

    def changed(cell: Any, key: str, new: Any) -> Any:
        if fold(key) == fold(str(field)):
            return new
        if isinstance(cell, dict):
            return {inner: changed(value, f"{key}.{inner}", new) for inner, value in cell.items()}
        return cell

    olds = zip(values, values_of(cells.iloc[list(values)]), strict=True)
    table = table.copy(deep=False)
    table.isetitem(
        at, with_values(cells, {row: changed(old, name, values[row]) for row, old in olds})
    )
    return table


def fields(cell: Any, name: str) -> Iterator[tuple[str, Any]]:
    """A cell under its name or, if it is a record, its fields under dotted names."""
    if isinstance(cell, dict) and cell:
        for key, value in cell.items():
            yield from fields(value, f"{name}.{key}")
    else:
        yield name, cell


def mapped(cell: Any, name: str, change: Callable[[str, Any], Any]) -> Any:
    """A cell with `change(dotted name, value)` for each single value in it, at any depth."""
    cell = _plain(cell)
    if isinstance(cell, dict):
        return {key: mapped(value, f"{name}.{key}", change) for key, value in cell.items()}
    if isinstance(cell, list | tuple):
        return type(cell)([mapped(item, name, change) for item in cell])
    return change(name, cell)


def flattened(table: pd.DataFrame) -> pd.DataFrame:
    """The table with a column for each field of its records, for formats that can't nest."""
    columns: list[pd.Series] = []
    for name, cells in table.items():
        values = values_of(cells) if cells.dtype.kind == "O" else []
        if not any(isinstance(value, dict) for value in values):
            columns.append(cells.rename(name))
            continue
        rows = [{} if value is None else dict(fields(value, str(name))) for value in values]
        for key in dict.fromkeys(key for row in rows for key in row):
            columns.append(pd.Series([row.get(key) for row in rows], table.index, object, key))
    return pd.concat(columns, axis=1)
