"""Notices a file whose whole scale runs backwards, as school marks do: 1 is best."""

import numpy as np

from starlint.core.reviews import Scale

_SAMPLE_PER_SIDE = 20
_LEAST_SAMPLE = 10
_CONTRADICTED_SHARE = 0.75


def direction_sample(sides: np.ndarray, seed: int) -> np.ndarray:
    """Positions of a few reviews from each side of the scale, drawn at random."""
    random = np.random.default_rng(seed)
    rows = (np.flatnonzero(sides == side) for side in (-1, 1))
    return np.concatenate([random.permutation(own)[:_SAMPLE_PER_SIDE] for own in rows])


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


def backwards_note(scale: Scale) -> str:
    return (
        f"This file's scale seems to run backwards: its texts treat {scale.name(scale.low)} as "
        f"the best rating and {scale.name(scale.high)} as the worst. It was audited that way."
    )
