"""Tells a file's format from its first bytes, whatever its name says, and reads its tables."""

import codecs
import io
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import chardet

from starlint.core.errors import StarlintError

from . import limits, workbook
from .delimited import read_delimited
from .nested import read_json
from .table import FileFormat, Table
from .unpacking import BLOCK, Source, foreign, packing_suffix

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp874": "Thai (Windows-874)",
    "gb18030": "Simplified Chinese (GBK)",
    "big5hkscs": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows-949)",
}
# Other names that chardet may give. Latin-1 is Windows-1252 with a byte that it leaves undefined.
_ALIASES = {"iso8859-1": "cp1252", "utf-8-sig": "utf-8"}
# chardet scores about this many bytes. A damaged byte after them cannot mislead it.
_SAMPLE_BYTES = 16_000
# A format's first bytes, and its kind, which names the module whose `read` gives its tables.
_BINARY = {
    b"PAR1": "parquet",
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
}
_TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".ndjson")
# The suffixes that a file of each kind may have, the usual one first. Any other is text.
_SUFFIXES = {
    "json": (".json", *_TEXT_SUFFIXES),
    "jsonl": (".json", *_TEXT_SUFFIXES),
    "parquet": (".parquet",),
}
_FOREIGN = {
    rb"%PDF": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8": "a picture",
    rb"Rar!|7z\xbc\xaf|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|\x1f\x8b|(?s:.{257})ustar": (
        "an archive other than a plain zip or gzip"
    ),
    rb"SQLite format": "a database",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table|head|body)": "a web page or XML",
}
_TEXT = ("csv", "json", "jsonl")
_NO_TEXT = "binary or oddly encoded (--encoding NAME)"


def find_format(file: Source, encoding: str | None = None) -> FileFormat:
    """How a file was saved. An audit asks once, and records the answer in its reading.

    Args:
        file: A file that is not packed.
        encoding: Its encoding, if the user chose one.
    """
    kind = _kind(file, encoding)
    if kind not in _TEXT:
        return FileFormat(kind)
    return FileFormat(kind, _known(encoding, file) if encoding else _encoding(file))


def read_tables(file: Source, encoding: str | None = None, kind: str = "") -> list[Table]:
    """A file's tables: one, or one for each sheet or list of records.

    Args:
        file: A file that is not packed.
        encoding: Its encoding, if that was chosen or recorded.
        kind: Its `FileFormat.kind`, if that was recorded.
    """
    saved = FileFormat(kind, encoding) if kind else find_format(file, encoding)
    if saved.kind in _TEXT:
        tables = _read_text(file, saved.kind, saved.encoding or "utf-8")
    else:
        tables = import_module(f"{__package__}.{saved.kind}").read(file)
    for table in tables:
        table.format, table.encoding = saved
    return tables


def with_fitting_suffix(source: Source, kind: str) -> Source:
    """A file under its name, with a suffix added if that name does not say what it holds.

    Args:
        source: The file as it was given, packed or not.
        kind: Its `FileFormat.kind`, which counts if it is not packed.
    """
    fitting = _SUFFIXES.get(kind, _TEXT_SUFFIXES)
    if packing := packing_suffix(source.content):
        fitting = (packing,)
    elif kind == "workbook":
        fitting = workbook.suffixes(source.content)
    name = Path(source.name).name
    return Source(name if name.lower().endswith(fitting) else name + fitting[0], source.content)


def decode(content: bytes) -> str:
    """The text of a file whose encoding is not known."""
    return content.decode(_codec(_encoding(Source("The file", content))), "replace")


