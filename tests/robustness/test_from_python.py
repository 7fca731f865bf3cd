import pandas as pd
import pytest

import starlint
from starlint.core.store import results
from starlint.core.store.attacks import attack_outcomes
from starlint.core.surprise.catalogue import DETECTORS


@pytest.fixture
def opened(audit):
    return starlint.open_audit(audit.path)


@pytest.fixture
def log(tmp_path):
    lines = [(f"Love it, perfect. {n}", f"Useless junk. Broke. {n}", 1) for n in range(20)]
    table = pd.DataFrame(lines, columns=["original_text", "perturbed_text", "label"])
    table.assign(result_type="Successful").to_csv(tmp_path / "theirs.csv")
    return tmp_path / "theirs.csv"


def test_an_attacks_options_reach_it(opened, audit):
    assert opened.attack("deepwordbug", reviews=9, queries=6)["attacked"].item() <= 9
    assert audit.results.read(results.REQUESTED_ATTACKS.of("deepwordbug"))["queries"].max() <= 6
    few, many = (opened.attack("typo-rate", rate=rate)["succeeded"].item() for rate in (0.01, 1))
    assert few < many


def test_a_smaller_run_gives_its_own_rates_and_the_larger_one_stays(opened):
    def shout(text):
        return text.upper()

    for attack in ("typo-rate", shout):
        larger = opened.attack(attack, reviews=20).iloc[0]
        assert opened.attack(attack, reviews=2)["attacked"].item() <= 2 < larger["attacked"]
        assert (
            opened.attacks.set_index("attack").at[larger["attack"], "attacked"]
            == larger["attacked"]
        )


def test_a_run_that_is_asked_for_is_shown_beside_the_form(opened, audit, draw):
    rates = opened.attack("typos", reviews=3, engine="starlint")
    page = draw("attacks", audit)
    counts = f"{rates['succeeded'].sum()} of {rates['attacked'].sum()} fooled the model"
    assert counts in page.tabs[0].markdown[0].value
    assert "starlint's own engine" in page.tabs[0].caption[-1].value


def test_a_typed_review_shows_prediction_and_surprise_moving(opened):
    probe = opened.attack_text("Terrible, it broke.")
    assert probe.before.rating < 3 and probe.after.high > probe.before.high
    assert probe.after.dsa > probe.before.dsa
    unchanged = opened.attack_text("Lovely.", "contractions")
    assert unchanged.after == unchanged.before and not unchanged.succeeded


def test_a_logs_lines_are_no_reviews_and_meet_the_detectors(opened, audit, log, draw):
    assert opened.attack(log=log)["succeeded"].item() == 20
    outcomes = attack_outcomes(audit, imported=True)
    assert outcomes["review"].isna().tolist() == outcomes["imported"].tolist()
    assert outcomes["imported"].sum() == 20
    assert "theirs (imported)" in set(opened.detect().figures["attack"])
    draw("attacks", audit)


def test_the_detectors_run_once_and_the_headline_names_one(opened, audit, draw, monkeypatch):
    first, loose = opened.detection, opened.detect(false_positive_rate=0.3)
    # The audit's own test took from stored outputs what this one reads again.
    both = first.aucs.merge(loose.aucs, on=["attack", "typos", "detector", "protocol"])
    assert len(both) == len(first.aucs) and first.untested == ["Combined", "All layers", "LSA"]
    assert (both["auc_x"] - both["auc_y"])[both["detector"] == "dsa3"].abs().max() < 0.02
    stamp, strict = audit.stamp(), opened.detect(false_positive_rate=0.01)
    assert audit.stamp() == stamp
    assert strict.distances["distance"].median() == pytest.approx(1)
    assert loose.figures["recall"].mean() > strict.figures["recall"].mean()

    page = draw("detectors", audit)
    page.select_slider(key="false_alarms").set_value(0.3).run()
    recall = loose.figures_of(loose.headline_test).set_index("detector")["recall"]
    start = f"DSA3 catches {recall['dsa3']:.0%} and RDE {recall['rde']:.0%} of "
    assert page.subheader[0].value.startswith(start)
    assert f"Combined detector catches {recall['combined']:.0%}" in page.markdown[0].value.replace(
        "\\", ""
    )

    opened.attack("typo-rate", reviews=20, rate=1)
    assert opened.detection.has_new_attacks and not opened.detection.untested

    monkeypatch.setitem(DETECTORS, "another", DETECTORS["lsa"])
    assert opened.detection.untested == ["LSA"]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda audit: audit.attack("pwws", log="x.csv"), "without an attack"),
        (lambda audit: audit.attack(log="absent.csv"), "no log at absent.csv"),
        (lambda audit: audit.attack("typos", rate=0.5), "only for typo-rate"),
        (lambda audit: audit.attack_text(" "), "Type one"),
        (lambda audit: audit.attack_text("Fine.", "magic"), "no attack 'magic'"),
        (lambda audit: audit.detect(evade="radar"), "no detector 'radar'"),
        (lambda audit: audit.detect(evade="rde", attack="typos"), "can't adapt"),
    ],
)
def test_bad_choices_are_refused_before_a_job_starts(opened, audit, call, cause):
    with pytest.raises(starlint.StarlintError, match=cause):
        call(opened)
    assert all(status.state == "done" for status in audit.tasks.all())
