"""Cheap readers: ridge regression on words, or on an encoder's frozen activations."""

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.model_selection import PredefinedSplit, cross_val_predict

# A word, or any other single mark but a comma or full stop: emoji and "!" carry opinion.
_TOKEN = r"\w+|[^\w\s.,]"
# The word model learns from a sample of a larger file, so its memory does not grow with it.
_MOST_TRAINING_TEXTS = 50_000


def ridge() -> RidgeCV:
    """A ridge head that picks its own penalty, since activations come in every scale."""
    return RidgeCV(alphas=np.logspace(-2, 4, 13))


def word_leans(texts: pd.Series, leans: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Each text's lean by TF-IDF of its words and pairs, from a model fitted on the other folds."""
    words = TfidfVectorizer(token_pattern=_TOKEN, ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    sample = np.sort(np.random.default_rng(0).permutation(len(texts))[:_MOST_TRAINING_TEXTS])
    try:
        features = words.fit_transform(texts.iloc[sample])
    except ValueError:  # No word occurs twice, so words say nothing.
        return np.zeros(len(leans))
    models = {
        fold: Ridge(alpha=1.0, solver="sparse_cg").fit(features[others], leans[sample][others])
        for fold in np.unique(folds)
        for others in [folds[sample] != fold]
    }
    found = np.empty(len(texts))
    for start in range(0, len(texts), _MOST_TRAINING_TEXTS):
        piece = slice(start, start + _MOST_TRAINING_TEXTS)
        if len(sample) < len(texts):
            features = words.transform(texts.iloc[piece])
        for fold in np.unique(folds[piece]):
            rows = np.flatnonzero(folds[piece] == fold)
            found[start + rows] = models[fold].predict(features[rows])
    return found


def activation_leans(activations: np.ndarray, leans: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Each text's lean by its activations, from a ridge head fitted on the other folds."""
    return cross_val_predict(ridge(), activations.astype(float), leans, cv=PredefinedSplit(folds))