def _kind(file: Source, encoding: str | None) -> str:
    start = file.content[: 1 << 16]
    for magic, kind in _BINARY.items():
        if start.startswith(magic):
            return kind
    for signature, kind in _FOREIGN.items():
        if re.match(signature, start):
            raise foreign(file.name, kind)
    if not encoding and re.match(rb"(?!\xff\xfe|\xfe\xff)(?:[^\0]{0,8}\0){4}", start):
        raise foreign(file.name, _NO_TEXT)
    opening = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if not opening and len(start) < 1 << 16:
        raise StarlintError(f"{file.name} is empty. Export or download the reviews again.")
    if re.match(rb'\{\s*["}]|\[\s*[\[{\]]|[\[{]\s*$', opening):
        return "jsonl" if re.match(rb"\{[^\r\n]*\}[ \t,]*[\r\n]\s*\{", opening) else "json"
    commented = re.match(rb"(?:(?://|```|#).*\s+)+[\[{]\s*[\"{]", opening)  # and so invalid
    return "json" if commented else "csv"


def _read_text(file: Source, kind: str, encoding: str) -> list[Table]:
    if kind == "json":
        _measure_document(file)
    else:
        _measure_lines(file, quotes=kind == "csv")
    try:
        stream = io.TextIOWrapper(io.BytesIO(file.content), _codec(encoding), "replace", newline="")
        if kind == "csv":
            return [read_delimited(stream, file.name)]
        return read_json(stream, file.name, by_line=kind == "jsonl")
    except (LookupError, UnicodeError) as error:
        raise _wrong_encoding(encoding, file) from error


def _known(encoding: str, file: Source) -> str:
    try:
        return codecs.lookup(encoding).name
    except LookupError as error:
        raise _wrong_encoding(encoding, file) from error


def _wrong_encoding(encoding: str, file: Source) -> StarlintError:
    return StarlintError(
        f'{file.name} cannot be read in the encoding "{encoding}". Name another, such as utf-8, '
        "windows-1251 or gbk (--encoding NAME)."
    )


def _codec(encoding: str) -> str:
    return "utf-8-sig" if encoding == "utf-8" else encoding


def _encoding(file: Source) -> str:
    """What chardet makes of the file, from just before it stops being ASCII."""
    first = None if file.content.isascii() else re.search(rb"[\x80-\xff]", file.content)
    start = max(first.start() - 40, 0) if first else len(file.content)
    name = chardet.detect(
        file.content[start : start + 2 * _SAMPLE_BYTES],
        max_bytes=_SAMPLE_BYTES,
        include_encodings=[*ENCODINGS, *_ALIASES],
        compat_names=False,
    )["encoding"]
    if name is None:
        raise foreign(file.name, _NO_TEXT)
    return _ALIASES.get(name, name)


def _blocks(file: Source) -> Iterator[bytes]:
    return (file.content[i : i + BLOCK] for i in range(0, len(file.content), BLOCK))


def _measure_document(file: Source) -> None:
    """Refuses too large a JSON document, or too many records in its lists, before parsing it."""
    limits.JSON_BYTES.check(len(file.content), file.name)
    records = 0
    for block in _blocks(file):
        records += block.translate(None, b" \t\r\n\0").count(b"},{")
        limits.ROWS.check(records, file.name)


def _measure_lines(file: Source, quotes: bool) -> None:
    """Refuses too many rows, or an endless one, before parsing the file."""
    rows, lines, quoted, unbroken = 0, 0, 0, 0
    for block in _blocks(file):
        parts = block.split(b'"') if quotes else [block]
        unquoted = b"q".join(parts[quoted::2])
        rows += len(unquoted.translate(None, b" \t,;|\0").split()) - 1
        lines += unquoted.count(b"\n")
        quoted = (quoted + len(parts) - 1) % 2
        limits.ROWS.check(rows - 100, file.name)  # the exact count, without titles, comes later
        limits.LINES.check(lines, file.name)
        unbroken = 0 if b"\n" in block or b"\r" in block else unbroken + len(block)
        if unbroken > 8 * limits.CELL.most:
            crowded = max(map(block.count, b",;\t|")) > len(block) / 20
            raise (limits.COLUMNS if crowded else limits.CELL).refusal(file.name)
