"""A tamper detector: an attacked text is barely over the line, and falls back when mended."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from scipy.special import logit

from .detector import Labels, Matrix, Scores
from .rewording import Vocabulary

_MASKED_WORDS = 3
QUERIES_PER_TEXT = 2 + _MASKED_WORDS
"""The most versions of a text that the model is asked about."""


def rewording_odds(
    predict: Callable[[Sequence[str]], np.ndarray], vocabulary: Vocabulary, texts: Sequence[str]
) -> Matrix:
    """Four log-odds of the high side for each text, from the probabilities that `predict` gives.

    They are for the text as it is, respelled, and the least and most without one rare word.
    """
    versions = [
        [text, vocabulary.respelled(text), *(vocabulary.masked(text, _MASKED_WORDS) or [text])]
        for text in texts
    ]
    distinct = list(dict.fromkeys(version for own in versions for version in own))
    high = np.clip(predict(distinct).astype(float), 1e-9, 1 - 1e-9)
    odds = dict(zip(distinct, logit(high), strict=True))
    rows = [[odds[version] for version in own] for own in versions]
    return np.array([(*row[:2], min(row[2:]), max(row[2:])) for row in rows])


class Combined:
    """The model's doubt about a text as it is, respelled, and at worst without a rare word.

    The score is the mean of the three, each in standard deviations from that of the reference.
    The reference holds untouched texts alone, so it has never seen the attack that it is tested on.
    """

    def fit(self, activations: Matrix, classes: Labels) -> Self:
        doubts = _doubts(activations, classes)
        spread = doubts.std(axis=0)
        self._centre, self._spread = doubts.mean(axis=0), np.where(spread > 0, spread, 1)
        return self

    def score(self, activations: Matrix, classes: Labels) -> Scores:
        return ((_doubts(activations, classes) - self._centre) / self._spread).mean(axis=1)


def _doubts(odds: Matrix, classes: Labels) -> Matrix:
    """From `rewording_odds`, the three log-odds against each text's class."""
    return np.where(classes[:, np.newaxis], -odds[:, [0, 1, 2]], odds[:, [0, 1, 3]])
