"""A change in the products that are reviewed is not a change in what people say of them."""

import numpy as np
import pandas as pd
import pytest

import starlint
from starlint.core.analysis.comparison import compare_audits, compare_periods
from starlint.core.analysis.groups import MONTH, Grouping
from starlint.core.analysis.mix import Mix
from starlint.core.analysis.timeline import theme_trends
from starlint.core.report import sentences
from starlint.core.report.claims import say
from starlint.core.store.origins import _run_side_by_side
from tests.analysis.histories import START, broken, cohort, timeline, year

BY_MIX = "perhaps only because the mix of products or sources changed"


def latest_of_two(seed=0, first=335, last=364):
    """A year of "Old", and a busy month of "New", which is always known for its "Ads"."""
    new = year(seed + 100)[:600].assign(product="New", day=np.linspace(first, last, 600).round())
    ads = np.random.default_rng(seed).random(len(new)) < 0.15
    new.loc[ads, ["rating", "complaint", "theme"]] = 1.0, True, "Ads"
    new.loc[new.index % 5 == 0, ["rating", "complaint"]] = 1.0, True
    new.loc[ads, "text"] += " endless adverts"
    both = pd.concat([year(seed).assign(product="Old"), new], ignore_index=True)
    return both.assign(author=both.index)


def test_the_expected_number_and_the_test_by_hand():
    # Inside are 90 of A and 10 of B, outside 9 and 99. A third of A's have the trait, and no B.
    products = pd.Series(["A"] * 90 + ["B"] * 10 + ["A"] * 9 + ["B"] * 99)
    mix, marks = Mix(products, products.index < 100), (products == "A") & (products.index % 3 == 0)
    assert mix.expected(marks) == pytest.approx(30)
    assert mix.explains(marks) and mix.explains(~marks)
    assert not mix.explains(products.index < 100)


def test_products_that_both_sets_have_alike_explain_nothing():
    for seed in range(20):
        products = pd.Series(np.random.default_rng(seed).integers(3, size=400))
        assert not Mix(products, products.index < 100).explains(products == 0)


@pytest.mark.parametrize("seed", range(3))
def test_a_product_that_comes_in_late_brings_no_incident_or_trend(seed):
    reviews, names = latest_of_two(seed), pd.Index(["Ads"])
    found, blind = timeline(reviews), timeline(reviews.assign(product=""))
    assert blind.incidents
    assert theme_trends(blind.scores, blind.reviews, names)[0] in ("rising", "surged")
    assert not found.incidents
    assert theme_trends(found.scores, found.reviews, names)[0] == "unclear"
    assert found.steps and all(BY_MIX in say(step) for step in found.steps)
    new = (reviews["product"][found.spells[0].records] == "New").sum()
    assert f"{new} of them are of products or sources that the file has only after" in say(
        found.spells[0]
    )


def test_a_fault_and_a_step_within_a_product_are_still_found():
    reviews = latest_of_two()
    crash = (reviews["product"] == "New") & reviews["day"].between(350, 352)
    reviews.loc[crash, ["rating", "complaint", "theme"]] = 1.0, True, "Crash"
    found = timeline(broken(reviews, 100, 120))
    assert "to 19 Dec 2025, mostly for New" in " ".join(map(say, found.incidents))
    starts = found.incident_table.set_index("name")["start"].to_dict()
    assert starts == {"Crash": "2025-12-17", "Login": "2025-04-11"}
    assert BY_MIX not in say(found.steps[0]) and BY_MIX in say(found.steps[-1])


def test_a_new_product_in_trouble_is_an_incident():
    reviews = year().assign(product="Old")
    launched = reviews.index[(reviews["day"] >= 340) & (reviews.index % 5 < 3)]
    reviews.loc[launched, "product"] = "Heater"
    reviews.loc[launched[::3], ["rating", "complaint", "theme"]] = 1.0, True, "Fire"
    (incident,) = timeline(reviews).incidents
    assert (incident.name, incident.product, incident.status) == ("Fire", "Heater", "ongoing")
    assert "may always have had it" in say(incident)


def test_a_product_that_was_rated_like_the_others_does_not_explain_its_own_fall():
    origins = pd.Series(["Zip"] * 25 + ["Rest"] * 120 + ["Zip"] * 8 + ["Rest"] * 680)
    ratings = np.where(origins.index < 25, 1, np.where(origins.index % 5 == 0, 1, 5))
    mix = Mix(origins, origins.index < 145)
    assert mix.differs and not mix.explains(ratings)


def test_a_version_is_not_blamed_for_what_its_product_always_has():
    reviews = latest_of_two().assign(day=np.nan)
    reviews["version"] = reviews["product"] + (reviews.index % 2).astype(str)
    assert timeline(reviews.assign(product="")).incidents
    assert not timeline(reviews).incidents


def test_an_incident_is_not_over_because_its_product_s_reviews_end():
    reviews = latest_of_two(first=100, last=159)
    crash = (reviews["product"] == "New") & (reviews["day"] >= 150) & (reviews["theme"] == "")
    reviews.loc[crash, ["rating", "complaint", "theme"]] = 1.0, True, "Crash"
    lines = timeline(reviews).incident_table[["name", "status"]].to_numpy().tolist()
    assert lines == [["Crash", "unknown"]]


def test_compare_and_the_months_name_the_mix():
    found = timeline(reviews := latest_of_two())
    whole, dates = cohort(reviews), found.reviews["date"]
    comparison = compare_periods(whole, dates, pd.Timestamp("2025-12-02").date())
    assert comparison.themes.set_index("name")["by_mix"].to_dict() == {"Ads": True, "Login": False}
    assert BY_MIX in sentences.comparison_sentence(comparison)
    assert sentences.comparison_figures(comparison)["change"][0] == "↓ mix?"
    months = dates.dt.strftime("%Y-%m")
    grouping = Grouping(MONTH, months, whole.reviews, whole.ratings, whole.members, whole.origins)
    assert "differs by month" in sentences.grouping_sentence(grouping)


def test_two_audits_of_rival_products_simply_differ():
    old, new = (cohort(each) for _, each in latest_of_two().groupby("product", sort=False))
    sentence = sentences.comparison_sentence(compare_audits(old, new, np.array([])))
    assert "fell" in sentence and BY_MIX not in sentence


@pytest.mark.parametrize(
    ("column", "incidents"), [("product", 0), ("Country_code", 0), ("Store reply", 1)]
)
def test_an_audit_allows_for_its_products_and_sources(make_audit, column, incidents):
    reviews = latest_of_two()[-1400:].reset_index(drop=True)
    lines = reviews.assign(lean=(reviews["rating"] - 3) / 2)[["rating", "text", "lean"]]
    dates = (START + pd.to_timedelta(reviews["day"], "D")).astype(str)
    columns = {column: reviews["product"], "source": reviews.index.astype(str) + ".html"}
    audit = starlint.open_audit(make_audit(lines.to_numpy().tolist(), date=dates, **columns).path)
    assert len(audit.incidents) == incidents
    assert audit.compare(pd.Timestamp("2025-12-02").date())["figures"][0]["by_mix"] != incidents
    assert (BY_MIX in audit.report_html()) != incidents


@pytest.mark.parametrize(("second", "expected"), [((300, 364), True), ((360, 720), False)])
def test_files_are_sources_if_they_have_much_the_same_days(second, expected):
    dates = START + pd.to_timedelta([0, 364, *second], "D")
    assert _run_side_by_side(pd.DataFrame({"file": list("aabb"), "date": dates})) == expected
