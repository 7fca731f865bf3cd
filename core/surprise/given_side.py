"""The queue's DSA and RDE: how out of place a review is among those on its rating's side."""

import numpy as np

from starlint.core.reviews import Scale

from .detector import Detector, Matrix, Scores
from .dsa import DSA
from .rde import RDE

MEASURES = ("dsa", "rde")
# Mild reviews of the two sides lie among each other, so this share of each is no reference.
_MILD_SHARE = 0.35
_LEAST_TO_THIN = 30
# The tuned model's activations vary in few directions. More would only add their subject.
_COMPONENTS = 16


def reference_rows(leans: np.ndarray, held_out: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Whether each review is a training row with a side, and the model agrees with that side.

    Wrong ratings in the reference would be a mismatch's nearest neighbours, and hide it.

    Args:
        leans: The given ratings, from -1 to 1.
        held_out: Whether the model never trained on the review.
        high: The model's probability of the high side.
    """
    return ~held_out & (Scale.side_of_lean(leans) != 0) & ((high > 0.5) == (leans > 0))


def surprise_on_given_side(
    measure: str,
    activations: Matrix,
    leans: np.ndarray,
    high: np.ndarray,
    scored: np.ndarray,
    seed: int,
) -> dict[str, Scores]:
    """The `scores` of some reviews, against the surer `reference_rows` among the others.

    Args:
        measure: One of `MEASURES`.
        activations: A model's, with a line for each review.
        leans: The given ratings, from -1 to 1.
        high: The model's probability of the high side.
        scored: Whether each review is one to score.
        seed: For RDE's sample of the reference.
    """
    reference, sureness = reference_rows(leans, scored, high), np.abs(high - 0.5)
    for side in (reference & (leans > 0), reference & (leans < 0)):
        if side.sum() >= _LEAST_TO_THIN:
            reference[side] = sureness[side] >= np.quantile(sureness[side], _MILD_SHARE)
    # A review at the middle of the scale takes the side that its text is closer to.
    classes = np.where(Scale.side_of_lean(leans) == 0, high > 0.5, leans > 0)
    # Wrong ratings are already out of the reference. MCD would drop the mild reviews too.
    detector: Detector = DSA(3) if measure == "dsa" else RDE(False, seed, _COMPONENTS)
    detector.fit(activations[reference], classes[reference])
    scores = detector.score(activations[scored], classes[scored])
    if measure == "rde":
        # The sides' Gaussians differ in size and tails, so their distances can't be compared.
        # Each is divided by the distance to the other side, as DSA's is.
        scores = np.sqrt(scores / detector.score(activations[scored], ~classes[scored]))
    return {"scores": scores}
