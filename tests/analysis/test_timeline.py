"""Incidents, steps and claims, on files whose history is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import starlint
from starlint.core.analysis.claims import Outcome, compare_averages, compare_shares, settled
from starlint.core.analysis.comparison import Cohort, compare_audits, compare_periods
from starlint.core.analysis.significance import log_likelihood_ratio
from starlint.core.analysis.subjects import wordings
from starlint.core.analysis.surges import _as_coin
from starlint.core.analysis.timeline import theme_trends
from starlint.core.cli.auditing import _parse_gate, _tripped
from starlint.core.report.charts.timeline import over_time
from starlint.core.report.claims import say, timeline_headline
from starlint.core.report.sentences import parts_sentence
from tests.analysis.histories import SCALE, START, broken, cohort, timeline, year


def test_the_likelihood_ratio_by_hand():
    assert log_likelihood_ratio(2, 2, 0, 2) == pytest.approx(4 * np.log(2))
    assert log_likelihood_ratio(1, 4, 2, 8) == pytest.approx(0, abs=1e-9)


def test_a_fault_of_three_weeks_is_dated_priced_and_over():
    found = timeline(broken(year(), 100, 120))
    (line,) = found.incident_table.itertuples()
    assert (line.name, line.start, line.end) == ("Login", "2025-04-11", "2025-05-01")
    assert 63 <= line.reviews <= 68 and 4 < line.expected < 8 and line.status == "over"
    # 57 reviews too many among 105, each some 3.4 stars below the others.
    assert line.rating_change == pytest.approx(-1.85, abs=0.3)
    assert "from 11 Apr to 1 May 2025, and is over" in timeline_headline(found)


def test_a_part_that_holds_its_theme_s_surge_names_the_incident():
    found = timeline(reviews := broken(year(), 100, 120))
    surge = found.scores["review"].map(reviews["day"]).between(100, 120)
    part = found.scores[surge & (found.scores.index % 4 > 0)]
    found = replace(found, parts=part.assign(subject="Code never arrives"))
    assert found.incident_table["name"].tolist() == ["Code never arrives"]


def test_near_misses_and_other_complaints_bear_out_a_surge_that_members_alone_leave_in_doubt():
    reviews = year()
    hit = reviews.index[reviews["day"].between(100, 109) & (reviews.index % 5 < 3)]
    reviews.loc[reviews["complaint"] & (reviews["theme"] == ""), "theme"] = "Fees"
    reviews.loc[hit, "theme"] = ""
    reviews.loc[hit[::3], "theme"] = "Login"
    members_alone = timeline(reviews)
    assert not members_alone.incidents
    near = pd.DataFrame({"review": hit.difference(hit[::3]), "subject": "Login", "score": 0.9})
    others = near[::2].assign(subject="Fees", score=1)
    found = replace(members_alone, scores=pd.concat([members_alone.scores, near, others]))
    (line,) = found.incident_table.itertuples()
    assert (line.name, line.start) == ("Login", "2025-04-11") and line.end < "2025-04-25"


def test_two_sides_of_one_event_are_one_incident_whose_reviews_count_once():
    reviews = broken(year(), 100, 109, theme="")
    hit = reviews.index[reviews["day"].between(100, 109) & (reviews.index % 5 < 3)]
    found = timeline(reviews)
    sides = {
        "Crash": hit[hit % 5 < 2].append(hit[2:3]),
        "Update": hit[hit % 5 == 2].append(hit[::6]),
    }
    lines = [pd.DataFrame({"review": each, "subject": name}) for name, each in sides.items()]
    found = replace(found, scores=pd.concat(lines).assign(score=2.0))
    (incident,) = found.incidents
    assert (incident.name, incident.also, set(incident.members)) == ("Crash", ("Update",), set(hit))
    assert "“Crash” (with “Update”) surged from 11 Apr to 20 Apr 2025: 30 of 50" in say(incident)
    assert found.by_period("M", "Crash or Update")["raising"].sum() == 30


def test_two_faults_of_the_same_days_in_other_reviews_stay_two():
    reviews = broken(year(), 100, 109)
    reviews.loc[reviews["day"].between(100, 109) & (reviews.index % 5 == 4), "theme"] = "Fees"
    table = timeline(reviews).incident_table
    assert table[["name", "also"]].to_numpy().tolist() == [["Login", ""], ["Fees", ""]]


def test_a_rare_subject_that_rose_with_an_incident_is_named_beside_it():
    found = timeline(reviews := broken(year(), 100, 109))
    inside = found.scores["review"].map(reviews["day"]).between(100, 109)
    part = pd.concat([found.scores[inside][::6], found.scores[~inside][::40]])
    found = replace(found, parts=part.assign(subject="No code"))
    assert found.incident_table[["name", "also"]].to_numpy().tolist() == [["Login", "No code"]]


def test_a_rise_that_lasts_is_not_over_after_its_worst_months():
    reviews, random = year(), np.random.default_rng(1)
    chance = np.select([reviews["day"] < 200, reviews["day"] < 290], [0, 0.22], 0.12)
    reviews.loc[random.random(len(reviews)) < chance, "theme"] = "Login"
    assert timeline(reviews).incident_table["status"].tolist() == ["ongoing"]


def test_a_fault_is_never_said_to_have_improved_the_rating():
    reviews = broken(year(), 100, 109)
    (incident,) = timeline(reviews.assign(rating=6 - reviews["rating"])).incidents
    assert "no worse than usual" in say(incident) and "raised" not in say(incident)


def test_scores_of_two_values_are_their_own_coin():
    scores = np.array([0.5] * 9 + [3.0])
    assert _as_coin(*((scores**power).mean() for power in (1, 2, 3))) == pytest.approx((0.5, 2.5))


def test_two_waves_are_two_incidents_and_the_one_that_goes_on_is_first():
    found = timeline(broken(broken(year(), 40, 54), 355, 364))
    assert found.incident_table["status"].tolist() == ["ongoing", "over"]
    names = pd.Index(["Login"])
    assert theme_trends(found.scores, found.reviews, names).tolist() == ["rising"]
    assert theme_trends(found.scores, found.reviews[:1500], names).tolist() == ["surged"]


def test_a_wording_that_is_no_theme_is_one_incident_and_copies_or_one_author_s_are_none():
    reviews = broken(year(), 200, 203, theme="", words=" white screen")
    assert timeline(reviews).incident_table["name"].tolist() == ["white screen"]
    assert not timeline(reviews.assign(author=reviews["day"] // 100)).incidents
    reviews.loc[reviews["text"].str.contains("white"), "text"] = "white screen"
    assert not timeline(reviews).incidents


def test_wordings_keep_each_script_s_words_whole_and_skip_masks():
    texts = pd.Series(["Won’t open [phone number]", "पैसे नहीं", "闪退", "❤️ ok ❤️"], [3, 5, 8, 9])
    found = wordings(texts).groupby("review")["subject"].agg(set)
    assert found[3] == {"won't", "open", "won't open"} and found[9] == {"ok"}
    assert "पैसे नहीं" in found[5] and "闪 退" in found[8]


def test_a_version_s_fault_is_found_without_dates():
    reviews = broken(year(), 100, 120)
    reviews["version"] = np.where(reviews["day"].between(100, 120), "2.1", "2.0")
    assert timeline(reviews).incident_table["version"].tolist() == ["2.1"]
    (line,) = timeline(reviews.assign(day=np.nan)).incident_table.itertuples()
    assert (line.name, line.version, line.start, line.status) == ("Login", "2.1", "", "unknown")


def test_a_step_after_the_first_month_is_where_a_comparison_starts():
    found = timeline(broken(year(), 0, 30, theme=""))
    (step,) = found.steps
    assert abs((step.day - pd.Timestamp("2025-02-01")).days) <= 2
    assert found.strongest_day == step.day.date() and "the average rose from" in say(step)


def test_a_surge_in_volume_is_one_event_that_says_what_it_was_about():
    reviews = year()
    extra = reviews[:90].assign(
        day=150 + np.arange(90) // 30, rating=5.0, complaint=False, theme=""
    )
    found = timeline(pd.concat([reviews, extra.assign(text="giveaway")], ignore_index=True))
    (spell,) = found.spells
    assert (len(spell.records), spell.expected) == (105, pytest.approx(15))
    assert "90 of them speak of “giveaway”" in say(spell) and not found.incidents
    assert not timeline(reviews.assign(day=reviews["day"] // 30 * 30)).spells


def test_files_without_a_history_seldom_get_an_event():
    events = [timeline(year(seed)) for seed in range(20)]
    assert sum(bool(each.incidents or each.steps or each.spells) for each in events) <= 1
    assert "can't rule out" in timeline_headline(events[0])


def test_no_change_takes_a_narrow_interval_and_a_change_takes_more_than_two_reviews():
    ratings = pd.Series([1.0, 4, 5, 5, 4] * 2000)

    def outcome(later):
        return settled([compare_averages("", later, ratings, SCALE)])[0].outcome

    assert outcome(ratings) == Outcome.SAME
    assert outcome(ratings[:50]) == outcome(pd.Series([5.0, 5.0])) == Outcome.UNKNOWN
    assert outcome(pd.Series([5.0] * 40)) == Outcome.HIGHER
    assert compare_shares("", 0, 30, 0, 30).outcome == Outcome.UNKNOWN
    assert compare_shares("", 3000, 10_000, 3000, 10_000).outcome == Outcome.SAME


def test_a_change_in_the_average_is_split_among_the_themes_by_hand():
    ratings = pd.Series([5.0, 5, 5, 1, 5, 1, 1, 3])
    reviews = pd.DataFrame({"rating": ratings, "complaint": ratings < 5, "flagged": False})
    members = pd.DataFrame({"review": [3, 5, 6, 6], "theme": ["Fees", "Fees", "Fees", "Login"]})
    whole = Cohort("", SCALE, reviews, ratings, pd.Series([""] * 8), ["Fees", "Login"], members)
    dates = pd.Series([START] * 4 + [START.replace(month=6)] * 4)
    parts = compare_periods(whole, dates, dates[4].date()).parts
    # Fees cost 4/4 before, and (4 + 2)/4 after. The average went from 4 to 2.5.
    assert parts[["Fees", "Login", "Other complaints"]].tolist() == [-0.5, -0.5, -0.5]
    assert parts.sum() == -1.5


def test_an_audit_offers_its_incidents_and_says_whom_its_groups_leave_out(make_audit, draw):
    reviews = broken(year()[-400:].reset_index(drop=True), 360, 364, words=" white screen")
    lines = reviews.assign(lean=(reviews["rating"] - 3) / 2)[["rating", "text", "lean"]]
    dates = (START + pd.to_timedelta(reviews["day"], "D")).astype(str)
    store = make_audit(lines.to_numpy().tolist(), date=dates, version=["", "1", "2", "1"] * 100)
    audit = starlint.open_audit(store.path)
    assert audit.incidents[["name", "reviews"]].to_numpy().tolist() == [["white screen", 15]]
    assert _tripped([_parse_gate("incident")], audit) == [audit.claims[1].sentence]
    assert pd.read_csv(audit.folder / "incidents.csv")["status"].tolist() == ["ongoing"]
    assert "white screen" in audit.brief["next_steps"][0]
    assert "The wording “white screen”" in audit.report_html()
    assert "white screen" in draw("timeline", store).subheader[0].value
    assert "100 of 400 reviews" in draw("groups", store).main.caption[0].value
    grouping = audit.grouping(audit.analysis(), "version")
    assert len(grouping.members(["1"], complaints=True)) == grouping.table["complaints"][0]


def test_an_audit_without_dates_has_no_gate_and_a_running_one_shows_no_count(make_audit, draw):
    store = make_audit([(5, f"Awful {n}", -1) for n in range(7)] + [(5, "Lovely", 1)])
    with pytest.raises(starlint.StarlintError, match="need dates"):
        starlint.open_audit(store.path).open_incidents()
    for name in ("timeline", "groups", "compare"):
        assert not draw(name, store).error
    (store.results.path / "summary.json").unlink()
    page = draw("summary", store)
    shown = [each.value for each in (*page.subheader, *page.main.markdown, *page.metric)]
    assert "still reading" in shown[0] and not any("7" in text for text in shown)


def test_two_audits_themes_are_counted_alike_whatever_each_calls_them():
    def audited(seed, names, fault=0):
        reviews = year(seed)
        reviews.loc[reviews.query("complaint and theme == ''").index[:fault], "theme"] = "Fees"
        reviews["text"] += reviews["theme"].map(
            {"Login": " locked out", "Fees": " so dear", "": ""}
        )
        return cohort(reviews.assign(theme=reviews["theme"].map(names).fillna("")))

    old, new = audited(0, {"Login": "Login", "Fees": "Fees"}, 60), audited(1, {"Login": "Access"})
    themes = compare_audits(old, new, np.array([])).themes.set_index("name")
    assert themes["outcome"].to_dict() == {"Fees": "lower", "Access": "unknown"}
    assert themes.at["Access", "old"] == pytest.approx(0.05, abs=0.015)


def stepped(seed, day=180):
    """From that day on, a further quarter of the ratings are poor."""
    reviews = year(seed)
    worse = np.random.default_rng(seed + 1000).random(len(reviews)) < 0.25
    reviews.loc[worse & (reviews["day"] >= day), "rating"] = 1.0
    return reviews


def test_a_step_s_days_hold_the_true_one():
    day, steps = START + pd.Timedelta(days=180), [timeline(stepped(s)).steps[0] for s in range(20)]
    assert sum(step.earliest <= day <= step.latest for step in steps) >= 18
    assert all(step.lasts and (step.latest - step.earliest).days < 90 for step in steps)


def test_a_step_in_a_gap_is_not_dated_and_no_level_is_drawn_there():
    found = timeline(stepped(0).query("not 120 <= day < 240"))
    (step,) = found.steps
    assert step.earliest <= pd.Timestamp("2025-05-01") and step.latest >= pd.Timestamp("2025-08-29")
    assert say(step).startswith("Between ")
    assert found.levels.index[found.levels.isna()].tolist() == [pd.Timestamp("2025-05-01")]


def test_a_dip_that_ended_does_not_last_and_its_end_is_in_the_headline():
    found = timeline(broken(year(), 100, 120))
    assert len(found.steps) == 2 and not any(step.lasts for step in found.steps)
    assert timeline_headline(found).count(f"{found.levels.iloc[-1]:.2f}") == 1


def test_a_file_that_knows_only_months_names_no_day():
    reviews = broken(year(), 59, 89)
    months = (START + pd.to_timedelta(reviews["day"], "D")).dt.to_period("M").dt.start_time
    found = timeline(reviews.assign(day=(months - START).dt.days))
    assert "surged in Mar 2025:" in say(found.incidents[0]) and found.periods == ["M", "Q"]
    assert over_time(found, "M").layout.shapes[0].x1 == pd.Timestamp("2025-04-01")
    assert {say(step)[:15] for step in found.steps} == {"Around Mar 2025", "Around Apr 2025"}


def test_an_incident_is_mostly_in_a_version_only_if_most_of_all_its_reviews_are():
    reviews = broken(year(), 100, 120)
    for every, version in ((1, "2"), (3, "")):
        reviews["version"] = np.where(reviews.index % every == 0, "2", "")
        assert timeline(reviews).incidents[0].version == version


@pytest.mark.parametrize(
    ("has_text", "clause", "part"),
    [(False, "without a text", "Ratings without a text"), (True, "contradict", "Praise under")],
)
def test_a_fall_that_the_texts_do_not_bear_out_says_so(has_text, clause, part):
    reviews = year()
    odd = (reviews["day"] >= 180) & (reviews.index % 5 == 0) & ~reviews["complaint"]
    reviews.loc[odd, "rating"] = 1.0
    found, whole, kept = timeline(reviews), cohort(reviews), ~odd | has_text
    assert "mostly through" not in say(found.steps[0])
    found = replace(found, reviews=found.reviews.assign(suspect=odd)[kept])
    assert clause in say(found.steps[0])
    whole = replace(whole, reviews=whole.reviews.assign(flagged=odd)[kept])
    comparison = compare_periods(whole, found.records["date"], found.strongest_day)
    assert parts_sentence(comparison).startswith(f"“{part}")
