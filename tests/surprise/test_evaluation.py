import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from starlint.core.surprise.evaluation import CLEAN, alarms, auc, auc_interval, auc_table, threshold
from starlint.core.surprise.topic import topic_distances

SCORES = st.lists(st.integers(0, 5), min_size=1, max_size=20).map(np.array)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(SCORES, SCORES, st.sampled_from([0.01, 0.1, 0.29]))
def test_auc_is_scikit_learns_and_the_threshold_keeps_its_rate(clean, attacked, rate):
    truth = np.repeat([0, 1], [len(clean), len(attacked)])
    assert auc(clean, attacked) == pytest.approx(roc_auc_score(truth, np.r_[clean, attacked]))
    assert (clean > threshold(clean, rate)).mean() <= rate


def test_recall_and_f1_by_hand():
    # One of ten clean texts lies above 8, as do three of four attacked: precision is .75 / .85.
    found = alarms(np.arange(10), np.array([8, 9, 10, 11]), 0.1)
    precision = 0.75 / 0.85
    assert (found.recall, found.f1) == pytest.approx((0.75, 1.5 * precision / (precision + 0.75)))


def test_repeated_attacks_on_one_review_do_not_narrow_the_interval():
    random = np.random.default_rng(0)
    clean, attacked = random.normal(size=200), random.normal(1, size=20)
    once = auc_interval(clean, attacked, np.arange(20))
    assert once[0] < auc(clean, attacked) < once[1]
    assert auc_interval(clean, attacked.repeat(5), np.arange(20).repeat(5)) == pytest.approx(once)


def test_attacks_meet_only_the_clean_texts_of_their_source():
    scores = pd.DataFrame(
        [(CLEAN, None, "a", 1), (CLEAN, None, "b", 9), ("typos", 1, "a", 2), ("typos", 2, "a", 0)],
        columns=["attack", "typos", "source", "dsa3"],
    ).assign(protocol="given", review=range(4))
    table = auc_table(scores.astype({"typos": "Int64"}))
    assert table["typos"].fillna(0).tolist() == [1, 2, 0]
    assert table["auc"].tolist() == [1, 0, 0.5]


def test_a_batch_on_another_subject_is_farthest():
    random = np.random.default_rng(0)
    points = np.vstack([random.normal([5, 0], 0.3, (95, 2)), random.normal([0, 5], 0.01, (5, 2))])
    assert set(np.argsort(-topic_distances(points))[:5]) == set(range(95, 100))
