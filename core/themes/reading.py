"""Gives each passage its terms, a vector for its subject, and a tone: complaint or praise.

The encoder reads as many passages as the budget allows. A word model learns from those to estimate
the vectors of the rest, so past the budget the cost is that of counting words.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from . import remarks
from .clauses import Cutter
from .language import Language, is_english
from .linear import ridge, unit
from .theme import COMPLAINT, Embed
from .wishes import WishModel
from .words import terms_of

_DIMENSIONS = 128  # principal components of the encoder's vectors; all 384 found no better themes
_COMPLAINTS_SHARE = 0.7  # of the budget, unless the praise needs less than the rest
_BYTES_PER_TOKEN = 4.2  # in English reviews
_ESTIMATE_PENALTY = 0.5  # low, as most words are rare and each has its own meaning
_FEW = 100  # passages
_PRAISING = 0.6  # a review with a higher lean first stands for praise
_MAY_COMPLAIN = 0.4  # below this lean, a passage that sounds like a complaint is taken for one
_NEVER_COMPLAINS = 0.8  # above this lean, every passage stands for praise
_TURN_WEIGHT = 4  # of other passages, as few teach how a mild complaint is worded
_AFTER_THE_TURN = 1  # log-odds that the complaint follows "but" and does not precede it
_WISH_TONE = 2  # log-odds; a wish is at least this plain a complaint
LEAN_WEIGHT = 3
"""The log-odds that a review's lean adds to its passages' tones."""
PLAIN_WEIGHT = 1.4
"""The log-odds that a passage loses for each standard deviation by which it sounds like the good
remarks. Ratings alone teach that "the food was good" complains, as it opens so many complaints."""
COMPLAINT_PRIOR = 0.8
"""Log-odds in favour of a complaint, as those under good ratings are worded mildly."""


@dataclass(frozen=True)
class Passages:
    """Some reviews' passages, with a row for each in every field.

    Attributes:
        texts: Indexed by the review.
        terms: TF-IDF of the reader's `vocabulary`.
        vectors: Unit vectors that hold the subject, without the difference of praise and complaint.
        tones: The log-odds that the passage complains. A wish does.
        wishes: The log-odds that it asks for something.
    """

    texts: pd.Series
    terms: sparse.csr_array
    vectors: np.ndarray
    tones: np.ndarray
    wishes: np.ndarray

    @property
    def origin(self) -> np.ndarray:
        """What all have in common. A few passages' mean would be their commonest subject."""
        return self.vectors.sum(axis=0) / (len(self.vectors) + _FEW)

    def of_kind(self, kind: str, doubt: float = 0) -> Self:
        """Those that complain, or those that don't, and those that miss it by up to `doubt`."""
        rows = np.flatnonzero((self.tones if kind == COMPLAINT else -self.tones) > -doubt)
        fields = self.terms, self.vectors, self.tones, self.wishes
        return type(self)(self.texts.iloc[rows], *(each[rows] for each in fields))


