"""Reads which of a classifier's classes is the best, from their names."""

import re
from collections.abc import Sequence

import numpy as np

_TONES = {
    r"neutral|mixed|^neu$": 0,
    r"^neg|negativ|bad|poor|dissatisf|unsatisf|unhappy|dislike|complain|not.?recommend": -1,
    r"^pos|positiv|good|satisf|happy|like|praise|recommend": 1,
}
_STRONGLY = r"very|strong|extreme"


def class_leans(labels: Sequence[str]) -> np.ndarray:
    """Each class's lean, from -1 to 1, by names such as "negative" or "4 stars".

    Classes whose names say nothing, as "LABEL_0" does, are taken to run from worst to best.
    """
    for value_of in (_tone, _number):
        values = [value_of(label.lower()) for label in labels]
        if None not in values and len(set(values)) == len(labels):
            return _spread(np.argsort(np.argsort(np.array(values))))
    return _spread(np.arange(len(labels)))


def _spread(ranks: np.ndarray) -> np.ndarray:
    return np.linspace(-1, 1, len(ranks)).round(6)[ranks]


def _tone(label: str) -> int | None:
    tone = next((tone for words, tone in _TONES.items() if re.search(words, label)), None)
    return 2 * tone if tone and re.search(_STRONGLY, label) else tone


def _number(label: str) -> float | None:
    number = re.search(r"-?\d+(?:\.\d+)?", label)
    return float(number[0]) if number else None
