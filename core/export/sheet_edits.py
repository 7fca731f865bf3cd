"""Changes single cells in a workbook's XML, so that its other cells, sheets and charts stay."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from xml.dom import minidom
from xml.etree import ElementTree
from xml.parsers import expat
from xml.sax.saxutils import escape

from openpyxl.utils import coordinate_to_tuple

from starlint.core.reviews.table import Table
from starlint.core.reviews.unpacking import Source, unpack
from starlint.core.reviews.workbook import sheet_values

_BOOK = "xl/workbook.xml"
_SHEET = re.compile(r"content\.xml|xl/worksheets/[^/]+")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]| table:formula=")
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"


def edit_sheet(content: bytes, table: Table, column: int, cells: Mapping[int, str]) -> bytes:
    """Puts `cells`, which are by row, into a column of the table. A formula is left alone."""
    used = next(list(rows) for name, rows in sheet_values(content) if name == table.part)
    rows = {used[number - len(table.cells)]: cell for number, cell in cells.items()}
    position = table.positions[column]
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "content.xml" in archive.namelist():
            edited = _edit_open_document(archive.read("content.xml"), table.part, position, rows)
            return rezipped(content, {"content.xml": edited})
        path, book = _sheet_path(archive, table.part), archive.read(_BOOK)
        edited = _edit_excel(archive.read(path), position, rows)
    if b"fullCalcOnLoad" not in book:  # or an average of the ratings would show its old value
        book = re.sub(rb"<(?:\w+:)?calcPr", rb'\g<0> fullCalcOnLoad="1"', book)
    return rezipped(content, {path: edited, _BOOK: book})


def may_have_formulas(source: Source) -> bool:
    """Whether a file is, or holds, a workbook with formulas. Binary workbooks are taken to."""
    for file in unpack(source):
        if file.content.startswith(_OLD_WORKBOOK):
            return True
        if file.content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
                for name in filter(_SHEET.fullmatch, archive.namelist()):
                    if name.endswith(".bin") or _FORMULA.search(archive.read(name)):
                        return True
    return False


def rezipped(content: bytes, members: Mapping[str, bytes]) -> bytes:
    """The same zip, with new contents for some of its members."""
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(out, "w") as new:
        for entry in old.infolist():
            new.writestr(entry, members.get(entry.filename) or old.read(entry))
    return out.getvalue()


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"-?\d+(\.\d+)?", cell))


def _sheet_path(archive: zipfile.ZipFile, name: str) -> str:
    sheets = ElementTree.fromstring(archive.read(_BOOK)).iterfind(".//{*}sheet")
    fields = next(sheet.attrib for sheet in sheets if sheet.get("name") == name)
    link = next(value for field, value in fields.items() if field.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _edit_excel(xml: bytes, position: int, rows: Mapping[int, str]) -> bytes:
    parser, out = expat.ParserCreate(), io.BytesIO()
    row, column, copied = -1, -1, 0
    opened: tuple[int, dict[str, str]] | None = None

    def start(tag: str, fields: dict[str, str]) -> None:
        nonlocal row, column, opened
        name = tag.rpartition(":")[2]
        if name == "row":  # a row or a cell need not state its place
            row, column = int(fields.get("r", row + 2)) - 1, -1
        elif name == "c" and row in rows:
            column = coordinate_to_tuple(fields["r"])[1] - 1 if "r" in fields else column + 1
            opened = (parser.CurrentByteIndex, fields) if column == position else None
        elif name == "f":
            opened = None

    def end(tag: str) -> None:
        nonlocal copied, opened
        if opened and tag.rpartition(":")[2] == "c":
            out.write(xml[copied : opened[0]] + _excel_cell(tag, opened[1], rows[row]).encode())
            copied, opened = parser.CurrentByteIndex, None

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.Parse(xml, True)
    return out.getvalue() + xml[copied:]


def _excel_cell(tag: str, fields: dict[str, str], cell: str) -> str:
    """A cell of the old one's place, style and type, without its closing tag."""
    p, kind = tag.removesuffix("c"), fields.get("t", "n")
    if kind == "b" and cell in ("True", "False"):
        inner = f"<{p}v>{int(cell == 'True')}</{p}v>"
    elif kind == "n" and _is_number(cell):
        inner = f"<{p}v>{cell}</{p}v>"
    else:
        kind = "inlineStr"
        inner = f'<{p}is><{p}t xml:space="preserve">{escape(cell)}</{p}t></{p}is>'
    kept = "".join(f' {field}="{fields[field]}"' for field in ("r", "s") if field in fields)
    return f'<{tag}{kept} t="{kind}">{inner}'


def _edit_open_document(xml: bytes, name: str, position: int, rows: Mapping[int, str]) -> bytes:
    document = minidom.parseString(xml)
    sheets = document.getElementsByTagName("table:table")
    sheet = next(each for each in sheets if each.getAttribute("table:name") == name)
    for number, row in _picked(sheet.getElementsByTagName("table:table-row"), "rows", set(rows)):
        cells = [node for node in row.childNodes if isinstance(node, minidom.Element)]
        for _, cell in _picked(cells, "columns", {position}):
            if not cell.hasAttribute("table:formula"):
                _fill(cell, rows[number], document)
    return document.toxml("utf-8")


def _picked(
    nodes: Iterable[minidom.Element], kind: str, wanted: set[int]
) -> Iterator[tuple[int, minidom.Element]]:
    """The rows or cells at some places. One that stands for several alike is written out first."""
    repeats, start, last = f"table:number-{kind}-repeated", 0, max(wanted)
    for node in nodes:
        places = range(start, start + int(node.getAttribute(repeats) or 1))
        if start <= last and not wanted.isdisjoint(places) and (parent := node.parentNode):
            if node.hasAttribute(repeats):
                node.removeAttribute(repeats)
            for place in places:
                copy = node.cloneNode(deep=True)
                assert copy is not None
                parent.insertBefore(copy, node)
                if place in wanted:
                    yield place, copy
            parent.removeChild(node)
        start = places.stop


def _fill(cell: minidom.Element, text: str, document: minidom.Document) -> None:
    for field in ("office:value", "office:string-value", "office:boolean-value"):
        if cell.hasAttribute(field):
            cell.setAttribute(field, text.lower() if "boolean" in field else text)
    for old in [node for node in cell.childNodes if node.nodeName == "text:p"]:
        cell.removeChild(old)
    cell.appendChild(document.createElement("text:p")).appendChild(document.createTextNode(text))
