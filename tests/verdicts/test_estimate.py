import numpy as np
import pytest

import starlint
from starlint.core.errors import StarlintError
from starlint.core.verdicts.estimate import drawn_sample, estimate_rate
from starlint.core.verdicts.log import current_verdicts, record
from starlint.core.verdicts.reservations import Reservations
from starlint.core.verdicts.sample import new_design, plan_sample, stratified_rate, stratify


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
        read = new_design(scores, random)[1][:100]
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


def test_a_verdict_in_the_sample_leaves_the_careful_one_in_place(shop):
    plan_sample(shop, 6)
    record(shop, [1], "mismatch", "A", 2, "delivery", "Asked the carrier")
    record(shop, [1], "mismatch", "A", 1, source="sample")
    kept = current_verdicts(shop).loc[1, ["corrected_rating", "cause", "note"]]
    assert kept.tolist() == [2, "delivery", "Asked the carrier"]
    assert drawn_sample(shop).loc[1, "verdict"] == "mismatch"


def test_the_estimate_follows_a_dispute_that_is_settled_in_triage(shop):
    audit = starlint.open_audit(shop.path)
    audit.judge(audit.sample(6)["row"], "right", who="A", in_sample=True)
    audit.judge(2, "mismatch", who="B", in_sample=True)
    assert (audit.estimate.mismatches, audit.estimate.unclear) == (0, 1)
    audit.judge(2, "mismatch", rating=2, who="A")
    assert (audit.estimate.mismatches, audit.estimate.unclear) == (1, 0)
    assert audit.estimate.rate == pytest.approx(1 / 6)
    assert audit.verdicts.set_index("row").loc[2, "corrected_rating"] == 2
    assert audit.undo(who="A") == 1 and audit.estimate.unclear == 1


@pytest.mark.parametrize("rating", [5, 3])
def test_in_the_sample_only_the_opposite_side_is_a_mismatch(shop, rating):
    with pytest.raises(StarlintError, match=f"Rated 4, should be {rating} is not a mismatch"):
        record(shop, [4], "mismatch", "A", rating, source="sample")


def test_people_who_read_at_once_get_different_reviews_and_can_finish_alone():
    reservations, unread = Reservations(), list(range(12))
    assert reservations.order_for("Ann", unread)[:5] == [0, 1, 2, 3, 4]
    assert reservations.order_for("Bo", unread) == [5, 6, 7, 8, 9, 10, 11, 4, 3, 2, 1, 0]
    assert reservations.order_for("Ann", unread[1:])[:5] == [1, 2, 3, 4, 10]
