"""The queue as auditors work through it: what its cards need, and the filters that narrow it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

import numpy as np
import pandas as pd

from starlint.core.reviews import Scale

SORTS = {"mismatch": "Chance", "dsa": "DSA", "rde": "RDE"}


def worklist(queue: pd.DataFrame, facts: pd.DataFrame, scale: Scale) -> pd.DataFrame:
    """The queue, and for each review what takes a look at all the others to work out.

    `side` is 1 for a good rating, -1 for a poor one and 0 between. `copies` is one number for all
    reviews with the same side and text, order numbers aside. `unread` marks those that no reader
    could read. `proposal` is the rating that a plain "Mismatch" gives, NaN if there is none.

    Args:
        queue: The reviews with their scores, most suspect first.
        facts: Their `text_facts`.
        scale: The scale, with the direction that the ranking found.
    """
    side = scale.side(queue["rating"].to_numpy()) * scale.direction
    suggested = queue["suggested_rating"].mask(queue["unread"])
    facts = facts.loc[queue.index]
    return queue.assign(
        side=side,
        suggested_rating=suggested,
        copies=pd.factorize(3 * facts["copy"] + side)[0],
        words=facts["words"],
        dsa_percentile=percentiles(queue["dsa"]),
        rde_percentile=percentiles(queue["rde"]),
        proposal=proposals(queue["rating"], suggested, scale),
    )


def finding_list(queue: pd.DataFrame, findings: pd.DataFrame, kind: str) -> pd.DataFrame:
    """The lines of a worklist that have a finding of this kind, with its `reason` and `group`."""
    found = findings[(findings["kind"] == kind) & findings["review"].isin(queue.index)]
    found = found.set_index("review").rename_axis(None)
    return queue.loc[found.index].assign(
        score=found["score"], reason=found["reason"], group=found["group"]
    )


def percentiles(scores: pd.Series) -> pd.Series:
    """The share of the scored reviews that score lower, from 0 to 100."""
    return 100 * (scores.rank(method="min") - 1) / scores.count()


def opposite(ratings: pd.Series, scale: Scale) -> pd.Series:
    """Each rating mirrored on the scale. One that takes no side has no opposite."""
    leans = scale.lean(ratings.to_numpy())
    return pd.Series(scale.rating(-leans), ratings.index).where(scale.side_of_lean(leans) != 0)


def proposals(ratings: pd.Series, suggested: pd.Series, scale: Scale) -> pd.Series:
    """The suggested rating or, where the model sees nothing wrong, the opposite of the given."""
    given, read = (scale.side(values.to_numpy()) for values in (ratings, suggested))
    return suggested.where(given != read, opposite(ratings, scale))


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
