"""Changes single cells of a CSV or JSON file, and leaves every other byte as it is."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from starlint.core.errors import StarlintError
from starlint.core.reviews import Source
from starlint.core.reviews.delimited import records
from starlint.core.reviews.formats import read_tables
from starlint.core.reviews.ratings import rating_span
from starlint.core.reviews.table import MISSING_MARK, Table, as_text

from .spreadsheet import looks_like_formula

Edit = tuple[int, int, str]
"""Where a stretch of a text starts and ends, and what takes its place."""
_JSON_VALUE = re.compile(r'"(?:[^"\\]++|\\.)*+"(?P<key>\s*:)?|-?\d[\d.eE+-]*|true|false')
_FIRST_MARK = 10**15


def edit_text(content: bytes, table: Table, column: int, cells: Mapping[int, str]) -> bytes:
    """Puts `cells`, which are by row, into a column of the table that `content` holds."""
    text = content.decode(*_codec(content, table))
    find = _json_edits if table.nested else _delimited_edits
    return _spliced(content, table, text, sorted(find(text, table, column, cells)))


def guard_formulas(content: bytes, table: Table) -> tuple[bytes, int]:
    """Puts an apostrophe before each cell of a CSV file that a spreadsheet could run; counts them.

    The file is cut into cells as a spreadsheet would cut it, however starlint read it.
    """
    text = content.decode(*_codec(content, table))
    rest = rf"[^{re.escape(table.dialect.separator)}\r\n]"
    cells = re.compile(rf'"((?:[^"]++|"")*+)"({rest}*)|{rest}+').finditer(text, _bom(text))
    starts = [
        cell.start() + (cell[1] is not None)
        for cell in cells
        if looks_like_formula(cell[0] if cell[1] is None else cell[1] + cell[2])
    ]
    return _spliced(content, table, text, ((at, at, "'") for at in starts)), len(starts)


def _codec(content: bytes, table: Table) -> tuple[str, str]:
    """A codec and an error handler under which each character has bytes of its own."""
    name = (table.encoding or "utf-8").removesuffix("-sig")
    if name in ("utf-16", "utf-32"):
        name += "-be" if content.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)) else "-le"
    return name, "surrogatepass" if name.startswith(("utf-16", "utf-32")) else "surrogateescape"


def _bom(text: str) -> int:
    return int(text.startswith("\ufeff"))


def _spliced(content: bytes, table: Table, text: str, edits: Iterable[Edit]) -> bytes:
    # The old bytes are copied, since some encodings have two spellings for a character.
    codec = _codec(content, table)
    out, character, byte = io.BytesIO(), 0, 0
    for start, end, new in edits:
        kept = len(text[character:start].encode(*codec))
        out.write(content[byte : byte + kept] + new.encode(*codec))
        character, byte = end, byte + kept + len(text[start:end].encode(*codec))
    return out.getvalue() + content[byte:]


def _rating(cell: str) -> str:
    return cell[slice(*rating_span(cell))].strip()


def _delimited_edits(
    text: str, table: Table, column: int, cells: Mapping[int, str]
) -> Iterator[Edit]:
    def parse(record: str) -> list[str]:
        stream = io.StringIO(record, newline="")
        with suppress(StarlintError):
            row, _ = next(records(stream, table.file, table.dialect, len(table.positions)))
            return [cell.removeprefix(MISSING_MARK) for cell in row]
        return []

    spans, start = [], _bom(text)
    for row, lines in records(io.StringIO(text[start:], newline=""), table.file, table.dialect):
        end = start + sum(map(len, lines))
        if any(map(str.strip, row)):
            spans.append((start, end))
        start = end
    position = table.positions[column]
    for number, cell in cells.items():
        start, end = spans[number - len(table.cells)]  # titles and headers come first
        record, old, new = text[start:end], _rating(table.cells.iat[number, column]), _rating(cell)
        wanted = parse(record)
        wanted[position : position + 1] = [cell]
        # Whichever occurrence it is, and whatever quotation marks it needs, the record tells.
        trials = (
            (found.start(), found.end(), marks + new + marks)
            for marks in ("", '"', '""')
            for found in re.finditer(re.escape(old), record)
        )
        for first, last, written in trials:
            if parse(record[:first] + written + record[last:]) == wanted:
                yield start + first, start + last, written
                break


def _json_edits(text: str, table: Table, column: int, cells: Mapping[int, str]) -> Iterator[Edit]:
    """Numbers the values that could be the ratings, and reads the file to see where each lands."""
    olds = {table.cells.iat[number, column] for number in cells}
    olds |= set(map(_rating, olds))
    longest = 6 * max(map(len, olds)) + 8  # with every character escaped
    values: list[re.Match[str]] = []

    def mark(value: re.Match[str]) -> str:
        if value["key"] or len(value[0]) > longest or olds.isdisjoint((value[0], _cell(value))):
            return value[0]
        values.append(value)
        return str(_FIRST_MARK + len(values) - 1)

    marked = Source(table.file, _JSON_VALUE.sub(mark, text).encode(errors="replace"))
    landed = next(t for t in read_tables(marked, "utf-8") if t.part == table.part).cells
    for number, cell in cells.items():
        value = values[int(_rating(landed.iat[number, column])) - _FIRST_MARK]
        new = cell if _cell(value) == table.cells.iat[number, column] else _rating(cell)
        if value[0].startswith('"'):
            new = json.dumps(new, ensure_ascii=value[0].isascii())
        elif value[0].endswith(".0") and new.isdigit():
            new += ".0"
        yield *value.span(), new.lower() if value[0] in ("true", "false") else new


def _cell(value: re.Match[str]) -> str:
    return as_text(json.loads(value[0], strict=False))
