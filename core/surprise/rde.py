"""Robust density estimation: a Gaussian for each class, on kernel PCA of the activations."""

import warnings
from typing import Self

import numpy as np
from sklearn.covariance import EmpiricalCovariance, MinCovDet
from sklearn.decomposition import KernelPCA
from threadpoolctl import threadpool_limits

from .detector import Labels, Matrix, Scores, TooFewReviews, require_each_class

MAX_COMPONENTS = 100
MAX_REFERENCE = 8000
# MCD needs many more rows than dimensions.
ROWS_PER_COMPONENT = 5
# Kernel PCA holds a matrix of this many rows by the reference's size.
_SCORED_AT_ONCE = 2000


class RDE:
    """The squared Mahalanobis distance to a class, after Yoo et al.

    `robust` fits each Gaussian by Minimum Covariance Determinant, and otherwise on all rows.
    """

    def __init__(
        self, robust: bool = True, seed: int = 0, components: int = MAX_COMPONENTS
    ) -> None:
        self.robust = robust
        self.seed = seed
        self.components = components

    def fit(self, activations: Matrix, classes: Labels) -> Self:
        # Copies are left out: enough of them would be MCD's whole support, with no variance.
        _, distinct = np.unique(np.column_stack([activations, classes]), axis=0, return_index=True)
        kept = np.random.default_rng(self.seed).permutation(np.sort(distinct))[:MAX_REFERENCE]
        activations, classes = np.asarray(activations[kept], dtype=np.float64), classes[kept]
        smaller = require_each_class(classes, ROWS_PER_COMPONENT, "RDE")
        self._projection = KernelPCA(
            n_components=min(self.components, smaller // ROWS_PER_COMPONENT),
            kernel="rbf",
            gamma=1 / activations.shape[1],
            eigen_solver="randomized" if len(kept) > 1000 else "dense",
            remove_zero_eig=True,
            random_state=self.seed,
        )
        points = self._projection.fit_transform(activations)
        if not points.shape[1]:
            raise TooFewReviews("RDE needs reviews that the model tells apart, and found none.")
        # Mahalanobis distance ignores scale, but scikit-learn takes tiny variances for zero.
        self._spread = points.std(axis=0)
        points = points / self._spread
        self._gaussians = {side: self._gaussian(points[classes == side]) for side in (False, True)}
        return self

    def score(self, activations: Matrix, classes: Labels) -> Scores:
        scores = np.empty(len(activations))
        for side, gaussian in self._gaussians.items():
            rows = np.flatnonzero(classes == side)
            for start in range(0, len(rows), _SCORED_AT_ONCE):
                chunk = rows[start : start + _SCORED_AT_ONCE]
                points = self._projection.transform(activations[chunk].astype(np.float64))
                scores[chunk] = gaussian.mahalanobis(points / self._spread)
        return scores

    def log_likelihood(self, scores: Scores, classes: Labels) -> Scores:
        """The log of the class's Gaussian density at the texts that got these scores."""
        low, high = (
            np.linalg.slogdet(2 * np.pi * self._gaussians[side].covariance_)[1]
            for side in (False, True)
        )
        return -(scores + np.where(classes, high, low)) / 2

    def _gaussian(self, points: Matrix) -> EmpiricalCovariance:
        if not self.robust:
            return EmpiricalCovariance().fit(points)
        # MCD is thousands of small matrix operations, which threads only slow down. It warns
        # when rounding makes one of its many trial subsets worse, and goes on with the others.
        with threadpool_limits(1), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Determinant has increased")
            return MinCovDet(random_state=self.seed).fit(points)
