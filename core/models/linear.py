"""Cheap readers: ridge regression on words, or on an encoder's frozen activations."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.pipeline import FeatureUnion

from starlint.core.progress import Progress, no_progress
from starlint.core.reviews.scale import Scale

from .protocols import TextFunction, Workers
from .sampling import FOLDS

# A word, or any other single mark but a comma or full stop: emoji and "!" carry opinion.
_TOKEN = r"\w+|[^\w\s.,]"
# The word model learns from a sample of a larger file, so its memory does not grow with it.
_MOST_TRAINING_TEXTS = 50_000
_TEXTS_AT_ONCE = 20_000
# Runs of letters make up for misspelt and inflected words in a small file. They take five times
# as long, and a large file has seen those words.
_MOST_CHARACTERS_FOR_LETTERS = 1_000_000


def ridge() -> RidgeCV:
    """A ridge head that picks its own penalty, since activations come in every scale."""
    return RidgeCV(alphas=np.logspace(-2, 4, 13))


def side_weights(leans: np.ndarray) -> np.ndarray:
    """Weights that halve, in logarithms, the gap between the sides' numbers of reviews.

    Without them, a text that a model can't place is read as lying on the commoner side.
    """
    sides = Scale.side_of_lean(leans).astype(int)
    counts = np.bincount(sides + 1, minlength=3)
    return np.where(sides == 0, 1, np.sqrt((counts[0] + counts[2]) / 2 / counts[sides + 1]))


class WordModel:
    """Ridge on TF-IDF of words and pairs: a model for each fold, fitted on the other folds.

    It learns from the texts whose lean is not NaN.
    """

    def __init__(self, texts: pd.Series, leans: np.ndarray, folds: np.ndarray) -> None:
        tfidf = partial(TfidfVectorizer, min_df=2, sublinear_tf=True)
        kinds = [("words", tfidf(token_pattern=_TOKEN, ngram_range=(1, 2)))]
        if texts.str.len().sum() <= _MOST_CHARACTERS_FOR_LETTERS:
            kinds.append(("letters", tfidf(analyzer="char_wb", ngram_range=(2, 5))))
        self._words = FeatureUnion(kinds)
        known = np.flatnonzero(~np.isnan(leans))
        sample = np.sort(np.random.default_rng(0).permutation(known)[:_MOST_TRAINING_TEXTS])
        self._offsets, self._weights = np.zeros(FOLDS), np.zeros((0, FOLDS))
        try:
            features = self._words.fit_transform(texts.iloc[sample])
        except ValueError:  # No word occurs twice, so words say nothing.
            return
        self._weights = np.zeros((features.shape[1], FOLDS))
        for fold in np.unique(folds):
            others = folds[sample] != fold
            if not others.any():
                continue
            model = Ridge(alpha=2.0 * len(kinds), solver="sparse_cg")
            model.fit(features[others], leans[sample][others], side_weights(leans[sample][others]))
            self._offsets[fold], self._weights[:, fold] = model.intercept_, model.coef_

    def read(self, texts: list[str], progress: Progress = no_progress) -> dict[str, np.ndarray]:
        """`leans` is texts × folds."""
        if not len(self._weights):
            return {"leans": np.zeros((len(texts), FOLDS))}
        return {"leans": self._words.transform(texts) @ self._weights + self._offsets}


def word_leans(
    texts: pd.Series, leans: np.ndarray, folds: np.ndarray, cluster: Workers | None = None
) -> np.ndarray:
    """Each text's lean by the word model that was fitted without its fold."""
    model, at_once = WordModel(texts, leans, folds), _TEXTS_AT_ONCE
    read: TextFunction = model.read
    if cluster:
        read = partial(cluster.read, lambda: model.read, at_once)
        at_once *= cluster.shards_per_round
    pieces = (texts.iloc[at : at + at_once].tolist() for at in range(0, len(texts), at_once))
    found = np.concatenate([read(piece, no_progress)["leans"] for piece in pieces])
    return found[np.arange(len(texts)), folds]


def activation_leans(activations: np.ndarray, leans: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Each text's lean, and its likeness to those at the middle, by a ridge head on other folds.

    It learns from the texts whose lean is not NaN.
    """
    points, read = activations.astype(float), np.empty((len(leans), 2))
    targets = np.column_stack([leans, Scale.side_of_lean(leans) == 0])
    for fold in np.unique(folds):
        own = folds == fold
        others = ~own & ~np.isnan(leans)
        head = ridge().set_params(alpha_per_target=True)
        head.fit(points[others], targets[others], side_weights(leans[others]))
        read[own] = head.predict(points[own])
    return read


def word_model_leans(
    texts: pd.Series, leans: np.ndarray, folds: np.ndarray, cluster: Workers | None
) -> dict[str, np.ndarray]:
    """`word_leans`, as the cache stores them."""
    return {"leans": word_leans(texts, leans, folds, cluster)}
