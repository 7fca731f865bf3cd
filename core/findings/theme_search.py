"""Finds and names the themes in passages of complaints. Texts and vectors in, themes out."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.utils import gen_batches

from starlint.core.reviews.languages import languages_of

from .theme_names import content_words, possible_names, unshared_words
from .themes import Theme, unit

Embed = Callable[[Sequence[str]], np.ndarray]
"""Gives a unit vector for each text."""

_MOST_THEMES, _LEAST_REVIEWS = 15, 4
# The cosines and weights were chosen by reading the themes of apps_english, app_reviews, hotels
# and clothing; those for names, of the two app sets, cebab and amazon_musical. These two are taken
# from the file's origin, and the next two as the encoder gives.
_LINKED, _FITS_DESCRIPTION = 0.33, 0.45
_GENERAL_PASSAGE, _GENERAL_NAME = 0.74, 0.68
_UNSHARED_COST, _COMPLAINT_WEIGHT, _NAME_WEIGHT, _TOPIC_SHARE = 0.03, 0.3, 1.5, 0.25
# A name is judged by its fit to the passage that has this share of the others below it.
_OUTERMOST = 0.2
# Clustering takes memory by the square of this.
_MOST_CLUSTERED = 4000
_SUBJECTS, _PLAYED_DOWN = 3, 0.45
_TELLS_LANGUAGE, _SUBJECT_WORDS = 50, 2
_MOST_PASSAGES, _LONGEST_PASSAGE, _PASSAGES_AT_ONCE = 12, 300, 50_000

_BREAK = r"[.!?]+(?:\s|$)|\.{2,}|[\n。！？]|(?<=[a-z]{2})[.!?](?=[A-Z])|\s(?:[Bb]ut|[Hh]owever),?\s"
_STEM = r"\b(\w{1,4})\w*"
_GENERAL = (
    "very bad; worst; terrible experience; very disappointed; waste of time and money; "
    "not recommended; please fix this; please help; I would give zero stars; thank you; I hate it; "
    "so frustrating; never again; I wanted to love this; I am returning it; it is going back; "
    "stay away; return it; one star; not good; I regret buying this; I will not go back"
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
    words = Counter(word for text in sample for word in content_words(text))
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


@dataclass(frozen=True)
class Tone:
    """How one file's complaints sound, apart from what they are about."""

    origin: np.ndarray
    """The average passage of a complaint."""
    from_praise: np.ndarray
    """The way to `origin` from the average passage of praise."""
    general: np.ndarray
    """Remarks that name no fault, such as a bare "terrible"."""

    def severity(self, vectors: np.ndarray) -> np.ndarray:
        """1 for the average complaint, and -1 for the average praise."""
        apart = max(self.from_praise @ self.from_praise, 1e-9)
        return 1 + 2 * (vectors - self.origin) @ self.from_praise / apart

    def specific(self, passages: pd.Series, vectors: np.ndarray) -> np.ndarray:
        wordy = passages.map(content_words).map(bool).to_numpy(bool)
        return wordy & ((vectors @ self.general.T).max(axis=1) < _GENERAL_PASSAGE)

    def faults(self, passages: pd.Series, vectors: np.ndarray) -> np.ndarray:
        """Which passages name a fault, rather than praise or nothing."""
        return self.specific(passages, vectors) & (self.severity(vectors) >= 0)


