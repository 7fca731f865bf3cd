"""Narrows the queue to the reviews that an auditor wants to see."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

import numpy as np
import pandas as pd

COMPLAINTS, PRAISE = "complaints", "praise"
"""The two directions: complaints under good ratings, and praise under poor ones."""


@dataclass(frozen=True)
class Filters:
    """A review must pass all that are set. Dates and lengths include their ends."""

    products: Sequence[str] = ()
    ratings: Sequence[float] = ()
    direction: str | None = None
    since: date | None = None
    until: date | None = None
    min_words: int | None = None
    max_words: int | None = None
    words: str = ""
    """Each must occur in the text, in any letter case. They are not patterns."""
    suspects_only: bool = False
    columns: Mapping[str, Sequence[str] | str] = field(default_factory=dict)
    """For columns of the user's file: the cells that pass, or a text that they must hold."""

    def passed(self, queue: pd.DataFrame, original: pd.DataFrame | None = None) -> np.ndarray:
        """Whether each review of a worklist passes. `columns` need the user's `original` table."""
        tests = [pd.Series(True, queue.index)]
        if self.products:
            tests.append(queue["product"].isin(self.products))
        if self.ratings:
            tests.append(queue["rating"].isin(self.ratings))
        if self.direction:
            tests.append(queue["side"] == (1 if self.direction == COMPLAINTS else -1))
        if self.since:
            tests.append(queue["date"] >= pd.Timestamp(self.since))
        if self.until:
            tests.append(queue["date"].dt.normalize() <= pd.Timestamp(self.until))
        if self.min_words is not None:
            tests.append(queue["words"] >= self.min_words)
        if self.max_words is not None:
            tests.append(queue["words"] <= self.max_words)
        if self.suspects_only:
            tests.append(queue["suspect"])
        tests += [_holds(queue["text"], word) for word in self.words.split()]
        for column, wanted in self.columns.items():
            assert original is not None
            cells = original[column].loc[queue.index]
            tests.append(_holds(cells, wanted) if isinstance(wanted, str) else cells.isin(wanted))
        return np.logical_and.reduce([test.to_numpy(bool) for test in tests])


def among(queue: pd.DataFrame, reviews: Sequence[int] | pd.Index) -> np.ndarray:
    """Whether each review of the queue is one of these, in time that grows with their number."""
    found = np.zeros(len(queue), bool)
    positions = queue.index.get_indexer(reviews)
    found[positions[positions >= 0]] = True
    return found


def _holds(texts: pd.Series, part: str) -> pd.Series:
    return texts.str.contains(part, case=False, regex=False)
