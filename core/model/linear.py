"""Cheap readers: ridge regression on words, or on an encoder's frozen activations."""

from collections.abc import Iterable

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.model_selection import PredefinedSplit, cross_val_predict

# A word, or any other single mark but a comma or full stop: emoji and "!" carry opinion.
_TOKEN = r"\w+|[^\w\s.,]"


def ridge() -> RidgeCV:
    """A ridge head that picks its own penalty, since activations come in every scale."""
    return RidgeCV(alphas=np.logspace(-2, 4, 13))


def word_leans(texts: Iterable[str], leans: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Each text's lean by TF-IDF of its words and pairs, from a model fitted on the other folds."""
    words = TfidfVectorizer(token_pattern=_TOKEN, ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    try:
        features = words.fit_transform(texts)
    except ValueError:  # No word occurs twice, so words say nothing.
        return np.zeros(len(leans))
    model = Ridge(alpha=1.0, solver="sparse_cg")
    return cross_val_predict(model, features, leans, cv=PredefinedSplit(folds))


def activation_leans(activations: np.ndarray, leans: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Each text's lean by its activations, from a ridge head fitted on the other folds."""
    return cross_val_predict(ridge(), activations.astype(float), leans, cv=PredefinedSplit(folds))
