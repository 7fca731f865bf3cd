import numpy as np
import pytest

from starlint.core.judging.estimate import drawn_sample, estimate_rate, plan_sample
from starlint.core.judging.stratified import reading_order, stratified_rate, stratify
from starlint.core.judging.verdicts import record


def test_two_strata_by_hand():
    rate = stratified_rate(np.array([10, 990]), np.array([10, 99]), np.array([8, 1]))
    assert rate.rate == pytest.approx((8 + 10) / 1000)


def test_no_find_in_299_readings_leaves_about_one_percent():
    rate = stratified_rate(np.array([10**7]), np.array([299]), np.array([0]))
    assert (rate.low, rate.high) == pytest.approx((0, 1 - 0.05 ** (1 / 299)), abs=1e-6)


def test_one_find_in_two_readings_by_hand():
    # At rate p, no find and half of one have the chance (1 - p)² + p(1 - p), which is 1 - p.
    rate = stratified_rate(np.array([10**9]), np.array([2]), np.array([1]))
    assert (rate.low, rate.high) == pytest.approx((0.025, 0.975), abs=1e-6)


@pytest.mark.parametrize("useful", [True, False])
def test_the_interval_holds_the_truth_whether_or_not_the_scores_are_any_good(useful):
    random = np.random.default_rng(0)
    scores = random.beta(0.05, 1.5, 2000)
    truth = random.random(2000) < (scores if useful else 0.03)
    strata, covered = stratify(scores), 0
    for _ in range(200):
        read = reading_order(scores, strata, 100, random)
        counts = np.bincount(strata[read]), np.bincount(strata[read], truth[read])
        rate = stratified_rate(np.bincount(strata), *counts)
        covered += rate.low <= truth.mean() <= rate.high
    assert covered >= 186


def test_a_sample_is_drawn_once_and_counts_only_blind_readings(make_audit):
    audit = make_audit([(5, f"Review {n}", -0.9 if n < 5 else 0.9) for n in range(200)])
    plan_sample(audit, 25)
    first = drawn_sample(audit).index
    record(audit, first, "right", "A")
    assert estimate_rate(audit) is None

    record(audit, first[:-1], "right", "A", source="sample")
    record(audit, first[-1:], "unclear", "A", source="sample")
    estimate = estimate_rate(audit)
    assert estimate.unclear_as_right.rate == 0 < estimate.unclear_as_mismatch.rate
    assert estimate.unclear_as_right.high < estimate.unclear_as_mismatch.high
    plan_sample(audit, 50)
    assert drawn_sample(audit).index[:25].equals(first)
