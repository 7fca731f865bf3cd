"""What the finders look at, with the work that several of them share done once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from starlint.core.reviews.languages import UNKNOWN
from starlint.core.reviews.usable import Reviews

from .words import WordTable


@dataclass(frozen=True)
class Corpus:
    records: pd.DataFrame
    """Every row of the export, skipped ones too."""
    reviews: Reviews
    scores: pd.DataFrame
    """The ranking's `mismatch`, `suspect` and `reason` for each review."""
    splits: pd.Series
    """Each record's split, or its file if no column names one. Empty where it has none."""

    @cached_property
    def words(self) -> WordTable:
        return WordTable.of(self.reviews.texts)

    @cached_property
    def language(self) -> str:
        """The language of most reviews. English where none is long enough to tell."""
        known = self.reviews.languages[self.reviews.languages != UNKNOWN]
        return str(known.mode().iloc[0]) if len(known) else "en"

    @cached_property
    def general(self) -> np.ndarray:
        """For each of `words`, its share of all text in the file's language; 0 if it has none."""
        return self.words.frequencies_in(self.language)
