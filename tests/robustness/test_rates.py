import pandas as pd
import pytest

from starlint.core.report.robustness import mark_edits
from starlint.core.robustness.outcomes import success_rates, words_changed


def test_wilsons_interval_by_hand():
    outcomes = pd.DataFrame({"attack": ["a"] * 10 + ["b"] * 10, "words": 1})
    rates = success_rates(outcomes.assign(succeeded=outcomes.index >= 15), by=("attack",))
    low, high = rates["low"], rates["high"]
    assert low.tolist() == pytest.approx([0, 0.2366], abs=1e-4)
    assert high.tolist() == pytest.approx([0.2775, 0.7634], abs=1e-4)


def test_rates_and_lengths_by_hand():
    outcomes = pd.DataFrame(
        {
            "attack": "typos",
            "typos": 1,
            "words": [2, 4, 6, 30],
            "succeeded": [True, False, True, False],
        }
    )
    (line,) = success_rates(outcomes).itertuples()
    assert (line.success_rate, line.mean_words, line.mean_success_words) == (0.5, 10.5, 4)


def test_edits_are_counted_and_marked():
    assert words_changed("it is not good", "it isn't good") == 2
    assert mark_edits("a good pan", "a godo pan") == [
        ("a ", False),
        ("godo", True),
        (" pan", False),
    ]
