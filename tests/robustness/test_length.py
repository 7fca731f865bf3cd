import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from starlint.core.robustness.length import length_effect


def outcomes(*groups):
    """One try for each review, from groups of (words, flipped, held)."""
    lines = [(w, at < flipped) for w, flipped, held in groups for at in range(flipped + held)]
    return pd.DataFrame(lines, columns=["words", "succeeded"]).rename_axis("review").reset_index()


@pytest.mark.parametrize(
    ("groups", "headline"),
    [
        (
            [(4, 40, 60), (30, 10, 90)],
            "reviews under 10 words flip 4 times as often as longer",
        ),
        (
            [(4, 10, 90), (30, 25, 75)],
            "of 10 words or more flip 2.5 times as often as shorter ones",
        ),
        ([(4, 20, 80), (30, 0, 100)], "Only reviews under 10 words were flipped"),
        ([(4, 4, 96), (30, 1, 99)], "5 of 200 tries (2.5%), with no clear effect"),
        ([(4, 0, 9), (30, 0, 9)], "flipped no review: 0 of 18 tries"),
        ([(90, 40, 60), (200, 10, 91)], "under 200 words flip 4 times"),
        ([(7, 10, 10)], "no clear effect"),
        ([(7, 1, 0)], "no clear effect"),
    ],
)
def test_the_headline_claims_only_what_is_beyond_chance(groups, headline):
    effect = length_effect(outcomes(*groups))
    assert headline in effect.headline
    assert effect.observed["tries"].sum() == effect.short.total + effect.long.total
    assert effect.counts


def test_five_flips_of_one_review_are_one_piece_of_evidence():
    table = outcomes((4, 2, 18), (30, 0, 20))
    assert not length_effect(pd.concat([table] * 5)).is_clear


def test_the_curve_by_hand():
    ends = length_effect(outcomes((4, 40, 60), (30, 10, 90))).curve.iloc[[0, -1]]
    assert ends["words"].tolist() == pytest.approx([4, 30])
    assert ends["rate"].tolist() == pytest.approx([0.4, 0.1], abs=0.002)
    low = expit(logit(0.4) - 1.96 / np.sqrt(100 * 0.4 * 0.6))
    assert ends["low"].iloc[0] == pytest.approx(low, abs=0.002)


def test_the_curve_bends_where_the_rates_do():
    curve = length_effect(outcomes((1, 10, 90), (2, 23, 77), (4, 30, 70), (16, 10, 90))).curve
    assert curve.loc[curve["rate"].idxmax(), "words"] == pytest.approx(4, abs=0.2)
    assert curve["rate"].iloc[[0, -1]].tolist() == pytest.approx([0.1, 0.1], abs=0.005)


def test_a_few_flips_get_no_curve():
    assert length_effect(outcomes((4, 4, 60), (30, 0, 90))).curve is None


@pytest.mark.slow
def test_the_band_covers_the_truth_when_tries_on_one_review_are_alike():
    random, covered = np.random.default_rng(0), []
    for _ in range(100):
        words = random.integers(1, 60, 300)
        flips = random.random(300) < expit(-0.7 * np.log(words))
        table = pd.DataFrame({"review": range(300), "words": words, "succeeded": flips})
        middle = length_effect(pd.concat([table] * 5)).curve.iloc[30]
        covered.append(middle["low"] <= expit(-0.7 * np.log(middle["words"])) <= middle["high"])
    assert 0.89 <= np.mean(covered) < 1
