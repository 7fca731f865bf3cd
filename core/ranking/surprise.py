"""The stage that scores how out of place each review is among those with its rating."""

from functools import partial

import numpy as np
import pandas as pd

from starlint.core.models.run import Run
from starlint.core.models.stage import Half
from starlint.core.store.files import Arrays
from starlint.core.surprise.detector import Detector, TooFewReviews
from starlint.core.surprise.dsa import DSA
from starlint.core.surprise.rde import RDE


def reference_rows(leans: np.ndarray, judged: np.ndarray, high: np.ndarray) -> np.ndarray:
    """A model's training rows that have a side, where it agrees with that side.

    Wrong ratings in the reference would be a mismatch's nearest neighbours, and hide it.
    """
    return ~judged & (leans != 0) & ((high > 0.5) == (leans > 0))


def score_surprise(run: Run, halves: list[Half]) -> pd.DataFrame:
    """DSA3 and RDE against the given class, in the space of the model that judges each review."""
    detectors: dict[str, Detector] = {"dsa": DSA(3), "rde": RDE(seed=run.settings.seed)}
    scores = pd.DataFrame(np.nan, index=run.reviews.index, columns=list(detectors))
    with run.tracker.stage("surprise") as progress:
        for number, half in enumerate(halves):
            reference = reference_rows(run.leans, half.judged, half.high)
            # A review at the middle of the scale takes the side that its text is closer to.
            classes = np.where(run.leans == 0, half.high > 0.5, run.leans > 0)
            inputs = (half.activations, classes, reference, half.judged)
            for name, detector in detectors.items():
                try:
                    scores.loc[half.judged, name] = run.cache.arrays(
                        f"{name}-1", (inputs, run.settings.seed), partial(_score, detector, *inputs)
                    )["scores"]
                except TooFewReviews as error:
                    run.notes.append(f"{error} It was left out for half of the reviews.")
            progress((number + 1) / len(halves))
    return scores


def _score(
    detector: Detector,
    activations: np.ndarray,
    classes: np.ndarray,
    reference: np.ndarray,
    judged: np.ndarray,
) -> Arrays:
    detector.fit(activations[reference], classes[reference])
    return {"scores": detector.score(activations[judged], classes[judged])}
