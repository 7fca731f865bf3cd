"""Excel and OpenDocument workbooks, with a table for each sheet."""

import io
from collections.abc import Iterator
from dataclasses import replace

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError

from . import limits
from .table import Table, as_text, from_rows
from .unpacking import Source, foreign


def read(file: Source) -> list[Table]:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
        sheets = map(book.get_sheet_by_name, book.sheet_names)
        return [
            replace(from_rows(sheet_rows(sheet), file.name), format="workbook", part=sheet.name)
            for sheet in sheets
        ]
    except PasswordError as error:
        raise foreign(file.name, "protected by a password") from error
    except CalamineError as error:
        if "limit" in str(error):
            raise limits.SHEET.refusal(file.name) from error
        raise foreign(file.name, "damaged, or a document other than a workbook") from error


def sheet_rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    """Every row from the sheet's first, with its cells from the first column."""
    for values in sheet.iter_rows():
        row = [""] * (sheet.start or (0, 0))[1] + [as_text(value) for value in values]
        while row and not row[-1]:
            row.pop()
        yield row
