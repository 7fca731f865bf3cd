"""What every finder is given, what it returns, and what a kind of finding declares."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from starlint.core.reviews import Column, Export
from starlint.core.reviews.ids import own_ids, repeated_records
from starlint.core.reviews.languages import UNKNOWN
from starlint.core.reviews.masking import masked_names
from starlint.core.reviews.records import Reviews

from .words import WordTable


@dataclass(frozen=True)
class Corpus:
    """What the finders look at, with the work that several of them share done once."""

    records: pd.DataFrame
    """Every row of the export, skipped ones too. Only the products' names are masked."""
    reviews: Reviews
    scores: pd.DataFrame
    """The ranking's `mismatch`, `suspect` and `reason` for each review."""
    splits: pd.Series
    """Each record's split, or its file if no column names one. Empty where it has none."""
    ids: pd.Series | str = ""
    """Each record's own id, or "" where it has none."""

    @classmethod
    def of(
        cls,
        export: Export,
        reviews: Reviews,
        scores: pd.DataFrame,
        split: Column | None = None,
        id_column: Column | None = None,
    ) -> Self:
        """The corpus of an export that has been ranked.

        Args:
            export: The user's table, as typed and as read.
            reviews: The export's usable records.
            scores: The ranking's result.
            split: The column that names each record's split, if one does.
            id_column: The column of the reviews' own ids, if the user named one.
        """
        records = export.records.assign(product=masked_names(export.records["product"], "item"))
        splits = records["file"] if split is None else split_names(export.original[str(split)])
        ids = own_ids(export.reading, export.original, id_column)
        return cls(records, reviews, scores, splits, ids)

    @cached_property
    def repeats(self) -> pd.Series:
        """A group number for the reviews that are one record, exported more than once."""
        return repeated_records(self.records.assign(id=self.ids).loc[self.reviews.index])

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


def split_names(cells: pd.Series) -> pd.Series:
    """The split that each cell names, whatever its spacing and letter case."""
    return cells.str.strip().str.lower()


COLUMNS = {"review": "int64", "kind": "str", "score": "float64", "group": "Int64", "reason": "str"}
"""`review` is a label of the records' index. `score` runs from 0 to 1, and orders one kind only.
`group` numbers the reviews that belong together within a kind, from 1 for the largest group."""


class CannotRun(Exception):
    """Raised by a finder when the file lacks what it needs. The message is for the user."""


@dataclass(frozen=True)
class Kind:
    name: str
    title: str
    meaning: str
    question: str
    """What a person is asked about one such finding. Yes confirms it."""
    find: Callable[[Corpus], pd.DataFrame]
    """Returns what `flag` makes."""
    remark: Callable[[Corpus], str] | None = None
    """A sentence on what the finder saw and did not flag."""
    spare: Callable[[pd.DataFrame], pd.Index] | None = None
    """Chooses the reviews that stay though the kind is dropped. It is given each flagged review's
    `group`, `split` and `text`, and whether the cleaning is `dropping` it."""


def flag(
    reviews: pd.Index,
    score: pd.Series | np.ndarray | float,
    reason: pd.Series | str,
    group: pd.Series | None = None,
) -> pd.DataFrame:
    """A finder's result. A series is matched to `reviews` by its index, and may hold more.

    Args:
        reviews: The flagged reviews.
        score: How strong each finding is, from 0 to 1.
        reason: A sentence for the user.
        group: Any value that the reviews which belong together share.
    """
    columns = {"score": score, "group": group, "reason": reason}
    found = pd.DataFrame(columns, index=reviews.rename(None))
    largest_first = (
        found["group"].value_counts(sort=False).sort_values(ascending=False, kind="stable")
    )
    found["group"] = found["group"].map(
        pd.Series(range(1, len(largest_first) + 1), largest_first.index)
    )
    return found.astype({column: COLUMNS[column] for column in found})
