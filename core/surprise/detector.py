"""What every surprise detector offers, and the baseline that each must beat."""

from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.floating]
Labels = NDArray[np.bool_]
"""A class for each row: True for the high side of the scale."""
Scores = NDArray[np.float64]


class Detector(Protocol):
    """Scores how out of place activations are in a class. Higher is more surprising.

    The class may be the one that a review was given or the one that the model predicts.
    """

    def fit(self, activations: Matrix, classes: Labels) -> Self: ...
    def score(self, activations: Matrix, classes: Labels) -> Scores: ...


class TooFewReviews(ValueError):
    """A class of the reference is too small for this detector."""


def require_each_class(classes: Labels, least: int, detector: str) -> int:
    """The size of the smaller class, if it is at least `least`."""
    smaller = int(min(classes.sum(), (~classes).sum()))
    if smaller < least:
        raise TooFewReviews(
            f"{detector} needs at least {least} reference reviews on each side of the scale, "
            f"and one side has {smaller}."
        )
    return smaller


class Softmax:
    """The model's own doubt: one minus the probability of the class.

    Its one activation is the probability of the high side.
    """

    def fit(self, activations: Matrix, classes: Labels) -> Self:
        return self

    def score(self, activations: Matrix, classes: Labels) -> Scores:
        high = activations[:, 0].astype(np.float64)
        return np.where(classes, 1 - high, high)
