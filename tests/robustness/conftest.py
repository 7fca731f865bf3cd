import re

import numpy as np
import pytest
from scipy.special import expit

from starlint.core.models.protocols import Predictions


class WordCounter:
    """A model small enough to attack by hand: its log-odds are the sum of its words' weights."""

    def __init__(self):
        self.weights = {"good": 2, "great": 3, "fine": 1, "bad": -2, "slow": -1, "okay": -0.5}
        self.batches = []

    def read(self, texts):
        self.batches.append(list(texts))
        odds = np.array(
            [sum(self.weights.get(w, 0) for w in re.findall(r"\w+", t.lower())) for t in texts],
            dtype=float,
        )
        return Predictions(np.tanh(odds), expit(odds), odds[:, None])


@pytest.fixture
def counter():
    return WordCounter()
