"""The stage that scores how out of place each review is among those with its rating."""

import numpy as np
import pandas as pd

from starlint.core.models.runtime import Runtime
from starlint.core.models.stage import ModelOutputs
from starlint.core.reviews import Scale
from starlint.core.reviews.usable import Reviews
from starlint.core.store.files import Arrays
from starlint.core.surprise.detector import Detector, TooFewReviews
from starlint.core.surprise.dsa import DSA
from starlint.core.surprise.rde import RDE


def reference_rows(leans: np.ndarray, judged: np.ndarray, high: np.ndarray) -> np.ndarray:
    """A model's training rows that have a side, where it agrees with that side.

    Wrong ratings in the reference would be a mismatch's nearest neighbours, and hide it.
    """
    return ~judged & (Scale.side_of_lean(leans) != 0) & ((high > 0.5) == (leans > 0))


def score_surprise(
    runtime: Runtime, reviews: Reviews, outputs: ModelOutputs, seed: int
) -> pd.DataFrame:
    """DSA3 and RDE against the given class, in the space of the model that judges each review."""
    given, sides, halves = reviews.given[outputs.rows], reviews.sides[outputs.rows], outputs.halves
    scores = pd.DataFrame(np.nan, index=reviews.index[outputs.rows], columns=["dsa", "rde"])
    with runtime.tracker.stage("surprise") as progress:
        for number, half in enumerate(halves):
            reference = reference_rows(given, half.judged, half.high)
            # A review at the middle of the scale takes the side that its text is closer to.
            classes = np.where(sides == 0, half.high > 0.5, given > 0)
            inputs = (half.activations, classes, reference, half.judged)
            for name in scores:
                try:
                    scores.loc[half.judged, name] = runtime.cache.arrays(
                        _surprise, name, seed, *inputs
                    )["scores"]
                except TooFewReviews as error:
                    runtime.notes.append(f"{error} It was left out for half of the reviews.")
            progress((number + 1) / len(halves))
    return scores.reindex(reviews.index)


def _surprise(
    name: str,
    seed: int,
    activations: np.ndarray,
    classes: np.ndarray,
    reference: np.ndarray,
    judged: np.ndarray,
) -> Arrays:
    # Wrong ratings are already out of the reference. MCD would drop the mild reviews too.
    detector: Detector = DSA(3) if name == "dsa" else RDE(robust=False, seed=seed)
    detector.fit(activations[reference], classes[reference])
    scores = detector.score(activations[judged], classes[judged])
    if name == "rde":
        # The sides' Gaussians differ in size and tails, so their distances can't be compared.
        # Each is divided by the distance to the other side, as DSA's is.
        scores = np.sqrt(scores / detector.score(activations[judged], ~classes[judged]))
    return {"scores": scores}
