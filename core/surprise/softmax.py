"""The baseline that a detector must beat: how unsure the model itself is."""

from typing import Self

import numpy as np

from .detector import Labels, Matrix, Scores


class Softmax:
    """One minus the probability of the class. Its one activation is that of the high side."""

    def fit(self, activations: Matrix, classes: Labels) -> Self:
        return self

    def score(self, activations: Matrix, classes: Labels) -> Scores:
        high = activations[:, 0].astype(np.float64)
        return np.where(classes, 1 - high, high)
