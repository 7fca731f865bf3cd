"""Finds and names the themes in passages of complaints. Texts and vectors in, themes out."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.utils import gen_batches

from starlint.core.reviews.languages import languages_of

from .themes import Theme, unit

Embed = Callable[[Sequence[str]], np.ndarray]
"""Gives a unit vector for each text."""

_MOST_THEMES, _LEAST_REVIEWS = 15, 4
# The cosines and weights were chosen by reading the themes of apps_english, app_reviews, hotels
# and clothing. These two are taken from the file's origin, and the next two as the encoder gives.
_LINKED, _FITS_DESCRIPTION = 0.33, 0.45
_GENERAL_PASSAGE, _GENERAL_NAME = 0.74, 0.68
_WORD_COST, _COMPLAINT_WEIGHT, _TOPIC_SHARE = 0.012, 0.35, 0.25
# Clustering takes memory by the square of this.
_MOST_CLUSTERED = 4000
_SUBJECTS, _PLAYED_DOWN = 3, 0.45
_TELLS_LANGUAGE = 50
_NAME_WORDS, _NAME_CANDIDATES = range(2, 8), 16
_MOST_PASSAGES, _LONGEST_PASSAGE, _PASSAGES_AT_ONCE = 12, 300, 50_000

_BREAK = r"[.!?]+(?:\s|$)|\.{2,}|[\n。！？]|\s(?:[Bb]ut|[Hh]owever),?\s"
_CLAUSE_BREAK = r"[,;:()]|\s(?:and|because|so|-)\s"
_OPENING = re.compile(
    r"^(?:(?:and|so|also|now|then|still|just|the|this|my|our|your|there (?:is|was|are)|"
    r"(?:i|we|they|you|it)(?:['’]?(?:m|s|re|ve)| (?:am|is|are|was|were))?)\s+)+",
    re.IGNORECASE,
)
_GENERAL = (
    "very bad; terrible experience; very disappointed; waste of time and money; not recommended; "
    "please fix this; please help; I would give zero stars; thank you; I hate it; so frustrating; "
    "never again; I wanted to love this; I am returning it; it is going back; stay away"
)
_GENERAL_ABOUT = "very bad {}; worst {} ever; do not use {}; I hate this {}; this {} sucks; good {}"


def passages_of(texts: pd.Series) -> pd.Series:
    """Each text's first sentences and clauses, under its index. A complaint may raise several."""
    opening = texts.str.slice(0, _MOST_PASSAGES * _LONGEST_PASSAGE)
    pieces = opening.str.split(_BREAK, regex=True).explode().astype("str").str.strip(" ,;:-")
    pieces = pieces[pieces.str.len() >= 4].str.slice(0, _LONGEST_PASSAGE)
    return pieces.groupby(level=0).head(_MOST_PASSAGES)


def without_brands(passages: pd.Series, products: pd.Series) -> pd.Series:
    """Takes out the names that many passages share, or all that use one would be a theme."""
    sample = passages.head(_MOST_CLUSTERED)
    if not _is_english(sample):  # German capitalises every noun.
        return passages
    words = Counter(word for text in sample for word in _content_words(text))
    capitalised = Counter(re.findall(r"(?<=[a-z] )[A-Z][a-z]+", "\n".join(sample)))
    named = set(products.drop_duplicates().str.lower())
    brands = [
        word
        for word, count in words.most_common(30)
        if word in named or capitalised[word.title()] > max(count / 4, 5)
    ]
    if not brands:
        return passages
    return passages.str.replace(rf"(?i)\b(?:{'|'.join(brands)})\b ?", "", regex=True)


