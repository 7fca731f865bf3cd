"""What a column looks like, judged on a sample of its cells."""

from functools import cached_property

import numpy as np
import pandas as pd

from .dates import read_dates
from .names import Column, ideas
from .ratings import Ratings, read_ratings
from .text import made_from_stars

_SAMPLE_ROWS = 1000
_MACHINE_MADE = (
    r"(?is)(?:https?://|www\.)\S+|\S+@\S+\.\w+|[\[{]\s*[\"'{\[\d].*[\]}]|[\d\s.,:/+%$€-]+|"
    r"[\w./:=-]*\d[\w./:=-]*|true|false"
)
_OPINION = (
    r"(?i)[!?]|\b(?:good|great|bad|love|nice|best|worst|poor|not|very|excell?ent|perfe[ck]t|awful|"
    r"terrible|amazing|disappoint|ok|fine|super|top|gut|sehr|nicht|schlecht|bien|bon|tr[eè]s|pas|"
    r"buen|mal[oa]?|muy|ottim|molto|pessim|bom|muito|goed|slecht|niet|happy|avoid|broke|work)"
    r"(?:\b|[a-z]{1,3}\b)"
)


class Profile:
    def __init__(self, column: Column, sample: pd.Series, inherited: bool) -> None:
        self.column = column
        self.name = ideas(column)
        self.inherited = inherited
        self.sample = sample.str.strip()
        self.filled = self.sample[self.sample != ""]

    def says(self, names: str) -> bool:
        """Whether the column's name holds any of these ideas."""
        return not self.name.isdisjoint(names.split())

    def says_only(self, names: str) -> bool:
        return self.name <= set(names.split())

    def share(self, pattern: str) -> float:
        return float(self.filled.str.fullmatch(pattern).mean()) if len(self.filled) else 0.0

    @cached_property
    def variety(self) -> float:
        """Distinct cells over filled cells."""
        return self.filled.nunique() / max(len(self.filled), 1)

    @cached_property
    def words(self) -> float:
        """Words in a filled cell. Where a script has no spaces, three characters count as one."""
        if self.filled.empty:
            return 0.0
        unspaced = self.filled.str.count("[\u0e00-\u0e7f\u3040-\u9fff]") // 3
        return float((self.filled.str.count(r"\s+") + 1 + unspaced).mean())

    @cached_property
    def bulk(self) -> float:
        """Words in a row, empty ones included."""
        return self.words * len(self.filled) / len(self.sample)

    @cached_property
    def written(self) -> bool:
        """Whether people wrote it: not numbers, codes, links or dates."""
        dated = self.words < 9 and self.dated > 0.8
        return len(self.filled) > 0 and self.share(_MACHINE_MADE) <= 0.6 and not dated

    @cached_property
    def opinionated(self) -> bool:
        distinct = self.filled.drop_duplicates()
        judging = distinct.str.contains(_OPINION) | made_from_stars(distinct)
        return bool(judging.sum() > 0.2 * len(distinct))

    @cached_property
    def personal(self) -> bool:
        """Whether it holds people's names, such as "Ana B."."""
        named = self.share("[A-ZÀ-Ý][a-zß-ÿ]+(?: [A-ZÀ-Ý][a-zß-ÿ]*\\.?){0,2}")
        return named > 0.7 and not self.opinionated

    @cached_property
    def dated(self) -> float:
        """The share of filled cells that hold a date."""
        cells = self.filled.head(100)
        return float(np.mean(~np.isnat(read_dates(cells).values))) if len(cells) else 0.0

    @cached_property
    def ratings(self) -> Ratings:
        return read_ratings(self.sample, self.column)

    @cached_property
    def rated(self) -> float:
        """The share of cells that are not blank and read as ratings."""
        return np.isfinite(self.ratings.values).sum() / max((~self.ratings.blank).sum(), 1)


def profile_columns(cells: pd.DataFrame, inherited: set[Column]) -> list[Profile]:
    # At random, since exports are often sorted and a stride can fall in step with a pattern.
    rows = np.random.default_rng(0).choice(len(cells), min(len(cells), _SAMPLE_ROWS), replace=False)
    sample = cells.iloc[np.sort(rows)]
    return [Profile(column, sample[column], column in inherited) for column in cells.columns]
