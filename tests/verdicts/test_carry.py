import numpy as np
import pandas as pd
import pytest

import starlint
from starlint.core.errors import StarlintError
from starlint.core.verdicts.carry import follow, last_carry, seen_before, undo_carry
from starlint.core.verdicts.estimate import drawn_sample, estimate_rate
from starlint.core.verdicts.log import current_verdicts, offer_causes, offered_causes, record, undo
from starlint.core.verdicts.sample import (
    extend_design,
    new_design,
    plan_sample,
    stratified_rate,
    top_up_sample,
)

LINES = [(5, "It broke", -1), (1, "Great!", 1), (5, "Meh", 0)]


@pytest.fixture
def month(make_audit):
    """An audit of numbered reviews, of which every twentieth is a complaint."""

    def make(numbers):
        lines = [(5, f"Review {n}", 0.9 if n % 20 else -0.9) for n in numbers]
        return make_audit(lines, review_id=[f"r{n}" for n in numbers])

    return make


def read_the_sample(audit):
    sample = drawn_sample(audit)
    unread = sample.index[sample["verdict"] == ""]
    numbers = audit.records()["text"].str.removeprefix("Review ").astype(int)[unread]
    record(audit, unread[numbers % 20 == 0], "mismatch", "A", 1, source="sample")
    record(audit, unread[numbers % 20 != 0], "right", "A", source="sample")
    return numbers.tolist()


def test_verdicts_go_to_the_same_reviews_and_never_replace_one_given_here(make_audit):
    may = make_audit(LINES, review_id=["a", "b", "c"])
    record(may, [0, 1, 2], "mismatch", "A", 3, "App crashes", "A note")
    record(may, [1], "confirmed", "A", kind="duplicate")
    offer_causes(may, ["App crashes"])
    june = make_audit([(1, "Great!", 1), *LINES], review_id=["new", "a", "b", "c"])
    record(june, [3], "right", "a")
    follow(june, may)
    follow(june, may)
    verdicts = current_verdicts(june)
    assert verdicts["verdict"].to_dict() == {1: "mismatch", 2: "mismatch", 3: "right"}
    # A name is shown as this audit first had it.
    assert verdicts.loc[1, ["cause", "note", "who"]].tolist() == ["App crashes", "A note", "a"]
    assert current_verdicts(june, "duplicate")["verdict"].to_dict() == {2: "confirmed"}
    assert (sorted(seen_before(june)), offered_causes(june)) == ([1, 2, 3], ["App crashes"])


def test_a_carry_is_undone_whole_and_can_be_made_again(month):
    may, june = month(range(200)), month(range(260))
    plan_sample(may, 50)
    read_the_sample(may)
    follow(june, may)
    top_up_sample(june)
    assert undo(june, "A", "sample") == []  # The Z key takes back no carry.
    record(june, [255], "unclear", "B")
    undo_carry(june)
    assert current_verdicts(june).index.tolist() == [255]
    assert drawn_sample(june).empty and seen_before(june).empty and last_carry(june).undone
    follow(june, may)
    top_up_sample(june)
    assert (drawn_sample(june)["verdict"] != "").sum() == 50


def test_new_rows_top_up_the_sample_instead_of_discarding_it(month):
    may, june = month(range(1000)), month(range(1342, -1, -1))
    plan_sample(may, 100)
    read_the_sample(may)
    follow(june, may)
    top_up_sample(june)
    top_up = read_the_sample(june)
    assert len(top_up) == 35 and min(top_up) >= 1000  # A tenth of the 343, as before.
    estimate = estimate_rate(june)
    assert (estimate.reviews, estimate.read, estimate.with_earlier) == (1343, 135, None)
    assert estimate.rate == pytest.approx(68 / 1343)


def test_an_export_of_new_rows_only_gets_a_sample_and_loses_no_earlier_verdict(month):
    may, june, both = month(range(400)), month(range(400, 700)), month(range(700))
    plan_sample(may, 50)
    read_the_sample(may)
    follow(june, may)
    top_up_sample(june)
    assert current_verdicts(june).empty
    assert len(read_the_sample(june)) == 38
    estimate = estimate_rate(june)
    assert (estimate.reviews, estimate.with_earlier.reviews) == (300, 700)

    follow(both, june)
    top_up_sample(both)
    assert read_the_sample(both) == []
    assert estimate_rate(both) == estimate.with_earlier


@pytest.mark.parametrize("kept", [2000, 1200, 0])
def test_the_topped_up_estimate_is_unbiased_and_its_interval_holds(kept):
    random = np.random.default_rng(0)
    scores = random.beta(0.05, 1.5, 2600)
    # The new reviews have many more mismatches, which the scores do not show.
    truth = random.random(2600) < np.where(np.arange(2600) < 2000, scores, 0.15)
    now, rates = slice(2000 - kept, None), []
    for _ in range(150):
        strata, order = new_design(scores[:2000], random)
        places = pd.Series(range(len(order)), order)
        design = pd.DataFrame({"stratum": strata}).assign(place=places, planned=places < 100)
        carried = design.astype(float).reindex(range(2600))[now]
        strata, order, size = extend_design(scores[now], carried, 0.05, random)
        strata, read = pd.factorize(strata)[0], order[:size]
        counts = np.bincount(strata[read]), np.bincount(strata[read], truth[now][read])
        rates.append(stratified_rate(np.bincount(strata), *counts))
    true_rate = truth[now].mean()
    assert np.mean([rate.rate for rate in rates]) == pytest.approx(true_rate, rel=0.1)
    assert np.mean([rate.low <= true_rate <= rate.high for rate in rates]) >= 0.92


def test_after_and_id_are_given_with_the_audit(tmp_path, tiny_options):
    def audit(keys, name, **options):
        table = pd.DataFrame({"ticket": keys, "rating": 5, "text": "Awful junk"})
        settings = tiny_options | {"effort": "quick", "scale": (1, 5), "id": "ticket"}
        return starlint.audit(table, tmp_path / name, **settings | options)

    may = audit(["a", "b"], "may")
    may.judge(2, "mismatch", rating=1, who="A")
    may.sample(2)
    june = audit(["c", "d", "b"], "june", after=may.folder)
    assert june.verdicts["row"].tolist() == [3]
    assert june.log["id"].tolist() == ["b"]
    assert sorted(june.sample()["row"]) == [1, 2, 3]
    june.undo(carry=True)
    assert audit(["c", "d", "b"], "june", after=may.folder).verdicts.empty  # A resume respects it.
    assert audit(["c", "d", "b"], "alone").verdicts.empty

    with pytest.raises(StarlintError, match='no column "tiket"'):
        audit(["a"], "typo", id="tiket")
    with pytest.raises(StarlintError, match="rated 1 to 10"):
        audit(["a"], "other", after=may.folder, scale=(1, 10))
    assert not (tmp_path / "typo").exists() and not (tmp_path / "other").exists()
