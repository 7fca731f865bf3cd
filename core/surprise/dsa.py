"""Distance-based surprise adequacy: the distance to a text's own class over that to the other."""

from typing import Literal, Self

import numpy as np
from sklearn.neighbors import NearestNeighbors

from .detector import Labels, Matrix, Scores, require_each_class

NEIGHBOURS = 10
# Added to both distances, as a share of the reference's spread. Identical texts give distances
# of zero: this keeps the ratio finite, and makes it 1 when both are zero.
_FLOOR = 1e-6


class DSA:
    """The four variants of Ouyang et al., for texts that are not in the reference.

    0: to the nearest of its class, over that point's distance to the nearest of the other.
    1: to the nearest of its class, over the distance to the nearest of the other.
    2: the same with the two classes' means.
    3: the same with the means of its ten nearest points in each class.
    """

    def __init__(self, variant: Literal[0, 1, 2, 3]) -> None:
        self.variant = variant

    def fit(self, activations: Matrix, classes: Labels) -> Self:
        require_each_class(classes, 1, "DSA")
        points = np.asarray(activations, dtype=np.float64)
        self._points = {side: points[classes == side] for side in (False, True)}
        self._floor = _FLOOR * (np.sqrt(points.var(axis=0).sum()) or 1.0)
        return self

    def score(self, activations: Matrix, classes: Labels) -> Scores:
        scores = np.empty(len(activations))
        for side in np.unique(classes).tolist():
            points = np.asarray(activations[classes == side], dtype=np.float64)
            own = self._anchors(points, side)
            origin = own if self.variant == 0 else points
            near = np.linalg.norm(points - own, axis=1)
            far = np.linalg.norm(origin - self._anchors(origin, not side), axis=1)
            scores[classes == side] = (near + self._floor) / (far + self._floor)
        return scores

    def _anchors(self, points: Matrix, side: bool) -> Matrix:
        """For each point, the spot in class `side` that its distance is measured to."""
        reference = self._points[side]
        if self.variant == 2:
            return reference.mean(axis=0)
        count = min(NEIGHBOURS if self.variant == 3 else 1, len(reference))
        search = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(reference)
        return search.kneighbors_graph(points) @ reference / count


class EveryLayer:
    """The geometric mean of DSA3 over the layers. Activations are texts × layers × width.

    A layer that does not tell the classes apart gives ratios near 1, so it needs no weight.
    """

    def fit(self, activations: Matrix, classes: Labels) -> Self:
        self._layers = [DSA(3).fit(layer, classes) for layer in activations.swapaxes(0, 1)]
        return self

    def score(self, activations: Matrix, classes: Labels) -> Scores:
        pairs = zip(self._layers, activations.swapaxes(0, 1), strict=True)
        return np.exp(np.mean([np.log(dsa.score(layer, classes)) for dsa, layer in pairs], axis=0))
