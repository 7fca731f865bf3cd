"""What a column looks like, judged on a sample of its cells."""

import re
from collections import Counter
from functools import cached_property

import numpy as np
import pandas as pd

from .dates import read_dates
from .names import Column, ideas
from .ratings import Ratings, bare_ratings, read_ratings
from .scale import Floats
from .table import Table
from .text import lists_records, made_from_stars, unfolded

_SAMPLE_ROWS = 1000
_MACHINE_MADE = (
    r"(?is)(?:https?://|www\.)\S+|\S+@\S+\.\w+|[\[{]\s*[\"'{\[\d].*[\]}]|[\d\s.,:/+%$€-]+|"
    r'[\w./:=-]*\d[\w./:=-]*|true|false|="\w*"'
)
_OPINION = (
    r"(?i)[!?]|\b(?:good|great|bad|love|nice|best|worst|poor|not|very|excell?ent|perfe[ck]t|awful|"
    r"terrible|amazing|disappoint|ok|fine|super|top|gut|sehr|nicht|schlecht|bien|bon|tr[eè]s|pas|"
    r"buen|mal[oa]?|muy|ottim|molto|pessim|bom|muito|goed|slecht|niet|happy|avoid|broke|work)"
    r"(?:\b|[a-z]{1,3}\b)"
)
_REPLY = (
    r"(?i)^(?:dear|hi|hello|hallo|liebe|bonjour|cher|hola|estimad|gentile|ol[aá])[ers]*\b|"
    r"^thank(?:s| you),|thank(?:s| you)[\w ]{0,12} for (?:your|taking|sharing|letting|the kind)|"
    r"we(?: are|.re)[\w ]{0,10} (?:sorry|glad|delighted)|sorry to hear|we ap(?:olog|preciate)|"
    r"our team|dank für (?:ihr|dein)|merci (?:pour votre|d.avoir)|gracias por (?:tu|su)|"
    r"grazie per (?:la|aver)|obrigad[oa] pel|bedankt voor|спасибо за (?:ваш|отзыв)|"
    r"感谢您|亲爱的|ご利用|고객님"
)
# Where a script has no spaces, two characters stand for a word.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{1,2}|\b\w{1,5}")


class Profile:
    def __init__(self, column: Column, sample: pd.Series, table: Table) -> None:
        self.column = column
        self.heading = table.heading(column)
        self.inherited = column in table.inherited
        self.sample = sample.str.strip()
        self.listed = False  # whether its cells list answers, or else photos or replies
        if (listing := lists_records(self.sample)).any():
            bare = bare_ratings(self.sample)
            # One short value in each list is a rating, if it is anything.
            self.listed = bool((bare[listing].str.len() > 30).mean() > 0.5)
            self.sample = unfolded(self.sample) if self.listed else bare
        self.filled = self.sample[~self.sample.isin(("", '=""'))]
        self.name = ideas(self.heading)
        if "link" in self.name:  # "urlDrugName" holds names
            links = self.filled.empty or self.share(r"(?s).*(/|www\.).*") > 0.5
            self.name = self.name - {"link"} | ({"other"} if links else set())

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
    def distinct(self) -> pd.Series:
        return self.filled.drop_duplicates()

    @cached_property
    def opinions(self) -> float:
        """The share of distinct cells that praise or blame."""
        judging = self.distinct.str.contains(_OPINION) | made_from_stars(self.distinct)
        return judging.sum() / max(len(judging), 1)

    @property
    def opinionated(self) -> bool:
        few = len(self.distinct) < 10 and self.variety <= 0.5  # "Top" may be one of four options
        return self.opinions > (0.5 if few or self.capitalised else 0.2)

    @cached_property
    def capitalised(self) -> bool:
        """Whether its phrases are written as the names of books, jobs and towns are."""
        upper, lower = (
            self.distinct.str.count(rf"[ (][{first}][a-zß-ÿа-я]{{3}}").sum()
            for first in ("A-ZÀ-ÝА-Я", "a-zà-ÿа-я")
        )
        sentences = self.distinct.str.endswith((".", "!")).mean() > 0.5
        return bool(upper > max(2 * lower, 2) and not sentences)

    @cached_property
    def answering(self) -> bool:
        """Whether it holds a shop's replies: thanks to the reviewer, or set phrases."""
        cells = self.distinct.head(200)
        if len(cells) < 3 or self.words < 6:
            return False
        found = (stems(cell) for cell in cells)
        phrases = [{*zip(s, s[1:], s[2:], strict=False)} for s in found]
        counts = Counter(phrase for some in phrases for phrase in some)
        common = {phrase for phrase, count in counts.items() if count > max(len(cells) / 4, 2)}
        set_share = np.mean([len(some & common) / max(len(some), 1) for some in phrases])
        return bool(set_share > 0.6 or self.thanking)

    @cached_property
    def thanking(self) -> bool:
        """Whether most cells greet or thank a reviewer."""
        return bool(self.distinct.head(200).str.contains(_REPLY).mean() > 0.5)

    def predicts(self, ratings: Floats) -> float:
        """The correlation of the ratings with those that the cells' words lead one to expect."""
        pairs = pd.DataFrame({0: expected_ratings(self.sample, ratings), 1: ratings})
        return float(np.nan_to_num(pairs.corr().loc[0, 1]))

    def is_fixed_by(self, other: "Profile") -> bool:
        """Whether it never varies among the rows that share a cell of `other`."""
        return bool(self.sample.groupby(other.sample).nunique().max() == 1)

    def is_filled_with(self, other: "Profile") -> bool:
        """Whether the two are filled in the same rows, which are not all."""
        return len(self.filled) < len(self.sample) and self.filled.index.equals(other.filled.index)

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
        return read_ratings(self.sample, self.heading)

    @cached_property
    def rated(self) -> float:
        """The share of cells that are not blank and read as ratings."""
        return np.isfinite(self.ratings.values).sum() / max((~self.ratings.blank).sum(), 1)


def stems(text: str) -> list[str]:
    return _WORD.findall(text[:500].lower())


def expected_ratings(texts: pd.Series, ratings: Floats) -> Floats:
    """For each text, the mean rating of the other texts that share its words; NaN without words."""
    uses = pd.Series([list(set(stems(text))) for text in texts]).explode().dropna()
    middle = pd.Series(ratings).mean()
    own = pd.Series(ratings[uses.index] - middle, index=uses.index)
    users = own.groupby(uses.to_numpy())
    others = users.transform("count") - own.notna() + 1  # one more, so that rare words say less
    leans = (users.transform("sum") - own.fillna(0)) / others
    return leans.groupby(level=0).mean().reindex(range(len(texts))).to_numpy() + middle


def sample_rows(count: int) -> np.ndarray:
    # At random, since exports are often sorted and a stride can fall in step with a pattern.
    return np.sort(np.random.default_rng(0).choice(count, min(count, _SAMPLE_ROWS), replace=False))


def profile_columns(table: Table) -> list[Profile]:
    # Rows that a scraper wrote twice would make every column seem to repeat.
    sample = table.cells.iloc[sample_rows(len(table.cells))].drop_duplicates()
    return [Profile(column, sample[column], table) for column in sample]
