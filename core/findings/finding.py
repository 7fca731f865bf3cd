"""The shape that every finding has, and what a kind of finding declares."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .corpus import Corpus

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
    spare: Callable[[pd.Series, pd.Series], pd.Index] | None = None
    """Given the flagged reviews' groups and all splits: those that stay if the kind is dropped."""


def flag(
    reviews: pd.Index,
    score: pd.Series | np.ndarray | float,
    reason: pd.Series | str,
    group: pd.Series | None = None,
) -> pd.DataFrame:
    """A finder's result. A series is matched to `reviews` by its index, and may hold more."""
    columns = {"score": score, "group": group, "reason": reason}
    found = pd.DataFrame(columns, index=reviews.rename(None))
    largest_first = (
        found["group"].value_counts(sort=False).sort_values(ascending=False, kind="stable")
    )
    found["group"] = found["group"].map(
        pd.Series(range(1, len(largest_first) + 1), largest_first.index)
    )
    return found.astype({column: COLUMNS[column] for column in found})
