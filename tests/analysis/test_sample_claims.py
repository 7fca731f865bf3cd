"""Every claim on the shipped sample, against its key and the story in its README."""

import pandas as pd
import pytest

import starlint
from starlint.core.analysis.claims import Outcome
from starlint.core.store import shipped

FOLDER = shipped.SAMPLE_AUDIT.parent
MK_3 = pd.Timestamp("2026-09-01")
STORY = r"\blid\b|kettle|parcel|package|deliver|arriv|tracking|courier|never (?:came|showed)"


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample") / "audit"
    return starlint.open_audit(shipped.unpack(shipped.SAMPLE_AUDIT, folder, None).path)


@pytest.fixture(scope="module")
def truth():
    reviews = pd.read_csv(FOLDER / "reviews.csv", keep_default_na=False, parse_dates=["date"])
    intended = reviews["review_id"].map(
        pd.read_csv(FOLDER / "key.csv", index_col=0)["intended_rating"]
    )
    told = (reviews["title"] + " " + reviews["text"]).str.contains(STORY, case=False)
    return reviews.assign(
        mismatch=intended.notna(), intended=intended.fillna(reviews["rating"]), told=told
    )


def test_the_count_and_the_average_hold_the_key_s(sample, truth):
    expected, average, brief = sample.summary["expected"], sample.average, sample.brief
    assert expected["low"] <= truth["mismatch"].sum() <= expected["high"]
    assert average.published == pytest.approx(truth["rating"].mean())
    assert average.low <= truth["intended"].mean() <= average.high
    assert average.outcome in (Outcome.SAME, Outcome.UNKNOWN)
    assert "don't cancel" not in brief["finding"]
    assert brief["quotes"] and all(truth["mismatch"][quote["row"] - 1] for quote in brief["quotes"])


def test_the_events_are_the_lid_and_the_parcels(sample, truth):
    timeline = sample.timeline()
    assert truth["text"][timeline.incidents[0].members].str.contains("lid", case=False).mean() > 0.6
    assert timeline.incidents[0].status == "ongoing"
    assert abs(timeline.incidents[0].start - MK_3).days <= 14
    for incident in timeline.incidents:
        assert truth["told"][incident.members].mean() > 0.6, incident.name
        assert incident.version == "Mk 3" and incident.rating_change < 0
    assert not timeline.steps and not timeline.spells
    assert timeline.releases.index.tolist() == ["Mk 2", "Mk 3"]


def test_whatever_differs_between_groups_or_periods_is_part_of_the_story(sample, truth):
    members = sample.timeline().themes
    told = members["review"].map(truth["told"]).groupby(members["theme"]).mean()
    story, themes, compared = set(told.index[told > 0.5]), sample.themes, sample.compare()
    assert set(themes["name"][~themes["trend"].isin(["unclear", "steady"])]) <= story
    assert "Sep 2026" in compared["new"]["name"] or "Aug 2026" in compared["new"]["name"]
    changed = {theme["name"] for theme in compared["themes"] if theme["beyond_chance"]}
    assert changed and changed <= story
    assert not any(figure["beyond_chance"] for figure in compared["figures"][:2])
    for by in ("version", "month", "product"):
        groups = sample.groups(by).set_index("group")
        labels = truth["date"].dt.strftime("%Y-%m") if by == "month" else truth[by]
        for column, marks in (
            ("mismatches", truth["mismatch"]),
            ("complaints", truth["intended"] < 4),
        ):
            named = groups.index[groups[f"more_{column}"]]
            assert (marks.groupby(labels).mean()[named] > 1.3 * marks.mean()).all()
        themed = groups[groups["theme"] != ""]
        if by == "product":  # Each product has faults of its own.
            assert themed["theme"][themed.index.str.contains("Kettle")].isin(story).any()
        else:
            assert set(themed["theme"]) <= story
            assert all(group == "Mk 3" or "2026-09" <= group < "2027" for group in themed.index)
