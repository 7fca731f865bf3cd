"""A theme as it is defined, and the lines that say which reviews raise it."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

Embed = Callable[[Sequence[str]], np.ndarray]
"""Gives a sentence encoder's unit vector for each text."""
Judge = Callable[[list[str]], np.ndarray]
"""Gives each passage's lean, from -1 for a complaint to 1 for praise."""

COMPLAINT, PRAISE = KINDS = "complaint", "praise"
FOUND, NEW, GIVEN, ADDED = "found", "new", "given", "added"
"""Where a theme comes from: a search, a search of what a list left over, a file, or a person."""

LINE_TYPES = {
    "review": "int64",
    "theme": "str",
    "part": "str",
    "passage": "str",
    "score": "float32",
    "closeness": "float32",
}
"""The columns of a table of lines. There is a line for each review that may raise a theme, and a
further one for each `part` that it raises. `theme` is a key, a `score` of 1 or more makes it
a member, and `closeness` is how well the review's `passage` shows the theme: below 1, unless it
is `QUOTED`. In a large file only a sample's lines have a passage."""
LEAST_SCORE = 0.5
"""A review with less is no near miss, and gets no line."""
MOST_QUOTES = 3
QUOTED = 1
"""The `closeness` from which a line is one of its theme's quotes."""
SPECIFIC, VAGUE = "specific", "vague"
"""In place of a theme's key: each complaint has one such line, by whether it names any fault."""
WISHES = "wishes"
"""The key of the one theme that is told by its wording: the passages that ask for something."""


@dataclass(frozen=True)
class Theme:
    """What it takes to count a theme in any file.

    Attributes:
        key: Stays the same when the theme is renamed, or passed on to another audit.
        kind: `COMPLAINT` or `PRAISE`.
        origin: `FOUND`, `NEW`, `GIVEN` or `ADDED`.
        keywords: The words that a search found for it. A theme without any is counted by the
            meaning of its name, `description` and `examples`.
        parts: The keywords of each part, by the part's name.
    """

    key: str
    kind: str
    name: str
    origin: str
    description: str = ""
    examples: list[str] = field(default_factory=list)
    keywords: list[str] = field(default_factory=list)
    parts: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def new(cls, kind: str, name: str, origin: str, **meaning: Any) -> Self:
        """A theme whose key follows from what defines it. `meaning` has the other fields."""
        defining = repr((kind, name, origin, sorted(meaning.items())))
        return cls(
            hashlib.sha256(defining.encode()).hexdigest()[:12], kind, name, origin, **meaning
        )


def closest_quoted(lines: pd.DataFrame) -> pd.DataFrame:
    """The `lines` of a theme that no search made, with its closest members as quotes if none is."""
    closeness = lines["closeness"].where((lines["passage"] != "") & (lines["score"] >= 1))
    if closeness.max() >= QUOTED:
        return lines
    places = closeness.rank(method="first", ascending=False)
    return lines.assign(closeness=lines["closeness"] + QUOTED * (places <= MOST_QUOTES))


def no_lines() -> pd.DataFrame:
    """An empty table with the `LINE_TYPES`."""
    return pd.DataFrame(columns=list(LINE_TYPES)).astype(LINE_TYPES)