class Search:
    """The themes of some `passages`, which are indexed by their review.

    `praise` shows how this file's compliments sound, as a complaint often opens with one.
    """

    def __init__(self, passages: pd.Series, praise: list[str], embed: Embed) -> None:
        self._passages, self._embed = passages, embed
        words = Counter(word for text in passages for word in _content_words(text))
        subjects = [word for word, _ in words.most_common(_SUBJECTS)] or ["it"]
        remarks = f"{_GENERAL}; {_GENERAL_ABOUT.replace('{}', subjects[0])}".split("; ")
        self.vectors, self._general = embed(passages.tolist()), embed(remarks)
        self.origin = self.vectors.mean(axis=0)
        self._common = np.linalg.qr((embed(subjects) - self.origin).T)[0]
        self._from_praise = self.origin - (embed(praise).mean(axis=0) if praise else self.origin)
        self._kindly = self._severity(self.vectors) < 0
        wordy = passages.map(_content_words).map(bool).to_numpy(bool)
        self._specific = wordy & ((self.vectors @ self._general.T).max(axis=1) < _GENERAL_PASSAGE)
        self.faults = self._specific & ~self._kindly
        """Which passages name a fault, rather than praise or a bare "terrible"."""

    def themes(self) -> list[Theme]:
        rows, english = (
            np.flatnonzero(self._specific)[:_MOST_CLUSTERED],
            _is_english(self._passages),
        )
        found = [
            self._named(members[self.faults[members]])
            for members in _clusters(self._direction(self.vectors), rows)
            # Texts that an English encoder can't read come together, whatever they are about.
            if self._kindly[members].mean() <= 0.5
            and (not english or _is_english(self._passages.iloc[members]))
        ]
        themes: list[Theme] = []
        for _, theme in sorted(filter(None, found), key=lambda pair: -pair[0]):
            if not any(map(theme.resembles, themes)):
                themes.append(theme)
        return themes[:_MOST_THEMES]

    def _named(self, members: np.ndarray) -> tuple[float, Theme] | None:
        """A cluster's merit and its theme, or None if it names no fault."""
        seen = self._direction(self.vectors[members])
        centre = unit(seen.mean(axis=0))
        nearest = members[np.argsort(-seen @ centre, kind="stable")]
        names = _possible_names(self._passages.iloc[nearest])
        named = self._embed(names)
        fit, words = self._direction(named) @ centre, np.array([len(n.split()) for n in names])
        tone = named @ unit(self._from_praise)
        best = int(np.argmax(fit + _COMPLAINT_WEIGHT * tone - _WORD_COST * words))
        # Half the weight goes to the name, so that the members are what the name says.
        theme = Theme(names[best], unit(centre + self._direction(named[best])), self.origin)
        held = theme.holds(self.vectors)
        reviews = self._passages.index[held & self.faults].nunique()
        if reviews < _LEAST_REVIEWS or (self._general @ named[best]).max() >= _GENERAL_NAME:
            return None
        # A mere topic, such as "the room", draws praise too. Then the name must be a complaint.
        if self._kindly[held].mean() > _TOPIC_SHARE and self._severity(named[best]) < 1:
            return None
        return reviews * fit[best] ** 4, theme

    def _direction(self, vectors: np.ndarray) -> np.ndarray:
        """With the commonest words played down, so that not all about a "card" is one theme."""
        moved = vectors - self.origin
        return unit(moved - _PLAYED_DOWN * moved @ self._common @ self._common.T)

    def _severity(self, vectors: np.ndarray) -> np.ndarray:
        """1 for the average complaint, and -1 for the average praise."""
        apart = max(self._from_praise @ self._from_praise, 1e-9)
        return 1 + 2 * (vectors - self.origin) @ self._from_praise / apart


def described_theme(
    name: str, vector: np.ndarray, vectors: np.ndarray, origin: np.ndarray
) -> Theme:
    """A theme from a description's vector, moved halfway to the passages that fit it."""
    centre, seen = unit(vector - origin), unit(vectors - origin)
    if (fitting := seen @ centre >= _FITS_DESCRIPTION).any():
        centre = unit(centre + unit(seen[fitting].mean(axis=0)))
    return Theme(name, centre, origin)


def by_their_words(read: pd.Series, held: np.ndarray, unread: pd.Series) -> np.ndarray:
    """Passages × themes, for passages that the encoder did not read.

    A word model learns from the `read` ones, a random sample, which themes `held` them. Each
    theme then takes the same share of the others, likeliest first.
    """
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, dtype=np.float32)
    model = Ridge(alpha=1.0, solver="sparse_cg").fit(words.fit_transform(read), held.astype(float))
    pieces = gen_batches(len(unread), _PASSAGES_AT_ONCE)
    likely = np.concatenate([model.predict(words.transform(unread.iloc[at])) for at in pieces])
    likely = likely.reshape(len(unread), -1)
    cuts = list(map(np.quantile, likely.T, 1 - held.mean(axis=0)))
    return (likely >= cuts) & held.any(axis=0)


def _clusters(seen: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
    """The largest groups among `rows`, by average linkage."""
    if len(rows) < _LEAST_REVIEWS:
        return []
    labels = AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=1 - _LINKED
    ).fit_predict(1 - seen[rows] @ seen[rows].T)
    sizes = pd.Series(labels).value_counts().head(3 * _MOST_THEMES)
    return [rows[labels == label] for label in sizes.index[sizes >= _LEAST_REVIEWS]]


def _is_english(passages: pd.Series) -> bool:
    """By the passages that are long enough to tell. Without several, it is taken to be."""
    telling = passages[passages.str.len() > _TELLS_LANGUAGE].head(100)
    return len(telling) < 4 or (languages_of(telling) == "en").mean() > 0.5


def _possible_names(passages: pd.Series) -> list[str]:
    """The short ones among the first passages and their clauses."""
    clauses = (clause for text in passages for clause in (text, *re.split(_CLAUSE_BREAK, text)))
    names = [name for name in dict.fromkeys(map(_as_name, clauses)) if _content_words(name)]
    short = [name for name in names if len(name.split()) in _NAME_WORDS][:_NAME_CANDIDATES]
    return short or [" ".join(name.split()[: _NAME_WORDS[-1]])[:60] for name in names or passages]


def _as_name(clause: str) -> str:
    words = " ".join(re.sub(r'[!?.,;:()"“”*\U0001f000-\U0001faff☀-➿]', " ", clause).split())
    name = _OPENING.sub("", words.lower() if words.isupper() else words)
    return name[:1].upper() + name[1:]


def _content_words(text: str) -> list[str]:
    words = dict.fromkeys(re.findall(r"[^\W\d_]{3,}", text.lower()))
    return [word for word in words if word not in ENGLISH_STOP_WORDS]
