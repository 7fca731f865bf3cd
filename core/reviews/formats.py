"""Tells a file's format from its first bytes, whatever its name says, and reads its tables."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Iterator
from importlib import import_module

import chardet

from starlint.core.errors import StarlintError

from . import limits
from .delimited import read_delimited
from .nested import read_json
from .table import Table
from .unpacking import BLOCK, Source, foreign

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
# Latin-1 is what the library calls Windows-1252 with bytes that it leaves undefined.
_SUPERSETS = {"ascii": "cp1252", "iso8859-1": "cp1252", "utf-8-sig": "utf-8"}
_LONE_BYTE = re.compile(rb"(?<![\x80-\xff])[\x80-\xff](?![\x80-\xff])")
# A format's first bytes, and the module whose `read` gives its tables.
_BINARY = {
    b"PAR1": "parquet",
    b"PK\x03\x04": "workbooks",
    b"\xd0\xcf\x11\xe0": "workbooks",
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


def read_tables(file: Source, encoding: str | None = None) -> list[Table]:
    """A file's tables: one, or one for each sheet or list of records."""
    start = file.content[: 1 << 16]
    for magic, module in _BINARY.items():
        if start.startswith(magic):
            return import_module(f"{__package__}.{module}").read(file)
    for signature, kind in _FOREIGN.items():
        if re.match(signature, start):
            raise foreign(file.name, kind)
    if not encoding and re.match(rb"(?!\xff\xfe|\xfe\xff)(?:[^\0]{0,8}\0){4}", start):
        raise foreign(file.name, "binary or oddly encoded (--encoding NAME)")
    return _read_text(file, start, encoding)


def _read_text(file: Source, start: bytes, chosen: str | None) -> list[Table]:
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
    try:
        encoding = codecs.lookup(chosen).name if chosen else _encoding(file.content)
        stream = io.TextIOWrapper(io.BytesIO(file.content), _codec(encoding), "replace", newline="")
        tables = (
            read_json(stream, file.name, by_line)
            if is_json
            else [read_delimited(stream, file.name)]
        )
    except (LookupError, UnicodeError) as error:
        if not chosen:
            raise
        raise StarlintError(
            f'{file.name} cannot be read in the encoding "{chosen}". Name another, such as utf-8, '
            "windows-1251 or gbk (--encoding NAME)."
        ) from error
    for table in tables:
        table.encoding = encoding
        table.format = "jsonl" if by_line else "json" if is_json else "csv"
    return tables


def decode(content: bytes) -> str:
    return content.decode(_codec(_encoding(content)), "replace")


def _codec(encoding: str) -> str:
    return "utf-8-sig" if encoding == "utf-8" else encoding


def _encoding(content: bytes) -> str:
    found = chardet.detect(
        _telling_bytes(content),
        include_encodings=[*ENCODINGS, *_SUPERSETS],
        compat_names=False,
    )
    name = found["encoding"] or "cp1252"
    return _SUPERSETS.get(name, name)


def _telling_bytes(content: bytes) -> bytes:
    """A sample of the text around what is not ASCII. A byte that stands alone once is a stray."""
    first = None if content.isascii() else re.search(rb"[\x80-\xff]", content)
    start = max(first.start() - 40, 0) if first else len(content)
    sample = re.sub(
        rb"([\0-\x7f]{40})[\1-\x7f]++(?<=([\0-\x7f]{40}))",
        rb"\1 \2",
        content[start : start + (1 << 20)],
    )
    lone = Counter(_LONE_BYTE.findall(sample))
    return _LONE_BYTE.sub(lambda byte: byte[0] if lone[byte[0]] > 1 else b"?", sample)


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
