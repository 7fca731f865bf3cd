import numpy as np
import pandas as pd
import pytest

import starlint
from starlint.core.attacks.detection_results import read_detection
from starlint.core.attacks.outcomes import attack_outcomes
from starlint.core.store import results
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


def test_a_typed_review_shows_prediction_and_surprise_moving(opened):
    probe = opened.attack_text("Terrible, it broke.")
    assert probe.before.rating < 3 and probe.after.high > probe.before.high
    assert probe.after.dsa > probe.before.dsa
    unchanged = opened.attack_text("Lovely.", "contractions")
    assert unchanged.after == unchanged.before and not unchanged.succeeded


@pytest.mark.parametrize("as_format_1", [False, True])
def test_a_logs_lines_are_no_reviews_and_meet_the_detectors(opened, audit, log, draw, as_format_1):
    assert opened.attack(log=log)["succeeded"].item() == 20
    if as_format_1:
        stored = results.IMPORTED_ATTACKS.of("theirs (imported)")
        audit.results.write(stored, audit.results.read(stored).assign(review=-1 - np.arange(20)))
    outcomes = attack_outcomes(audit, imported=True)
    assert outcomes["review"].isna().tolist() == outcomes["imported"].tolist()
    assert outcomes["imported"].sum() == 20
    assert "theirs (imported)" in set(opened.detect().figures["attack"])
    draw("attacks", audit)


def test_the_detectors_run_once_and_the_headline_names_one(opened, audit, draw, monkeypatch):
    loose = opened.detect(false_positive_rate=0.3)
    stamp, strict = audit.stamp(), opened.detect(false_positive_rate=0.01)
    assert audit.stamp() == stamp
    assert loose.figures["recall"].mean() > strict.figures["recall"].mean()

    page = draw("detectors", audit)
    page.select_slider(key="false_alarms").set_value(0.3).run()
    line = loose.figures_of(loose.headline_test).set_index("detector").loc["combined"]
    counts = f"{round(line['recall'] * line['successes'])} of {line['successes']}"
    assert page.subheader[0].value.startswith(f"The Combined detector catches {counts} ")

    monkeypatch.setitem(DETECTORS, "another", DETECTORS["lsa"])
    assert not read_detection(audit).is_current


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
