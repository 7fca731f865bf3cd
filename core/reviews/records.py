"""The table of reviews: its columns, and the report of how an export was parsed into it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .copies import find_copies
from .languages import languages_of
from .names import Column
from .scale import Scale
from .table import FileFormat
from .unpacking import Source

RECORD_COLUMNS = {
    "file": "str",  # with its sheet, or its place in an archive
    "row": "int64",  # within that file, where 1 is the first record after the header
    "text": "str",  # as typed, with the title and the other parts joined
    "model_text": "str",  # as the models read it, without markup or placeholders
    "rating": "float64",  # on the file's scale; NaN if missing, unreadable or outside it
    "product": "str",
    "author": "str",
    "date": "datetime64[us]",  # in UTC; NaT if there is none
    "skipped": "str",  # why the record is not audited, or "" if it is
}
"""The columns of the table of records, each with its type. A missing text is ""."""


@dataclass(frozen=True)
class ParseReport:
    """How an export was read. `skipped` counts rows by reason; `notes` are for the user."""

    files: tuple[str, ...]
    digest: str
    columns: tuple[Column, ...]
    rows: int
    usable_rows: int
    text_columns: tuple[Column, ...]
    rating_column: Column
    scale: Scale
    product_column: Column | None
    date_column: Column | None
    author_column: Column | None
    skipped: dict[str, int]
    notes: tuple[str, ...]
    encoding: str | None = None
    remembered: bool = False  # whether choices that were made for an earlier file were applied
    # Of each file once unpacked, in order. Empty for a DataFrame, and in older audits.
    formats: tuple[FileFormat, ...] = field(default=(), compare=False)

    def describe(self) -> dict[str, Any]:
        """What `starlint inspect --json` prints."""
        ends = (self.scale.low, self.scale.high)
        return {
            "rows": self.rows,
            "usable_rows": self.usable_rows,
            "text_columns": list(self.text_columns),
            "rating_column": self.rating_column,
            "scale": [int(end) if end == int(end) else end for end in ends],
            "product_column": self.product_column,
            "date_column": self.date_column,
            "author_column": self.author_column,
            "skipped": dict(self.skipped),
            "notes": list(self.notes),
        }


@dataclass(frozen=True)
class Export:
    """`records` and `original` have a line for every record, skipped ones too, under one index.

    `records` has the `RECORD_COLUMNS`. `original` is the user's own table, as typed, and `sources`
    are the files that it came from, each with a suffix that fits its format.
    """

    reading: ParseReport
    records: pd.DataFrame
    original: pd.DataFrame
    sources: tuple[Source, ...] = ()


@dataclass(frozen=True)
class Reviews:
    """Every array that stages pass on has a line for each of these, in this order."""

    table: pd.DataFrame
    """The records that were not skipped."""
    scale: Scale

    def __len__(self) -> int:
        return len(self.table)

    @property
    def index(self) -> pd.Index:
        return self.table.index

    @property
    def texts(self) -> pd.Series:
        """As the models read them."""
        return self.table["model_text"]

    @cached_property
    def given(self) -> np.ndarray:
        """The ratings as leans."""
        return self.scale.lean(self.table["rating"].to_numpy())

    @cached_property
    def sides(self) -> np.ndarray:
        return self.scale.side_of_lean(self.given)

    @cached_property
    def copies(self) -> pd.DataFrame:
        return find_copies(self.texts)

    @cached_property
    def copy_groups(self) -> np.ndarray:
        """A number from 0 for each group of copies and near copies."""
        return pd.factorize(self.copies["near"])[0]

    @cached_property
    def languages(self) -> pd.Series:
        return languages_of(self.texts)

    @cached_property
    def tokens(self) -> np.ndarray:
        """Roughly how many tokens of each review a model reads, without loading a tokenizer."""
        return np.minimum(self.texts.str.len().to_numpy() / 4.2 + 3, 512)
