"""An export as it was read."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import pandas as pd

from .names import Column
from .scale import Scale
from .unpacking import Source


@dataclass(frozen=True)
class Reading:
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

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        return cls(**with_tuples(stored | {"scale": Scale(**with_tuples(stored["scale"]))}))


def with_tuples(stored: dict[str, Any]) -> dict[str, Any]:
    """JSON gives tuples back as lists."""
    return {key: tuple(v) if isinstance(v, list) else v for key, v in stored.items()}


@dataclass(frozen=True)
class Export:
    """`records` and `original` have a line for every record, skipped ones too, under one index.

    `records` has the columns file, row, text, model_text, rating, product, author, date and
    skipped (the reason, or ""). `original` is the user's own table, as typed, and `sources`
    are the files that it came from.
    """

    reading: Reading
    records: pd.DataFrame
    original: pd.DataFrame
    sources: tuple[Source, ...] = ()
