"""Sheets that span far more cells than they fill."""

import io
import struct
import subprocess
import sys
from datetime import date, datetime

import openpyxl
import pytest

from starlint.core.errors import StarlintError
from starlint.core.reviews.workbook import sheet_values
from tests.archives import zipped

ROWS = [
    ["stars", "text", "date", "verified"],
    [5, "Bright,  warm\nlight", date(2024, 3, 4), True],
    [1.5, "Dim", datetime(2024, 3, 5, 9, 30), False],
]
TYPED = [
    ["5", "Bright,  warm\nlight", "2024-03-04", "True"],
    ["1.5", "Dim", "2024-03-05 09:30:00", "False"],
]


def excel(stray, dimension=None):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in ROWS:
        book.active.append(row)
    book.active[stray] = "x"
    if dimension:
        book.active.calculate_dimension = lambda: dimension
    book.save(out)
    return out.getvalue()


def open_document(more):
    def text(xml):
        return f'<t:table-cell o:value-type="string">{xml}</t:table-cell>'

    def typed(kind, value):
        return f'<t:table-cell o:{kind}="{value}"><x:p>shown</x:p></t:table-cell>'

    rows = [
        "".join(text(f"<x:p>{name}</x:p>") for name in ROWS[0]),
        typed("value", 5)
        + text("<x:p>Bright, <x:s/><x:span>warm</x:span></x:p><x:p>light</x:p>")
        + typed("date-value", "2024-03-04")
        + typed("boolean-value", "true"),
        typed("value", 1.5)
        + text("<o:annotation><x:p>Check this</x:p></o:annotation><x:p>Dim</x:p>")
        + typed("date-value", "2024-03-05T09:30:00")
        + typed("boolean-value", "false")
        + '<t:table-cell t:number-columns-repeated="16380"/>',
    ]
    spaces = " ".join(
        f'xmlns:{short}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for short, name in (("o", "office"), ("t", "table"), ("x", "text"))
    )
    body = "".join(f"<t:table-row>{row}</t:table-row>" for row in rows) + more
    content = f'<o:document {spaces}><t:table t:name="Sheet">{body}</t:table></o:document>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "content.xml": content})


STRAY = (
    '<t:table-row t:number-rows-repeated="89996"><t:table-cell/></t:table-row><t:table-row>'
    '<t:table-cell t:number-columns-repeated="999"/><t:table-cell><x:p>x</x:p></t:table-cell>'
    "</t:table-row>"
)
STRAYS = {
    "near": lambda: excel("F9"),
    "far right": lambda: excel("XFD9"),
    "far right and down": lambda: excel("ALL90000"),
    "false dimension": lambda: excel("ALL90000", dimension="A1:B2"),
    "repeats": lambda: open_document(STRAY),
}


@pytest.mark.parametrize("kind", STRAYS)
def test_a_stray_cell_is_a_skipped_row_and_changes_no_other(read, kind):
    content = STRAYS[kind]()
    export = read(content)
    assert export.original.to_numpy().tolist() == [*([*r, ""] for r in TYPED), [""] * 4 + ["x"]]
    assert export.reading.skipped == {"no text and no rating": 1}
    [(_, rows)] = sheet_values(content)
    assert list(rows.values())[:3] == ROWS
    assert list(rows) == [0, 1, 2, 8 if kind in ("near", "far right") else 89_999]


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak of memory from /proc")
def test_stray_cells_take_little_memory(tmp_path):
    for kind in ("false dimension", "repeats"):
        (tmp_path / kind).write_bytes(STRAYS[kind]())
    code = (
        "import pathlib, sys; from starlint.core.reviews import read_export\n"
        "for path in pathlib.Path(sys.argv[1]).glob('[fr]*'): read_export([path])\n"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    run = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, check=True)
    assert int(run.stdout) < 500_000  # kilobytes


def test_a_filled_cell_that_is_repeated_without_end_is_refused(read):
    row = (
        '<t:table-row t:number-rows-repeated="1000000">'
        '<t:table-cell t:number-columns-repeated="900" o:value="1"/></t:table-row>'
    )
    with pytest.raises(StarlintError, match="bytes once unpacked"):
        read(open_document(row))


def test_a_nearly_empty_binary_sheet_is_refused(read):
    corners = b"\x81\x01\x00\x94\x01\x10" + struct.pack("<4I", 0, 999_999, 0, 89)
    with pytest.raises(StarlintError, match=r"nearly empty .* Delete what lies far outside"):
        read(zipped({"[Content_Types].xml": "", "xl/worksheets/sheet1.bin": corners}))
