"""A detector that uses every layer of the model, and not just the last."""

from typing import Self

import numpy as np

from .detector import Labels, Matrix, Scores
from .dsa import DSA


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
