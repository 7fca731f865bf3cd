"""The registry's detectors, each fitted on a reference when it is first used."""

from collections.abc import Callable, Iterable
from functools import cache

import numpy as np
import pandas as pd

from starlint.core.models.protocols import Predictions

from .catalogue import DETECTORS, Features
from .detector import Detector, Labels, Matrix, TooFewReviews
from .rde import RDE


def features_of(predictions: Predictions, kind: Features) -> Matrix:
    """The features that are part of a model's predictions: its activations or its probability."""
    return predictions.high[:, np.newaxis] if kind == "probability" else predictions.activations


class FittedDetectors:
    """The registry's detectors on one reference."""

    def __init__(self, reference: Callable[[Features], tuple[Matrix, Labels]], seed: int) -> None:
        """`reference` gives the reference texts' features of one kind, and their classes."""
        self._reference, self._seed = cache(reference), seed
        self._detectors: dict[str, Detector | None] = {}
        self.notes: list[str] = []
        """Why detectors were left out."""

    def score(
        self, names: Iterable[str], features: Callable[[Features], Matrix], classes: Labels
    ) -> pd.DataFrame:
        """A column for each named detector that can be fitted, and `NAME_likelihood` for an RDE."""
        scores, features = {}, cache(features)
        for name in names:
            if detector := self._fitted(name):
                scores[name] = detector.score(features(DETECTORS[name].features), classes)
            if isinstance(detector, RDE):
                scores[f"{name}_likelihood"] = detector.log_likelihood(scores[name], classes)
        return pd.DataFrame(scores, index=range(len(classes)))

    def _fitted(self, name: str) -> Detector | None:
        if name not in self._detectors:
            kind = DETECTORS[name]
            try:
                self._detectors[name] = kind.build(self._seed).fit(*self._reference(kind.features))
            except TooFewReviews as error:
                self._detectors[name] = None
                if (note := f"{error} It was left out.") not in self.notes:
                    self.notes.append(note)
        return self._detectors[name]
