"""Notices a scale that runs backwards, as school marks do, and labels that are no ratings."""

import numpy as np
import pandas as pd

from starlint.core.reviews import Scale

_SAMPLE_PER_SIDE = 20
_LEAST_SAMPLE = 10
_CONTRADICTED_SHARE = 0.75


# Texts rated high lean 1.0 to 1.8 above those rated low, in ten real files. Below this they don't.
LEAST_GAP = 0.5
# A file is not refused on fewer different texts from each side than this…
_LEAST_FOR_GAP = 20
# …and this many are read before it is.
GAP_SAMPLE = 80


def direction_sample(sides: np.ndarray, seed: int, size: int = _SAMPLE_PER_SIDE) -> np.ndarray:
    """Positions of `size` reviews from each side of the scale, drawn at random."""
    random = np.random.default_rng(seed)
    rows = (np.flatnonzero(sides == side) for side in (-1, 1))
    return np.concatenate([random.permutation(own)[:size] for own in rows])


def runs_backwards(given: np.ndarray, read: np.ndarray) -> bool:
    """Whether most texts contradict their rating, on both sides of the scale.

    One side alone is not enough: an app's one-star reviews may mostly say "excellent", and a
    file of nothing but those is a list of mismatches.
    """
    contradicted = given * read < 0
    sides = [contradicted[given < 0], contradicted[given > 0]]
    return bool(
        len(given) >= _LEAST_SAMPLE
        and contradicted.mean() >= _CONTRADICTED_SHARE
        and all(len(side) and side.mean() > 0.5 for side in sides)
    )


def gap(given: np.ndarray, read: np.ndarray) -> float:
    """How far apart the two sides' texts lean on average, either way; NaN if a side has none."""
    means = pd.Series(read).groupby(given > 0).mean()
    return float(abs(means.get(True, np.nan) - means.get(False, np.nan)))


def is_unrelated(given: np.ndarray, read: np.ndarray) -> bool:
    """Whether the `gap` is too small for ratings, with 95% confidence."""
    sides = [read[given < 0], read[given > 0]]
    if min(map(len, sides)) < _LEAST_FOR_GAP:
        return False
    error = np.sqrt(sum(side.var() / len(side) for side in sides))
    return bool(gap(given, read) + 1.645 * error < LEAST_GAP)


UNRELATED = (
    "The texts' tone bears no relation to their labels: those labelled high read no better and no "
    "worse than those labelled low. The labels may be categories, such as topics or intents, and "
    "not ratings."
)


def backwards_note(scale: Scale) -> str:
    """Tells the user that this `scale` was found to run backwards."""
    return (
        f"This file's scale seems to run backwards: its texts treat {scale.name(scale.low)} as "
        f"the best rating and {scale.name(scale.high)} as the worst. It was audited that way."
    )
