"""Typos as CheckList makes them: neighbouring characters change places."""

import numpy as np


def add_typos(text: str, typos: int, random: np.random.RandomState) -> str:
    """Positions are drawn with replacement, so two typos can undo each other.

    The legacy `RandomState` draws what CheckList draws after `numpy.random.seed`.
    """
    if len(text) < 2:
        return text
    characters = list(text)
    for at in random.choice(len(text) - 1, typos):
        characters[at], characters[at + 1] = characters[at + 1], characters[at]
    return "".join(characters)


def typos_at_rate(text: str, rate: float, random: np.random.RandomState) -> int:
    """Rounded up or down by chance, so that on average short texts get the same share."""
    return int(rate * len(text.split()) + random.random_sample())
