"""Our tamper detector: an attacked text is barely over the line, and falls back when mended."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy.special import logit

from .detector import Labels, Scores
from .rewording import Vocabulary

Reader = Callable[[Sequence[str]], np.ndarray]
"""Gives each text's probability of the high side."""

_MASKED_WORDS = 3
READINGS = 2 + _MASKED_WORDS
"""How often the model reads a text, at most, to score it."""


def rewording_signals(
    read: Reader, vocabulary: Vocabulary, texts: Sequence[str], classes: Labels
) -> pd.DataFrame:
    """Log-odds against each text's class: as it is, respelled, and at worst without a rare word."""
    versions = [
        [text, vocabulary.respelled(text), *vocabulary.masked(text, _MASKED_WORDS)]
        for text in texts
    ]
    distinct = list(dict.fromkeys(version for own in versions for version in own))
    odds = logit(np.clip(read(distinct).astype(float), 1e-9, 1 - 1e-9))
    high = dict(zip(distinct, odds, strict=True))
    doubts = [
        [-high[version] if side else high[version] for version in own]
        for own, side in zip(versions, classes, strict=True)
    ]
    return pd.DataFrame(
        [(doubt[0], doubt[1], max(doubt[2:], default=doubt[0])) for doubt in doubts],
        columns=["doubt", "respelled", "masked"],
    )


class Combined:
    """The mean of its signals, each in standard deviations from that of untouched texts.

    It is fitted on untouched texts alone, so it has never seen the attack that it is tested on.
    """

    def __init__(self, untouched: pd.DataFrame) -> None:
        self._centre, self._spread = untouched.mean(), untouched.std(ddof=0).replace(0, 1)

    def score(self, signals: pd.DataFrame) -> Scores:
        return ((signals - self._centre) / self._spread).mean(axis=1).to_numpy()
