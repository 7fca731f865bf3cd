import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from starlint.core.surprise.combined import Combined, rewording_signals
from starlint.core.surprise.rewording import Vocabulary

VOCABULARY = Vocabulary(["a good pan", "a good lid", "a bad pan"])


def test_slips_are_mended_and_the_rarest_words_go_first():
    assert VOCABULARY.respelled("A godo pan, xylophone") == "A good pan, xylophone"
    assert VOCABULARY.masked("a shiny lid", 2) == ["a lid", "a shiny "]


def test_signals_by_hand():
    def read(texts):
        return expit(np.array([3 * t.count("good") - t.count("lid") for t in texts], dtype=float))

    texts, classes = ["godo lid", "good pan", "?"], np.array([False, True, False])
    signals = rewording_signals(read, VOCABULARY, texts, classes)
    np.testing.assert_allclose(signals, [[-1, 2, 0], [-3, -3, 0], [0, 0, 0]], atol=1e-9)


def test_the_combination_by_hand():
    detector = Combined(pd.DataFrame({"one": [0, 2], "other": [10, 30], "flat": [5, 5]}))
    signals = pd.DataFrame({"one": [1, 4], "other": [20, 50], "flat": [5, 5]})
    assert detector.score(signals) == pytest.approx([0, 2])
