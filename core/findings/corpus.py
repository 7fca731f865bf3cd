"""What the finders look at, with the work that several of them share done once."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from starlint.core.reviews import Scale
from starlint.core.reviews.copies import find_copies


@dataclass(frozen=True)
class Corpus:
    records: pd.DataFrame
    """Every row of the export, skipped ones too."""
    scale: Scale
    scores: pd.DataFrame
    """The ranking's `mismatch`, `suspect` and `reason` for each review."""
    split: pd.Series | None = None
    """Each record's cell in the column that names its split."""

    @cached_property
    def reviews(self) -> pd.DataFrame:
        return self.records[self.records["skipped"] == ""]

    @cached_property
    def copies(self) -> pd.DataFrame:
        return find_copies(self.reviews["model_text"])

    @cached_property
    def splits(self) -> pd.Series:
        """Each review's split, or its file if no column names one. Empty where it has none."""
        if self.split is None:
            return self.reviews["file"]
        return self.split[self.reviews.index].str.strip().str.lower()
