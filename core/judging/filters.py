"""Narrows the queue to the reviews that an auditor wants to see."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from .verdicts import DISPUTED, VERDICTS

ABOVE, BELOW = "Rated above the text", "Rated below the text"
UNREAD, ANY = "Unread", "Any"
VERDICT_FILTERS = {label: verdict for verdict, label in (VERDICTS | {DISPUTED: "Disputed"}).items()}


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

    def passed(self, queue: pd.DataFrame) -> np.ndarray:
        """Whether each review of a worklist passes."""
        tests = [pd.Series(True, queue.index)]
        if self.products:
            tests.append(queue["product"].isin(self.products))
        if self.ratings:
            tests.append(queue["rating"].isin(self.ratings))
        if self.direction:
            gap = queue["rating"] - queue["suggested_rating"]
            tests.append(gap > 0 if self.direction == ABOVE else gap < 0)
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
        for word in self.words.split():
            tests.append(queue["text"].str.contains(word, case=False, regex=False))
        return np.logical_and.reduce([test.to_numpy(bool) for test in tests])


def among(queue: pd.DataFrame, reviews: Sequence[int] | pd.Index) -> np.ndarray:
    """Whether each review of the queue is one of these, in time that grows with their number."""
    found = np.zeros(len(queue), bool)
    positions = queue.index.get_indexer(reviews)
    found[positions[positions >= 0]] = True
    return found


def with_verdict(queue: pd.DataFrame, verdicts: pd.Series, wanted: str) -> np.ndarray:
    """`wanted` is `UNREAD`, `ANY` or one of `VERDICT_FILTERS`."""
    if wanted == ANY:
        return np.ones(len(queue), bool)
    if wanted == UNREAD:
        return ~among(queue, verdicts.index)
    return among(queue, verdicts.index[verdicts == VERDICT_FILTERS[wanted]])
