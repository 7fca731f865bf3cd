import json

import numpy as np
import pandas as pd
import pytest

import starlint
from starlint.core.ranking.count import expected_count
from starlint.core.report.brief import Brief
from starlint.core.reviews import Scale

QUEUE = pd.DataFrame(
    {
        "rating": [5] * 100 + [1] * 20 + [3] * 10,
        "mismatch": [*np.linspace(0.6, 0.2, 100), *[0.5] * 20, *[0.02] * 10],
    }
)


def count(confirmed=(), cleared=()):
    marks = (pd.Series(QUEUE.index.isin(rows)) for rows in (confirmed, cleared))
    return expected_count(QUEUE, Scale(1, 5), *marks)


def headline(audit):
    return Brief(starlint.open_audit(audit.path).analysis()).headline


def test_the_count_adds_up_the_chances_of_the_ratings_that_have_a_side():
    expected = count()
    assert (expected.mismatches, expected.rated_high, expected.rated_low) == (50, 40, 10)
    assert expected.low < 40 < 60 < expected.high


def test_the_interval_widens_as_the_trust_in_the_judge_falls():
    trusted, doubted = (expected_count(QUEUE.assign(trust=trust), Scale(1, 5)) for trust in (1, 0))
    assert doubted.low < trusted.low < trusted.high < doubted.high
    assert doubted.mismatches == trusted.mismatches


def test_verdicts_correct_the_unread_reviews_of_their_own_side_only():
    unread = QUEUE["mismatch"][20:100].sum()
    assert count(confirmed=range(20)).rated_high > 20 + 1.5 * unread
    assert count(cleared=range(20)).rated_high < 0.5 * unread
    assert count(cleared=range(20)).rated_low == 10


def test_a_file_that_was_read_whole_has_the_count_of_its_verdicts():
    expected = count(confirmed=[0, 1, 100], cleared=[*range(2, 100), *range(101, 130)])
    assert (expected.low, expected.mismatches, expected.high) == (3, 3, 3)


def test_a_confirmed_review_is_in_the_summary_and_the_headline_at_once(make_audit):
    audit = make_audit([(5, f"Fine {number}", 1) for number in range(20)])
    assert headline(audit) == "No rating seems to contradict its text among 20 reviews."
    starlint.open_audit(audit.path).judge(1, "mismatch", rating=1)
    assert headline(audit).startswith("At least 1 of 20 reviews (5.0%) has a rating")
    expected = json.loads((audit.path / "summary.json").read_text())["expected"]
    assert (expected["low"], expected["rated_high"]) == (1, pytest.approx(1, abs=0.1))


def test_the_headline_does_not_say_none_over_a_chart_that_shows_some(make_audit):
    audit = make_audit([(5, "Hm", -0.26), *[(5, f"Fine {number}", 1) for number in range(20)]])
    assert not audit.queue()["suspect"].any()
    assert not headline(audit).startswith("No ")


def test_a_sample_that_people_read_outweighs_the_models(make_audit):
    store = make_audit([(5, f"Fine {number}", 1) for number in range(200)])
    audit = starlint.open_audit(store.path)
    audit.judge(audit.sample(50)["row"].tolist(), "mismatch", rating=1, in_sample=True)
    assert headline(store).startswith("An estimated 200 of 200 reviews")
