"""The audited files themselves, with corrected ratings written into them."""

import gzip
import io
import zipfile
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.reviews import Column, Source
from starlint.core.reviews.formats import read_tables
from starlint.core.reviews.gathering import Gathered
from starlint.core.reviews.names import fold
from starlint.core.reviews.table import Table
from starlint.core.reviews.unpacking import GZIP, is_archive, unpack

from .cells import field_values, retyped, values_of, with_field
from .formats import table_file
from .own_table import read_parquet
from .sheet_edits import edit_sheet, rezipped
from .text_edits import edit_text, guard_formulas


class CannotEdit(StarlintError):
    """The corrections can't be written into the file itself."""

    def __init__(self, file: str) -> None:
        super().__init__(
            f"The corrections can't be written into {file}, as when its ratings are formulas."
        )


class Corrected(NamedTuple):
    """The audited files with their corrections."""

    given: list[Source]
    """The files as they were given, archives included."""
    inner: list[Source]
    """Those of them, or in them, that hold the reviews."""
    escaped: int
    """How many cells got an apostrophe."""


def corrected_sources(
    gathered: Gathered, rating_column: Column, corrections: pd.Series, exact: bool
) -> Corrected:
    """Writes `corrections`, the new rating cells by review, into the files that were `gathered`.

    Unless `exact`, CSV files get the guard against formulas.
    """
    if not all(table.format for table in gathered.parts):
        raise CannotEdit(gathered.sources[0].name)
    files = {file.name: file.content for source in gathered.sources for file in unpack(source)}
    edited, start, escaped = {}, 0, 0
    for name, tables in groupby(gathered.parts, lambda table: table.file):
        content = files[name]
        for table in tables:
            own = corrections.loc[start : start + len(table.cells) - 1]
            if len(own):
                cells = dict(zip(own.index - start, own, strict=True))
                content = _edited(content, table, rating_column, cells)
            if table.format == "csv" and not exact:
                content, count = guard_formulas(content, table)
                escaped += count
            start += len(table.cells)
        edited[name] = content
    packed = [_repacked(source, edited) for source in gathered.sources]
    inner = [Source(name.removesuffix(".gz"), content) for name, content in edited.items()]
    return Corrected(packed, inner, escaped)


def zipped(sources: Sequence[Source]) -> bytes:
    """A zip of these files."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for source in sources:
            archive.writestr(Path(source.name).name, source.content)
    return out.getvalue()


def _edited(content: bytes, table: Table, rating_column: Column, cells: Mapping[int, str]) -> bytes:
    """The new file is read again, and must differ from the old in just these cells."""
    names = [fold(str(name)) for name in table.cells]
    column = names.index(fold(str(rating_column)))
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
    own, field = read_parquet(content), table.cells.columns[column]
    olds = values_of(field_values(own.frame.iloc[list(cells)], field))
    values = dict(zip(cells, map(retyped, cells.values(), olds), strict=True))
    return table_file(with_field(own.frame, field, values), ".parquet", schema=own.schema)[0]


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