class Search:
    """The themes of some `passages`, which are indexed by their review.

    `praise` shows how this file's compliments sound, as a complaint often opens with one.
    """

    def __init__(self, passages: pd.Series, praise: list[str], embed: Embed) -> None:
        self._passages, self._embed = passages, embed
        words = Counter(word for text in passages for word in content_words(text))
        subjects = [word for word, _ in words.most_common(_SUBJECTS)] or ["it"]
        remarks = f"{_GENERAL}; {_GENERAL_ABOUT.replace('{}', subjects[0])}".split("; ")
        self.vectors = embed(passages.tolist())
        self.origin = self.vectors.mean(axis=0)
        self._common = np.linalg.qr((embed(subjects) - self.origin).T)[0]
        from_praise = self.origin - (embed(praise).mean(axis=0) if praise else self.origin)
        self.tone = Tone(self.origin, from_praise, embed(remarks))
        self._kindly = self.tone.severity(self.vectors) < 0
        self._specific = self.tone.specific(passages, self.vectors)
        self.faults = self._specific & ~self._kindly

    def themes(self) -> list[Theme]:
        seen, english = self._direction(self.vectors), _is_english(self._passages)
        clusters = [
            members[self.faults[members]]
            for members in _clusters(seen, np.flatnonzero(self._specific)[:_MOST_CLUSTERED])
            # Texts that an English encoder can't read come together, whatever they are about.
            if self._kindly[members].mean() <= 0.5
            and (not english or _is_english(self._passages.iloc[members]))
        ]
        centres = [unit(seen[members].mean(axis=0)) for members in clusters]
        nearest = [self._around(centre, seen) for centre in centres]
        names = [possible_names(self._passages.iloc[rows]) for rows in nearest]
        distinct = list(dict.fromkeys(chain.from_iterable(names)))
        vectors = dict(zip(distinct, self._embed(distinct), strict=True)) if distinct else {}
        found = [
            self._named(centre, rows, {name: vectors[name] for name in possible})
            for centre, rows, possible in zip(centres, nearest, names, strict=True)
            if possible
        ]
        themes: list[Theme] = []
        for _, theme in sorted(filter(None, found), key=lambda pair: -pair[0]):
            if not any(map(theme.resembles, themes)):
                themes.append(theme)
        return themes[:_MOST_THEMES]

    def _around(self, centre: np.ndarray, seen: np.ndarray) -> np.ndarray:
        """The passages that a theme with this centre would hold, the nearest first."""
        rows = np.flatnonzero(Theme("", centre, self.origin).holds(self.vectors) & self.faults)
        return rows[np.argsort(-seen[rows] @ centre, kind="stable")]

    def _named(
        self, centre: np.ndarray, rows: np.ndarray, possible: dict[str, np.ndarray]
    ) -> tuple[float, Theme] | None:
        """A cluster's merit and its theme, or None if it names no fault.

        The name must fit the outer passages too, and say little that only some of them say.
        """
        names, named = list(possible), np.array(list(possible.values()))
        seen = self._direction(named)
        cover = np.quantile(seen @ self._direction(self.vectors[rows]).T, _OUTERMOST, axis=1)
        unshared = unshared_words(names, self._passages.iloc[rows])
        tone = named @ unit(self.tone.from_praise)
        # Squared, as one such word makes a name telling, and several make it one review's story.
        merit = cover + _COMPLAINT_WEIGHT * tone - _UNSHARED_COST * unshared**2
        best = int(np.argmax(merit - (self.tone.severity(named) < 0)))
        # Most of the weight goes to the name, so that the members are what the name says.
        theme = Theme(names[best], unit(centre + _NAME_WEIGHT * seen[best]), self.origin)
        held = theme.holds(self.vectors)
        reviews = self._passages.index[held & self.faults].nunique()
        if reviews < _LEAST_REVIEWS or (self.tone.general @ named[best]).max() >= _GENERAL_NAME:
            return None
        # A mere topic, such as "the room", draws praise too. Then the name must be a complaint.
        # A name that is long enough to state something is held to that if it draws any.
        allowed = _TOPIC_SHARE if len(names[best].split()) <= _SUBJECT_WORDS else 0
        least = 1 if self._kindly[held].mean() > allowed else 0
        if self.tone.severity(named[best]) < least:
            return None
        return reviews * (seen @ centre).max() ** 4, theme

    def _direction(self, vectors: np.ndarray) -> np.ndarray:
        """With the commonest words played down, so that not all about a "card" is one theme."""
        moved = vectors - self.origin
        return unit(moved - _PLAYED_DOWN * moved @ self._common @ self._common.T)


def described_theme(
    name: str, vector: np.ndarray, vectors: np.ndarray, origin: np.ndarray
) -> Theme:
    """A theme from a description's vector, moved halfway to the passages that fit it."""
    centre, seen = unit(vector - origin), unit(vectors - origin)
    if (fitting := seen @ centre >= _FITS_DESCRIPTION).any():
        centre = unit(centre + unit(seen[fitting].mean(axis=0)))
    return Theme(name, centre, origin)


def by_their_words(read: pd.Series, closeness: np.ndarray, unread: pd.Series) -> np.ndarray:
    """Passages × themes: for each unread passage, the share of them that seem as close or closer.

    A word model learns from the `closeness` of the `read` ones, which are a random sample.
    """
    stems = TfidfVectorizer(token_pattern=_STEM, sublinear_tf=True, dtype=np.float32)
    model = Ridge(alpha=0.5, solver="sparse_cg").fit(stems.fit_transform(read), closeness)
    pieces = gen_batches(len(unread), _PASSAGES_AT_ONCE)
    likely = np.concatenate([model.predict(stems.transform(unread.iloc[at])) for at in pieces])
    places = pd.DataFrame(likely.reshape(len(unread), -1)).rank(method="max", ascending=False)
    return places.to_numpy() / len(unread)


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
