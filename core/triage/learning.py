"""Lets verdicts reorder the reviews that are still unread.

A logistic regression learns a correction to each review's log-odds of being a mismatch. Its
prior is no correction, so a few verdicts move the queue a little and many move it more.
"""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

from ..reviews import Scale
from .ranking import contradiction, sides
from .verdicts import MISMATCH, RIGHT

# Words are features for this many reviews from the top, where nearly all reading is done.
_WORDED_REVIEWS = 3000
_WORD_BUCKETS = 2**14
# Only this many verdicts teach, the newest, so that a card takes no longer as the log grows.
_MOST_LESSONS = 1000
# How far each kind of feature is expected to move the log-odds: the spread of its weights' prior.
_SIGNAL_SPREAD, _PRODUCT_SPREAD, _WORD_SPREAD = 0.5, 0.5, 1.5


class Learner:
    def __init__(self, queue: pd.DataFrame, scale: Scale) -> None:
        """`queue` is a worklist, most suspect first."""
        given = scale.lean(queue["rating"].to_numpy())
        self._reviews = queue.index
        self._copies = queue["copies"].to_numpy()
        self._log_odds = logit(queue["mismatch"].to_numpy().clip(1e-12, 1 - 1e-12))
        self._features = sparse.hstack(
            [
                sparse.csr_array(_SIGNAL_SPREAD * _signals(queue, given)),
                _PRODUCT_SPREAD * _one_hot(queue["product"]),
                _WORD_SPREAD * _words(queue["model_text"], sides(given)),
            ],
            format="csr",
        )

    def log_odds(self, verdicts: pd.Series) -> np.ndarray:
        """Each review's log-odds of being a mismatch, given verdicts by review, oldest first."""
        clear = verdicts[verdicts.isin([MISMATCH, RIGHT])]
        positions = self._reviews.get_indexer(clear.index)
        # Copies judged with one key are one lesson.
        lessons = np.flatnonzero(
            (positions >= 0) & ~pd.Index(self._copies[positions]).duplicated(keep="last")
        )[-_MOST_LESSONS:]
        if not len(lessons):
            return self._log_odds
        positions, real = positions[lessons], (clear == MISMATCH).to_numpy()[lessons]
        taught = self._features[positions]
        used = np.unique(taught.indices)
        weights = np.zeros(self._features.shape[1])
        weights[used] = _fit(taught[:, used], self._log_odds[positions], real)
        return self._log_odds + self._features @ weights


def _fit(features: sparse.csr_array, offsets: np.ndarray, real: np.ndarray) -> np.ndarray:
    transposed = features.T.tocsr()

    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = offsets + features @ weights
        loss = np.logaddexp(0, np.where(real, -log_odds, log_odds)).sum() + (weights**2).sum() / 2
        return loss, transposed @ (expit(log_odds) - real) + weights

    start = np.zeros(features.shape[1])
    return minimize(cost, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-5}).x


def _signals(queue: pd.DataFrame, given: np.ndarray) -> np.ndarray:
    """Which model to believe, which kind of rating and what length: each about 1 in spread.

    They are centred on the top of the queue, so the constant alone learns how strict one is.
    """
    blend = contradiction(given, queue["lean"].to_numpy())
    dissent = [
        contradiction(given, queue[model].to_numpy(float)) - blend
        for model in queue.columns[queue.columns.str.startswith("lean_")]
    ]
    surprise = [np.log(100 - queue[f"{name}_percentile"]) for name in ("dsa", "rde")]
    signals = pd.DataFrame(
        np.column_stack([*dissent, *surprise, sides(given), abs(given), np.log(queue["words"])])
    )
    top = signals[: max(100, len(signals) // 20)]
    standard = ((signals - top.mean()) / top.std().where(top.std() > 1e-6)).fillna(0).clip(-3, 3)
    return np.column_stack([standard, np.full(len(queue), 3.0)])


def _one_hot(values: pd.Series) -> sparse.csr_array:
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return sparse.eye_array(len(distinct), format="csr")[codes]


def _words(texts: pd.Series, side: np.ndarray) -> sparse.csr_array:
    """TF-IDF, apart for each side: "late" means one thing under one star, another under five."""
    counts = HashingVectorizer(n_features=_WORD_BUCKETS, alternate_sign=False, norm=None)
    words = TfidfTransformer(sublinear_tf=True).fit_transform(
        counts.transform(texts.iloc[:_WORDED_REVIEWS])
    )
    by_side = [sparse.diags_array(1.0 * (side[:_WORDED_REVIEWS] == s)) @ words for s in (-1, 0, 1)]
    features = sparse.csr_array(sparse.hstack(by_side))
    features.resize((len(texts), features.shape[1]))
    return features
