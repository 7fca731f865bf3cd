"""Likelihood-based surprise adequacy: how thin a class's kernel density is at a text."""

from typing import Self

import numpy as np
from scipy.special import logsumexp
from sklearn.metrics.pairwise import euclidean_distances

from .detector import Labels, Matrix, Scores, require_each_class

MAX_FEATURES = 300
# A covariance needs more rows than features.
ROWS_PER_FEATURE = 2
# Added to each variance, as a share of the mean one: copies can leave a direction without any.
RIDGE = 1e-6
_SCORED_AT_ONCE = 1000


class LSA:
    """The negative log of a Gaussian kernel density, on the features of highest variance.

    Each class's kernel has that class's covariance, scaled by Scott's rule.
    """

    def fit(self, activations: Matrix, classes: Labels) -> Self:
        smaller = require_each_class(classes, ROWS_PER_FEATURE, "LSA")
        variances = activations.var(axis=0, dtype=np.float64)
        count = min(MAX_FEATURES, smaller // ROWS_PER_FEATURE)
        self._features = np.argsort(-variances, kind="stable")[:count]
        points = activations[:, self._features].astype(np.float64)
        ridge = RIDGE * (variances[self._features].mean() or 1.0)
        self._densities = {side: _Density(points[classes == side], ridge) for side in (False, True)}
        return self

    def score(self, activations: Matrix, classes: Labels) -> Scores:
        scores = np.empty(len(activations))
        for side, density in self._densities.items():
            rows = np.flatnonzero(classes == side)
            for start in range(0, len(rows), _SCORED_AT_ONCE):
                chunk = rows[start : start + _SCORED_AT_ONCE]
                scores[chunk] = -density.log(activations[chunk][:, self._features])
        return scores


class _Density:
    """SciPy's `gaussian_kde`, but for a covariance that may be singular, and by matrix products."""

    def __init__(self, points: Matrix, ridge: float) -> None:
        rows, width = points.shape
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(points.T)))
        variances = (variances.clip(0) + ridge) * rows ** (-2 / (width + 4))
        self._centre, self._whiten = points.mean(axis=0), axes / np.sqrt(variances)
        self._points = (points - self._centre) @ self._whiten
        self._log_volume = np.log(rows) + np.log(2 * np.pi * variances).sum() / 2

    def log(self, points: Matrix) -> Scores:
        whitened = (points - self._centre) @ self._whiten
        squares = euclidean_distances(whitened, self._points, squared=True)
        return logsumexp(-squares / 2, axis=1) - self._log_volume
