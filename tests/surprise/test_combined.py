import numpy as np
import pytest
from scipy.special import expit

from starlint.core.surprise.combined import Combined, Vocabulary, rewording_odds

VOCABULARY = Vocabulary(["a good pan", "a good lid", "a bad pan"])


def test_slips_are_mended_and_the_rarest_words_go_first():
    assert VOCABULARY.respelled("A godo pan, xylophone") == "A good pan, xylophone"
    assert VOCABULARY.masked("a shiny lid", 2) == ["a lid", "a shiny "]


def test_signals_by_hand():
    def read(texts):
        return expit(np.array([3 * t.count("good") - t.count("lid") for t in texts], dtype=float))

    odds = rewording_odds(read, VOCABULARY, ["godo lid", "good pan", "?"])
    np.testing.assert_allclose(odds, [[-1, 2, -1, 0], [3, 3, 0, 3], [0, 0, 0, 0]], atol=1e-9)


def test_the_combination_by_hand():
    # Doubts of 0 and 2, of 10 and 30, and of 5 both times.
    reference = np.array([[0.0, 10, -9, 5], [-2, -30, -5, 9]])
    detector = Combined().fit(reference, np.array([False, True]))
    odds = np.array([[-1.0, -20, -5, 0], [4, 50, 0, 5]])
    assert detector.score(odds, np.array([True, False])) == pytest.approx([0, 2])
