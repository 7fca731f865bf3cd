"""Cheap readers: ridge regression on words, or on an encoder's frozen activations."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from starlint.core.progress import Progress, unwatched
from starlint.core.store.cache import TextFunction

from .cluster import Cluster
from .folds import FOLDS

# A word, or any other single mark but a comma or full stop: emoji and "!" carry opinion.
_TOKEN = r"\w+|[^\w\s.,]"
# The word model learns from a sample of a larger file, so its memory does not grow with it.
_MOST_TRAINING_TEXTS = 50_000
_TEXTS_AT_ONCE = 20_000


def ridge() -> RidgeCV:
    """A ridge head that picks its own penalty, since activations come in every scale."""
    return RidgeCV(alphas=np.logspace(-2, 4, 13))


class WordModel:
    """Ridge on TF-IDF of words and pairs: a model for each fold, fitted on the other folds."""

    def __init__(self, texts: pd.Series, leans: np.ndarray, folds: np.ndarray) -> None:
        self._words = TfidfVectorizer(
            token_pattern=_TOKEN, ngram_range=(1, 2), min_df=2, sublinear_tf=True
        )
        sample = np.sort(np.random.default_rng(0).permutation(len(texts))[:_MOST_TRAINING_TEXTS])
        self._offsets, self._weights = np.zeros(FOLDS), np.zeros((0, FOLDS))
        try:
            features = self._words.fit_transform(texts.iloc[sample])
        except ValueError:  # No word occurs twice, so words say nothing.
            return
        self._weights = np.zeros((features.shape[1], FOLDS))
        for fold in np.unique(folds):
            others = folds[sample] != fold
            model = Ridge(alpha=1.0, solver="sparse_cg")
            model.fit(features[others], leans[sample][others])
            self._offsets[fold], self._weights[:, fold] = model.intercept_, model.coef_

    def read(self, texts: list[str], progress: Progress = unwatched) -> dict[str, np.ndarray]:
        """`leans` is texts × folds."""
        if not len(self._weights):
            return {"leans": np.zeros((len(texts), FOLDS))}
        return {"leans": self._words.transform(texts) @ self._weights + self._offsets}


def word_leans(
    texts: pd.Series, leans: np.ndarray, folds: np.ndarray, cluster: Cluster | None = None
) -> np.ndarray:
    """Each text's lean by the word model that was fitted without its fold."""
    model, at_once = WordModel(texts, leans, folds), _TEXTS_AT_ONCE
    read: TextFunction = model.read
    if cluster:
        read = partial(cluster.read, lambda: model.read, at_once)
        at_once *= cluster.shards_per_round
    pieces = (texts.iloc[at : at + at_once].tolist() for at in range(0, len(texts), at_once))
    found = np.concatenate([read(piece, unwatched)["leans"] for piece in pieces])
    return found[np.arange(len(texts)), folds]


def activation_leans(activations: np.ndarray, leans: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Each text's lean by its activations, from a ridge head fitted on the other folds."""
    return cross_val_predict(ridge(), activations.astype(float), leans, cv=PredefinedSplit(folds))
