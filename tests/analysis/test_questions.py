"""The analyst's questions, on files small enough to work out by hand."""

import datetime
import json

import numpy as np
import pandas as pd
import pytest

import starlint
from starlint.core.analysis.average import prediction_powered
from starlint.core.analysis.claims import stand_out
from starlint.core.analysis.significance import p_of_more
from starlint.core.audit.answers import report_html
from starlint.core.cli import main
from starlint.core.verdicts.sample import new_design


def lines(praise=0, complaints=0, hidden=0, word="Lamp"):
    kinds = [(5, "good", 1)] * praise + [(1, "bad", -1)] * complaints + [(5, "awful", -1)] * hidden
    return [(rating, f"{word} {n} is {text}", lean) for n, (rating, text, lean) in enumerate(kinds)]


@pytest.fixture
def opened(make_audit):
    return lambda *rows, **columns: starlint.open_audit(make_audit(*rows, **columns).path)


def test_the_sample_s_errors_correct_the_predictions():
    observed = np.array([-4, 0, np.nan, np.nan, np.nan])
    known = np.array([-4, 0, -3, np.nan, np.nan])
    total, error = prediction_powered(np.full(5, -1), known, observed, np.zeros(5), np.full(5, -4))
    # Known: -7. The other two are predicted as -1, and the mean error is (-3 + 1) / 2.
    assert total == -7 + 2 * (-1 - 1)
    assert error == pytest.approx(((8 + 0.7 * 16) / 2 * 2 * (2 / 2 + 1)) ** 0.5)


def test_the_interval_covers_the_truth_though_the_scores_say_nothing():
    random = np.random.default_rng(0)
    steps, scores = random.choice([-4, -4, 3], 1000), np.sort(random.random(1000) ** 30)[::-1]
    values, covered = steps * (random.random(1000) < 0.08), []
    for _ in range(100):
        strata, order = new_design(scores, random)
        read = np.where(np.isin(np.arange(1000), order[:150]), values, np.nan)
        total, error = prediction_powered(scores * steps, read, read, strata, steps)
        covered.append(abs(total - values.sum()) < 1.96 * error)
    assert np.mean(covered) >= 0.9


def test_a_file_read_to_its_end_has_its_exact_average(opened):
    audit = opened(lines(praise=6, complaints=2, hidden=2))
    assert audit.average.implied < audit.average.high <= audit.average.published == 4.2
    audit.sample(10)
    audit.judge([9, 10], "mismatch", rating=2, in_sample=True)
    audit.judge(range(1, 9), "right", in_sample=True)
    average = audit.average
    assert (average.low, average.implied, average.high) == pytest.approx((3.6, 3.6, 3.6))
    assert (average.complaints, average.praise, average.sampled) == (2, 0, True)


def test_the_first_screen_has_a_quote_from_each_direction_and_counts_that_add_up(opened):
    audit = opened([*lines(20, 10, 1), (1, "A delight, call me on +44 20 7946 0958", 1)])
    audit.judge([31, 32], "mismatch")
    audit.judge(range(1, 31), "right")
    brief = audit.brief
    assert "2 of 32" in brief["finding"]
    assert "1 complaint under good ratings (4.8% of those) and 1 compliment" in brief["finding"]
    assert "largely cancel" in brief["finding"]
    assert [quote["row"] for quote in brief["quotes"]] == [31, 32]
    assert "7946" not in brief["quotes"][1]["text"]
    assert [step.split(".")[0] for step in brief["next_steps"]] == [
        "Answer 11 customers",
        "Read a random sample",
    ]


def test_a_report_leaves_out_what_it_has_nothing_to_say_about(make_audit):
    report = report_html(make_audit(lines(5, 5)))
    for heading in (
        "Products",
        "Where and when",
        "What changed",
        "Examples",
        "How frag",
    ):
        assert f"<h2>{heading}" not in report
    assert "The average rating of 3.00 stands" in report


