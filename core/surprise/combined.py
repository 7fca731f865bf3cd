"""A tamper detector: an attacked text is barely over the line, and falls back when mended."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Self

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA
from scipy.special import logit

from .detector import Labels, Matrix, Scores

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
# The commonest words are enough to mend with, and bound the time of each look-up.
_SPELLINGS = 20_000


class Vocabulary:
    """The words of the reference reviews. An attacker's words are seldom among the common ones."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._counts = Counter(word for text in texts for word in _WORD.findall(text.lower()))
        self._commonest_first = [word for word, _ in self._counts.most_common(_SPELLINGS)]

    def respelled(self, text: str) -> str:
        """Each unknown word becomes the commonest known one that is a single slip away."""
        return _WORD.sub(lambda word: self._mended(word[0]), text)

    def masked(self, text: str, count: int) -> list[str]:
        """Versions of the text that each lack one of its `count` rarest words."""
        words = sorted(_WORD.finditer(text), key=lambda word: self._counts[word[0].lower()])
        return [
            text[: word.start()] + text[word.end() :].removeprefix(" ") for word in words[:count]
        ]

    def _mended(self, word: str) -> str:
        if word.lower() in self._counts:
            return word
        near = process.extractOne(
            word.lower(), self._commonest_first, scorer=OSA.distance, score_cutoff=1
        )
        return word if near is None else near[0]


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