class PassageReader:
    """Learns from a sample of a file's reviews how to read all of its passages.

    Args:
        reviews: The sample, in random order, with each `text` and its `lean` from -1 for a
            complaint to 1 for praise.
        embed: The sentence encoder.
        budget: How many tokens the encoder may read.

    Attributes:
        vocabulary: The terms, in the order of their columns.
        sample: The sample's passages.
        general: The vectors of remarks that have no subject.
        language: Its function words.
        wishing: Tells its wishes.
    """

    def __init__(self, reviews: pd.DataFrame, embed: Embed, budget: int) -> None:
        # The remarks give even a tiny or one-sided file examples of both tones.
        self._cutter = Cutter(reviews["text"])
        cut, known = self._cutter.cut(reviews["text"]), [*remarks.BAD, *remarks.GOOD]
        own, turns = cut["text"], np.r_[np.zeros(len(known), bool), cut["turns"]]
        texts = pd.Series([*known, *own], dtype="str")
        leans = np.r_[[-1] * len(remarks.BAD), [1] * len(remarks.GOOD), reviews["lean"][own.index]]
        self._embed = embed
        self._words = TfidfVectorizer(analyzer=terms_of, min_df=2, binary=True, dtype=np.float32)
        terms = sparse.csr_array(self._words.fit_transform(texts))
        self.vocabulary: np.ndarray = self._words.get_feature_names_out()

        by_words = _tone_model(terms, leans < 0, leans > _PRAISING).decision_function(terms)
        read = _within_budget(texts, by_words > leans, budget)
        self._learn_vectors(texts[read], terms[read])

        # A mixed review has passages of both tones, so the first model sorts them for the second.
        vectors = self._vectors(texts, terms)
        self._plain = unit(
            vectors[: len(remarks.BAD)].mean(axis=0)
            - vectors[len(remarks.BAD) : len(known)].mean(axis=0)
        )
        self._plain *= PLAIN_WEIGHT / max((vectors @ self._plain).std(), 1e-6)
        plainly = np.minimum(vectors @ self._plain, 0)
        mild = _reservations(by_words + plainly, turns & (leans > 0))
        by_words = _tone_model(terms, leans < 0, leans > _PRAISING, mild).decision_function(terms)
        by_words = by_words + plainly
        complains = (by_words > 0) & (leans < _MAY_COMPLAIN)
        complains[: len(remarks.BAD)] = True
        praises = ((by_words < 0) & (leans > 0)) | (leans > _NEVER_COMPLAINS)
        features = sparse.hstack([terms, sparse.csr_array(vectors)], format="csr")
        self._tone = _tone_model(features, complains, praises, mild)
        self._mood = unit(vectors[complains].mean(axis=0) - vectors[praises].mean(axis=0))
        self.general = self.embed([*known, *remarks.NEUTRAL])
        english = is_english(own)
        self.wishing = WishModel(self.vocabulary, english)
        self.sample = self._passages(own, terms[len(known) :], reviews["lean"][own.index])
        self.language = Language.of(own, self.sample.tones > 0, english)

    def read(self, reviews: pd.DataFrame) -> Passages:
        """The passages of further `reviews`, which have a `text` and a `lean`."""
        texts = self._cutter.cut(reviews["text"])["text"]
        return self._passages(texts, self.terms(texts), reviews["lean"][texts.index])

    def read_phrases(self, phrases: Sequence[str]) -> Passages:
        """Reads `phrases` on their own, by the word model."""
        texts = pd.Series(phrases, dtype="str")
        return self._passages(texts, self.terms(texts), pd.Series(0, texts.index))

    def terms(self, texts: Sequence[str] | pd.Series) -> sparse.csr_array:
        """The `texts` as rows of `Passages.terms`."""
        if not len(texts):
            return sparse.csr_array((0, len(self.vocabulary)), dtype=np.float32)
        return sparse.csr_array(self._words.transform(texts))

    def columns(self, terms: Sequence[str]) -> list[int]:
        """Those of the `terms` that are in the `vocabulary`."""
        places = self._words.vocabulary_
        return [places[term] for term in terms if term in places]

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """The `texts` as rows of `Passages.vectors`, read by the encoder itself."""
        return self._subjects(unit((self._embed(texts) - self._origin) @ self._axes))

    def cosines(self, texts: Sequence[str], others: Sequence[str]) -> np.ndarray:
        """The encoder's own cosine of each of the `texts` with its partner among the `others`."""
        return np.asarray((self._embed(texts) * self._embed(others)).sum(axis=1))

    def nearest(self, texts: Sequence[str]) -> np.ndarray:
        """The cosine of each of the `texts` with the most similar passage that the encoder read."""
        vectors = self._embed(texts)
        return (self._read_vectors @ (vectors @ self._axes).T).max(axis=0) + vectors @ self._origin

    def _learn_vectors(self, texts: pd.Series, terms: sparse.csr_array) -> None:
        vectors = self._embed(texts.tolist()).astype(np.float32)
        self._origin = vectors.mean(axis=0)
        moved = vectors - self._origin
        self._axes = np.linalg.eigh(moved.T @ moved)[1][:, ::-1][:, :_DIMENSIONS].copy()
        reduced = moved @ self._axes
        self._estimator = ridge(terms, reduced[:, :0], reduced, _ESTIMATE_PENALTY)[0]
        first = ~texts.duplicated().to_numpy()
        self._read_texts, self._read_vectors = pd.Index(texts[first]), reduced[first]

    def _passages(self, texts: pd.Series, terms: sparse.csr_array, leans: pd.Series) -> Passages:
        vectors = self._vectors(texts, terms)
        of_terms, of_vectors = np.split(self._tone.coef_[0], [len(self.vocabulary)])
        tones = terms @ of_terms + vectors @ of_vectors + self._tone.intercept_
        tones += np.minimum(vectors @ self._plain, 0) / 2
        tones = tones + COMPLAINT_PRIOR - LEAN_WEIGHT * leans.to_numpy()
        wishes = self.wishing.odds(terms)
        tones = np.where(wishes > 0, np.maximum(tones, _WISH_TONE), tones)
        return Passages(texts, terms, self._subjects(vectors), tones, wishes)

    def _vectors(self, texts: pd.Series, terms: sparse.csr_array) -> np.ndarray:
        vectors, places = terms @ self._estimator, self._read_texts.get_indexer(pd.Index(texts))
        vectors[places >= 0] = self._read_vectors[places[places >= 0]]
        return unit(vectors)

    def _subjects(self, vectors: np.ndarray) -> np.ndarray:
        return unit(vectors - np.outer(vectors @ self._mood, self._mood))


def _tone_model(
    features: sparse.csr_array,
    complains: np.ndarray,
    praises: np.ndarray,
    mild: np.ndarray | bool = False,
) -> LogisticRegression:
    """Learns which passages complain. The `mild` ones do, and both tones weigh the same in all."""
    complains, known = complains | mild, complains | praises | mild
    weights = np.where(mild, _TURN_WEIGHT, 1.0) * known
    weights *= known.sum() / 2 / np.bincount(complains, weights)[complains.astype(int)]
    model = LogisticRegression(tol=1e-3, max_iter=1000)
    return model.fit(features[known], complains[known], weights[known])


def _reservations(tones: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """Of each passage that `turns` and the one before it, the less pleased by their `tones`.

    Under a good rating that is a complaint, as in "lovely, but a bit tight". Ratings alone would
    teach that such mild wordings are praise.
    """
    after, found = np.flatnonzero(turns), np.zeros(len(turns), bool)
    found[after - (tones[after] + _AFTER_THE_TURN < tones[after - 1])] = True
    return found


def _within_budget(texts: pd.Series, complains: np.ndarray, budget: int) -> np.ndarray:
    """Which `texts` the encoder reads: the first of each tone. A repeated one costs nothing."""
    tokens = texts.str.encode("utf-8").str.len() / _BYTES_PER_TOKEN + 2
    costs = np.where(texts.duplicated(), 0, tokens)
    turns = np.where(
        complains,
        np.cumsum(costs * complains) / _COMPLAINTS_SHARE,
        np.cumsum(costs * ~complains) / (1 - _COMPLAINTS_SHARE),
    )
    order = turns.argsort(kind="stable")
    return texts.isin(texts.iloc[order[np.cumsum(costs[order]) <= budget]]).to_numpy()
