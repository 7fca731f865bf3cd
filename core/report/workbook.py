"""Writes a table as an Excel workbook in which no cell is a formula."""

import io
import re
from typing import Any

import pandas as pd
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from python_calamine import CalamineWorkbook

from starlint.core.errors import StarlintError

MOST_ROWS = 1_048_575
_MOST_CHARACTERS = 32_767
_CUT = " [cut to fit an Excel cell; the CSV has it all]"
# Numbers that lose nothing as numbers. "007", "1.10" and long ids stay text.
_NUMBER = r"(?:-?(?:0|[1-9][0-9]{0,10})(?:\.(?:0|[0-9]{0,3}[1-9]))?)?"
_NOT_XML = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
_WIDTHS = (10, 60)


def to_xlsx(table: pd.DataFrame, header: bool = True) -> bytes:
    if len(table) > MOST_ROWS:
        raise StarlintError(
            f"An Excel sheet holds {MOST_ROWS:,} rows, and this file has {len(table):,}. Export "
            "it as CSV instead."
        )
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Reviews")
    for number, name in enumerate(table, start=1):
        typical = table[name].head(200).astype("str").str.len().fillna(0).quantile(0.8)
        width = min(max(typical + 2, len(name) + 4, _WIDTHS[0]), _WIDTHS[1])
        sheet.column_dimensions[get_column_letter(number)].width = width
    if header:
        sheet.freeze_panes = "A2"
        sheet.auto_filter.ref = f"A1:{get_column_letter(table.shape[1])}{len(table) + 1}"
        names = [_text_cell(sheet, name) for name in _storable(table.columns.to_series())]
        for cell in names:
            cell.font = Font(bold=True)
        sheet.append(names)
    for row in zip(*(_values(table[name]) for name in table), strict=True):
        sheet.append([_text_cell(sheet, value) if _mistakable(value) else value for value in row])
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def values_as_xlsx(content: bytes) -> bytes:
    """Any workbook that starlint reads, with the typed values of all its sheets."""
    old, book = CalamineWorkbook.from_filelike(io.BytesIO(content)), Workbook(write_only=True)
    for name in old.sheet_names:
        sheet = book.create_sheet(re.sub(r"[\\*?:/\[\]]", "_", name))
        for row in old.get_sheet_by_name(name).to_python(skip_empty_area=False):
            values = (_fitted(cell) or None if isinstance(cell, str) else cell for cell in row)
            sheet.append(
                [_text_cell(sheet, cell) if _mistakable(cell) else cell for cell in values]
            )
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def with_numbers(cells: pd.Series) -> pd.Series:
    """A column of texts as numbers, if none of them loses anything by that."""
    if not pd.api.types.is_string_dtype(cells.dtype):
        return cells
    cells = cells.fillna("").astype("str")
    if (cells != "").any() and cells.str.fullmatch(_NUMBER).all():
        return pd.to_numeric(cells.mask(cells == ""), dtype_backend="numpy_nullable")
    return cells


def _values(cells: pd.Series) -> list[Any]:
    """A column for the sheet, with None for an empty cell."""
    cells = with_numbers(cells)
    if pd.api.types.is_string_dtype(cells.dtype):
        cells = _storable(cells).mask(cells == "")
    return cells.astype(object).where(cells.notna(), None).tolist()


def _storable(texts: pd.Series) -> pd.Series:
    """Control characters in Excel's own notation, and no text longer than a cell holds."""
    texts = texts.astype("str")
    odd = texts.str.contains(_NOT_XML) | (texts.str.len() > _MOST_CHARACTERS // 2)
    return texts.mask(odd, texts[odd].map(_fitted))


def _fitted(text: str) -> str:
    text = re.sub(_NOT_XML, lambda found: f"_x{ord(found[0]):04X}_", text)
    units = text.encode("utf-16-le")  # as Excel counts: two bytes a character
    if len(units) <= 2 * _MOST_CHARACTERS:
        return text
    return units[: 2 * (_MOST_CHARACTERS - len(_CUT))].decode("utf-16-le", "ignore") + _CUT


def _mistakable(value: Any) -> bool:
    """Whether a text would be stored as a formula or an error, or become one when edited."""
    return isinstance(value, str) and value[0] in "=+-@#"


def _text_cell(sheet: Any, text: Any) -> Any:
    cell = WriteOnlyCell(sheet, text)
    cell.data_type, cell.quotePrefix = "s", True
    return cell
