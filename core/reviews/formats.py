"""Tells a file's format from its first bytes, whatever its name says, and reads its tables."""

import io
import re
import warnings
from collections.abc import Iterator
from typing import Any

import charset_normalizer
import pyarrow as pa

from starlint.core.errors import StarlintError

from . import limits
from .delimited import read_delimited
from .nested import read_json
from .table import Table, as_text, from_frame, from_rows
from .unpacking import File, damaged

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_FOREIGN = {
    rb"%PDF": "a PDF",
    rb"\xd0\xcf\x11\xe0": "an old (.xls) or password-protected Office file",
    rb"\x89PNG|\xff\xd8\xff|GIF8": "a picture",
    rb"Rar!|7z\xbc\xaf|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|\x1f\x8b|(?s:.{257})ustar": (
        "an archive other than a plain zip or gzip"
    ),
    rb"SQLite format": "a database",
    rb"(?!\xff\xfe|\xfe\xff|PK|PAR1)(?:[^\0]{0,8}\0){4}": "binary or oddly encoded",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table|head|body)": "a web page or XML",
}


def read_tables(file: File) -> list[Table]:
    """A file's tables: one, or one for each sheet or list of records."""
    start = file.read(1 << 16)
    for signature, kind in _FOREIGN.items():
        if re.match(signature, start):
            raise _foreign(file.name, kind)
    if start.startswith(b"PAR1"):
        return [_read_parquet(file)]
    if start.startswith(b"PK\x03\x04"):
        return _read_workbook(file)
    return _read_text(file, start)


def _foreign(name: str, kind: str) -> StarlintError:
    return StarlintError(
        f"{name} is {kind}, which starlint cannot read. "
        "Export or save the reviews as CSV, Excel (.xlsx), JSON or Parquet."
    )


def _read_text(file: File, start: bytes) -> list[Table]:
    opening = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if not opening and len(start) < 1 << 16:
        raise StarlintError(f"{file.name} is empty. Export or download the reviews again.")
    is_json = bool(re.match(rb'\{\s*["}]|\[\s*[\[{\]]|[\[{]\s*$', opening))
    is_json |= bool(re.match(rb"(?:(?://|```|#).*\s+)+[\[{]\s*[\"{]", opening))  # and invalid
    by_line = bool(re.match(rb"\{[^\r\n]*\}[ \t,]*[\r\n]\s*\{", opening))
    if is_json and not by_line:
        _measure_document(file)
    else:
        _measure_lines(file, quotes=not by_line)
    encoding = _encoding(file)
    try:
        with file.open() as raw, io.TextIOWrapper(raw, encoding, newline="") as stream:
            if is_json:
                return read_json(stream, file.name, by_line)
            table = read_delimited(stream, file.name)
    except UnicodeError as error:
        raise _not_text(file.name) from error
    if encoding == "cp1252":
        table.notes.append(
            f'{file.name} was read as Windows-1252. If accents look wrong, save it as "CSV UTF-8".'
        )
    return [table]


def _encoding(file: File) -> str:
    # The library's own ranking now and then puts Windows-1252 above valid UTF-8 ("5â‚¬" for "5€"),
    # and its default threshold takes short files that are rich in accents for noise.
    matches = charset_normalizer.from_bytes(
        file.read(), cp_isolation=_ENCODINGS, threshold=10.0, preemptive_behaviour=False
    )
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None:
        raise _not_text(file.name)
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


def _not_text(name: str) -> StarlintError:
    return StarlintError(
        f"{name} is not text in UTF-8, UTF-16 or Windows-1252, or it is cut off. "
        'Download it again, or save it from your spreadsheet as "CSV UTF-8".'
    )


def _measure_document(file: File) -> None:
    """Refuses too large a JSON document, or too many records in its lists, before parsing it."""
    limits.JSON_BYTES.check(sum(map(len, file.blocks())), file.name)
    records = 0
    for block in file.blocks():
        records += block.translate(None, b" \t\r\n\0").count(b"},{")
        limits.ROWS.check(records, file.name)


def _measure_lines(file: File, quotes: bool) -> None:
    """Refuses too many rows, or an endless one, before the file is held in memory."""
    rows, quoted, unbroken = 0, 0, 0
    for block in file.blocks():
        parts = block.split(b'"') if quotes else [block]
        rows += b"".join(parts[quoted::2]).count(b"\n")
        quoted = (quoted + len(parts) - 1) % 2
        limits.ROWS.check(rows - 100, file.name)  # the exact count, without titles, comes later
        unbroken = 0 if b"\n" in block or b"\r" in block else unbroken + len(block)
        if unbroken > 8 * limits.CELL.most:
            crowded = max(map(block.count, b",;\t|")) > len(block) / 20
            raise (limits.COLUMNS if crowded else limits.CELL).refusal(file.name)


def _read_parquet(file: File) -> Table:
    import pyarrow.parquet as pq

    try:
        with file.open() as stream:
            parquet = pq.ParquetFile(stream)
            limits.ROWS.check(parquet.metadata.num_rows, file.name)
            limits.COLUMNS.check(parquet.metadata.num_columns, file.name)
            groups = map(parquet.metadata.row_group, range(parquet.metadata.num_row_groups))
            limits.UNPACKED_BYTES.check(sum(g.total_byte_size for g in groups), file.name)
            batches, size = [], 0
            for batch in parquet.iter_batches(batch_size=256):  # repeated values unpack unannounced
                size += batch.nbytes
                limits.UNPACKED_BYTES.check(size, file.name)
                batches.append(batch)
    except (pa.ArrowException, OSError) as error:
        raise damaged(file.name) from error
    table = pa.Table.from_batches(batches, parquet.schema_arrow)
    while any(pa.types.is_struct(column.type) for column in table.schema):
        table = table.flatten()
    table = table.select(
        [i for i, n in enumerate(table.column_names) if not n.startswith("__index")]
    )
    return from_frame(table.to_pandas(ignore_metadata=True, integer_object_nulls=True), file.name)


def _read_workbook(file: File) -> list[Table]:
    import openpyxl

    tables = []
    with file.open() as stream, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and other things that are not cells
        try:
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            for sheet in book.worksheets:
                tables.append(from_rows(_sheet_rows(sheet), file.name))
                tables[-1].part = sheet.title
        except (KeyError, OSError) as error:
            raise _foreign(
                file.name, "a document or archive other than an Excel workbook"
            ) from error
        except (SyntaxError, ValueError, TypeError, IndexError) as error:
            raise damaged(file.name) from error
    return tables


def _sheet_rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # exporters often declare them wrongly
    for values in sheet.iter_rows(values_only=True):
        row = ["" if value is None else as_text(value) for value in values]
        while row and not row[-1]:
            row.pop()
        yield row