def test_chance_by_hand_and_among_many_even_groups():
    assert p_of_more(2, 2, 0, 3) == pytest.approx(1 / 10)
    found = pd.Series(np.random.default_rng(0).binomial(30, 0.3, 200))
    assert not stand_out(found, pd.Series(30, found.index)).any()


def test_a_version_with_more_complaints_stands_out_and_a_small_one_does_not(opened):
    rows = [*lines(90, 10), *lines(10, 15, 5, "Desk"), *lines(0, 1, word="Pen")]
    audit = opened(rows, Version=["1.9"] * 100 + ["1.10"] * 30 + ["2.0"], date="2025-03-04")
    groups = audit.groups("version")
    assert groups["group"].tolist() == ["1.9", "1.10", "2.0"]
    assert groups["complaint_rate"].tolist() == pytest.approx([0.1, 2 / 3, 1])
    assert groups["more_complaints"].tolist() == [False, True, False]
    assert groups["more_mismatches"].tolist() == [False, True, False]
    assert audit.groups()["group"].tolist() == ["2025-03"]
    assert (
        "By Version: complaints are commoner in 1.10 (67%, against 11% in the others)"
        in report_html(audit._store)
    )
    with pytest.raises(starlint.StarlintError, match='no column "land"'):
        audit.groups("land")


def test_the_command_keeps_the_columns_to_group_by(tmp_path, tiny_flags, capsys):
    table = pd.DataFrame(lines(4, 4), columns=["rating", "text", "shelf"])
    table.to_csv(export := tmp_path / "shop.csv", index=False)
    command = ["audit", str(export), "--out", str(tmp_path / "a"), "--effort=quick", *tiny_flags]
    assert main([*command, "--by", "aisle"]) == 2
    assert not (tmp_path / "a").exists()
    assert main([*command, "--by", "Shelf"]) == 0
    assert "By shelf" in capsys.readouterr().out
    assert "By shelf" in report_html(starlint.open_audit(tmp_path / "a")._store)


def test_compare_judges_chance_on_the_new_reviews_alone(make_audit, capsys):
    before = lines(90, 10)
    old, new = make_audit(before), make_audit([*before, *lines(10, 20, word="Desk")])
    assert main(["compare", str(old.path), str(new.path), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["new_reviews"] == 30
    assert (printed["old"]["complaint_rate"], printed["new"]["complaint_rate"]) == (0.1, 30 / 130)
    changed = {line["name"] for line in printed["figures"] if line["beyond_chance"]}
    assert changed == {"published_average", "implied_average", "complaint_rate"}
    assert main(["compare", str(old.path), str(old.path)]) == 0
    assert "no review that the earlier one lacks" in capsys.readouterr().out


def test_two_periods_of_one_audit_are_compared(opened):
    rows = [*lines(30, 3), *lines(29, 4, word="Desk")]
    audit = opened(rows, date=["2025-01-10"] * 33 + ["2025-06-10"] * 33)
    assert audit.compare()["new"]["name"] == "From 10 Jun 2025"
    assert audit.compare()["finding"].endswith("the file can't tell whether that is a change.")
    with pytest.raises(starlint.StarlintError, match="no dated reviews"):
        audit.compare(datetime.date(2030, 1, 1))


@pytest.mark.parametrize("page", ["summary", "timeline", "themes", "groups", "compare", "replies"])
def test_a_page_draws_for_a_bare_file_and_for_a_full_one(page, draw, make_audit, audit):
    assert not draw(page, make_audit(lines(praise=2))).error
    full = draw(page, audit)
    assert not full.error
    assert full.subheader or full.markdown


def test_among_groups_that_surely_differ_the_worst_are_named():
    sizes, found = pd.Series([40] * 30), pd.Series([24] + [13] * 29)
    assert not stand_out(found, sizes).any()
    assert stand_out(pd.Series([24] + [6, 20] * 14 + [13]), sizes)[0]
