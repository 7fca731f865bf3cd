"""The two papers' detectors and the softmax baseline, fitted on one reference."""

import numpy as np
import pandas as pd

from starlint.core.models.victim import Predictions

from .detector import Detector, Labels, Matrix, TooFewReviews
from .dsa import DSA
from .lsa import LSA
from .rde import RDE
from .softmax import Softmax


def paper_detectors(seed: int = 0) -> dict[str, Detector]:
    """Those that read one layer's activations, by the names in `comparison.DETECTORS`."""
    return {
        "rde": RDE(seed=seed),
        "rde-plain": RDE(robust=False, seed=seed),
        "lsa": LSA(),
        "dsa0": DSA(0),
        "dsa1": DSA(1),
        "dsa2": DSA(2),
        "dsa3": DSA(3),
    }


class Panel:
    def __init__(self, activations: Matrix, classes: Labels, seed: int = 0) -> None:
        self._detectors: dict[str, Detector] = {}
        self.notes: list[str] = []
        """Why a detector was left out."""
        for name, detector in paper_detectors(seed).items():
            try:
                self._detectors[name] = detector.fit(activations, classes)
            except TooFewReviews as error:
                self.notes.append(f"{error} It was left out.")

    def score(self, found: Predictions, classes: Labels) -> pd.DataFrame:
        """A column for each detector, and `NAME_likelihood` for the two RDEs."""
        scores = {"softmax": Softmax().score(found.high[:, np.newaxis], classes)}
        for name, detector in self._detectors.items():
            scores[name] = detector.score(found.activations, classes)
            if isinstance(detector, RDE):
                scores[f"{name}_likelihood"] = detector.log_likelihood(scores[name], classes)
        return pd.DataFrame(scores)
