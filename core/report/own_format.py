"""The audited files themselves, with corrected ratings written into them."""

import gzip
import io
import zipfile
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from starlint.core.errors import StarlintError
from starlint.core.reviews import Choices, Reading, Source
from starlint.core.reviews.formats import read_tables
from starlint.core.reviews.gathering import gather_files
from starlint.core.reviews.names import fold
from starlint.core.reviews.table import Table
from starlint.core.reviews.unpacking import GZIP, is_archive, unpack

from .sheet_edits import edit_sheet, rezipped
from .text_edits import edit_text, guard_formulas


class CannotEdit(StarlintError):
    """The corrections can't be written into the file itself."""

    def __init__(self, file: str) -> None:
        super().__init__(
            f"The corrections can't be written into {file}, as when its ratings are formulas."
        )


def corrected_sources(
    sources: Sequence[Source],
    reading: Reading,
    ratings: pd.Series,
    corrections: pd.Series,
    exact: bool,
) -> tuple[list[Source], list[Source]]:
    """The files as they were given, and those of them or in them that hold the reviews.

    `ratings` are all the rating cells as they were audited, and `corrections` the new ones.
    Unless `exact`, CSV files get the guard against formulas.
    """
    choices = Choices(reading.text_columns, reading.rating_column, encoding=reading.encoding)
    gathered = gather_files(sources, choices)
    same = gathered.table.original[reading.rating_column].tolist() == ratings.tolist()
    if not (same and all(table.format for table in gathered.parts)):
        raise CannotEdit(sources[0].name)
    files = {file.name: file.content for source in gathered.sources for file in unpack(source)}
    edited, start = {}, 0
    for name, tables in groupby(gathered.parts, lambda table: table.file):
        content = files[name]
        for table in tables:
            own = corrections.loc[start : start + len(table.cells) - 1]
            if len(own):
                cells = dict(zip(own.index - start, own, strict=True))
                content = _edited(content, table, reading, cells)
            if table.format == "csv" and not exact:
                content = guard_formulas(content, table)
            start += len(table.cells)
        edited[name] = content
    packed = [_repacked(source, edited) for source in gathered.sources]
    return packed, [Source(name.removesuffix(".gz"), content) for name, content in edited.items()]


def zipped(sources: Sequence[Source]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for source in sources:
            archive.writestr(Path(source.name).name, source.content)
    return out.getvalue()


def _edited(content: bytes, table: Table, reading: Reading, cells: Mapping[int, str]) -> bytes:
    """The new file is read again, and must differ from the old in just these cells."""
    names = [fold(str(name)) for name in table.cells]
    column = names.index(fold(str(reading.rating_column)))
    edit = {"workbook": edit_sheet, "parquet": _edit_parquet}.get(table.format, edit_text)
    wanted = table.original.copy()
    wanted.iloc[list(cells), column] = list(cells.values())
    try:
        content = edit(content, table, column, cells)
        tables = read_tables(Source(table.file, content), table.encoding)
        found = next(each.original for each in tables if each.part == table.part)
    except (LookupError, ValueError, StopIteration, StarlintError, zipfile.BadZipFile) as error:
        raise CannotEdit(table.file) from error
    if not found.equals(wanted):
        raise CannotEdit(table.file)
    return content


def _edit_parquet(content: bytes, table: Table, column: int, cells: Mapping[int, str]) -> bytes:
    import pyarrow.parquet as pq

    def changed(values: pa.Array, position: int) -> pa.Array:
        """`position` counts the fields that are not structures, as the table's columns do."""
        if not pa.types.is_struct(values.type):
            plain: list[Any] = values.to_pylist()
            kind = getattr(values.type, "value_type", values.type)
            for row, cell in cells.items():
                plain[row] = pa.scalar(cell).cast(kind).as_py()
            return pa.array(plain, values.type)
        fields = values.flatten()
        for i, field in enumerate(fields):
            if 0 <= position < _leaves(field.type):
                fields[i] = changed(field, position)
            position -= _leaves(field.type)
        return pa.StructArray.from_arrays(fields, fields=list(values.type), mask=values.is_null())

    old = pq.read_table(pa.BufferReader(content))
    rows = changed(old.to_struct_array().combine_chunks(), table.positions[column])
    out = io.BytesIO()
    pq.write_table(pa.Table.from_arrays(rows.flatten(), schema=old.schema), out)
    return out.getvalue()


def _leaves(kind: pa.DataType) -> int:
    return sum(_leaves(field.type) for field in kind) if pa.types.is_struct(kind) else 1


def _repacked(source: Source, edited: Mapping[str, bytes]) -> Source:
    """Puts edited files back into the gzip or zip that they came in."""

    def like(old: bytes, new: bytes) -> bytes:
        if not old.startswith(GZIP):
            return new
        return old if gzip.decompress(old) == new else gzip.compress(new, 6, mtime=0)

    if source.name in edited:
        return Source(source.name, like(source.content, edited[source.name]))
    if not is_archive(source.content):
        return source
    with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
        members = {
            name: like(archive.read(name), edited[f"{source.name}/{name}"])
            for name in archive.namelist()
            if f"{source.name}/{name}" in edited
        }
    return Source(source.name, rezipped(source.content, members))
