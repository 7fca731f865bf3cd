"""How large an export may be. docs/formats.md states the same figures."""

from dataclasses import dataclass

from starlint.core.errors import StarlintError


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str
    way_out: str

    def check(self, amount: int, file: str) -> None:
        if amount > self.most:
            raise self.refusal(file)

    def refusal(self, file: str) -> StarlintError:
        return StarlintError(
            f"{file} is past the limit of {self.most:,} {self.unit}. {self.way_out}"
        )


_SPLIT = (
    "Export a shorter period or fewer products, and audit the parts one by one (starlint shards "
    "does that, and cuts a Parquet file itself)."
)

FILE_BYTES = Limit(1_000_000_000, "bytes in a file", _SPLIT)
UNPACKED_BYTES = Limit(1_000_000_000, "bytes once unpacked", _SPLIT)
PACKED_FILES = Limit(20_000, "files in an archive", _SPLIT)
ROWS = Limit(2_000_000, "rows", _SPLIT)
LINES = Limit(20_000_000, "lines, blank ones included", "Delete the blank lines and save again.")
COLUMNS = Limit(1_000, "columns", "Delete the columns that the audit does not need and save again.")
_STRAYS = "Delete what lies far outside the table."
SHEET = Limit(100_000_000, "cells in a sheet, empty ones included", _STRAYS)  # python-calamine's
SPARSE_SHEET = Limit(10_000_000, "cells in a nearly empty .xlsb sheet", _STRAYS)
CELL = Limit(
    1_000_000,
    "characters in one cell",
    "Shorten that cell, or close the quotation mark that swallows the rows after it.",
)
JSON_BYTES = Limit(300_000_000, "bytes in one JSON document", "Export JSON Lines or CSV instead.")
JSON_DEPTH = Limit(32, "levels of nesting", "Export the reviews as a flat list, or as CSV.")
