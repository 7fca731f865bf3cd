from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import starlint
from starlint.core.jobs import attacks, runner, suspects
from starlint.core.jobs.pipeline import QUEUE, SURPRISE, run_audit
from starlint.core.jobs.preparation import prepare_audit
from starlint.core.jobs.target import read_reference
from starlint.core.reviews import read_export
from starlint.core.robustness.detector_suite import StoredDetectors
from starlint.core.robustness.outcomes import outcome_table
from starlint.core.robustness.perturbations import Perturbation
from starlint.core.store import results
from starlint.core.store.attacks import attack_outcomes
from tests.plain_maps import draw_plain_maps

THINGS = ("kettle", "pan", "lamp")
PERSONAL = "Lovely kettle. Write to jane.doe@example.com"


@pytest.fixture(scope="module")
def planted(short_export, tiny_settings, tmp_path_factory):
    """An audit, as far as its queue, with plain mismatches in both directions."""
    texts = [
        f"{tone} {thing}." for tone in ("Awful, useless", "Lovely, perfect") for thing in THINGS
    ]
    wrong = pd.DataFrame({"text": texts, "rating": np.repeat([5, 1], len(THINGS))})
    added = [wrong, pd.DataFrame({"text": [PERSONAL], "rating": 5})]
    export = read_export(pd.concat([pd.read_csv(short_export)[["text", "rating"]], *added]))
    audit = prepare_audit(tmp_path_factory.mktemp("planted"), export, tiny_settings)
    with runner.runtime_for(audit) as runtime:
        run_audit(runtime, audit, QUEUE + SURPRISE)
    runner.run(audit, "attack", attack="typos", reviews=5)
    return audit


def with_texts(audit, monkeypatch, change):
    """`SUSPECT_TYPOS` with another change in place of the typos."""
    perturbations = [Perturbation(lambda text: [change(text)], suspects.SUSPECT_TYPO_COUNT)]
    monkeypatch.setattr(suspects, "build_perturbations", lambda *arguments: perturbations)
    with runner.runtime_for(audit) as runtime:
        suspects.attack_suspects(runtime, audit)
    return audit.results.read(results.SUSPECT_TYPOS)


def test_without_typos_the_readers_give_the_queues_own_scores(planted, monkeypatch):
    again, scores = with_texts(planted, monkeypatch, str), planted.results.read(results.SCORES)
    assert len(again) == scores["suspect"].sum() > 3
    np.testing.assert_allclose(again["mismatch"], scores.loc[again.index, "mismatch"], atol=0.01)


def test_a_suspect_whose_text_comes_to_fit_its_rating_does_not_survive(planted, monkeypatch):
    again = with_texts(planted, monkeypatch, lambda text: "Love it, perfect. Works great.")
    rated_high = planted.reviews().loc[again.index, "rating"] > 3
    assert 0 < rated_high.sum() < len(again)
    assert (again["mismatch"] < 0.5).tolist() == rated_high.tolist()
    survival = starlint.open_audit(planted.path).robustness.suspects
    assert (survival.tested, survival.survived) == (len(again), (~rated_high).sum())
    tried = pd.DataFrame({"words": [2, 9, 10], "survived": [True, False, True]})
    assert replace(survival, tried=tried).by_length(10) == (
        "That is 1 of 2 under 10 words, and 1 of 1 longer."
    )


def test_an_alarm_goes_off_for_a_text_among_the_other_sides_reviews(finished_audit):
    reference = read_reference(finished_audit)
    known = reference.predictions
    praise = np.median(known.activations[known.high > 0.9], axis=0)
    successes = pd.DataFrame({"attack": "x", "review": [0, 1], "attacked_text": ["a", "b"]})
    table = StoredDetectors(reference).alarms(
        successes.assign(activations=[praise] * 2, high=[0.9, 0.1])
    )
    assert table["dsa_caught"].tolist() == table["rde_caught"].tolist() == [False, True]
    assert table["dsa_share"][0] < 0.9 < table["dsa_share"][1]


def test_the_pages_counts_agree_with_its_headline_for_each_number_of_typos(audit, draw):
    page, outcomes = draw("attacks", audit), attack_outcomes(audit)
    robustness = starlint.open_audit(audit.path).robustness
    assert page.subheader[0].value == robustness.headline
    page.button_group(key="typos").set_value("2").run()
    effect, two = robustness.by_typos["2"], outcomes[outcomes["typos"].isin([2])]
    assert page.subheader[0].value == effect.headline
    short = two[two["words"] < effect.limit]
    assert f"{short['succeeded'].sum()} of {len(short)} tries" in page.markdown[0].value
    lengths = audit.reviews()["model_text"].str.split().str.len()
    assert page.metric[0].value == f"{(lengths < effect.limit).mean():.1%}"


def test_a_later_attack_has_its_moves_and_alarms_too(audit, draw):
    (opened := starlint.open_audit(audit.path)).attack("deepwordbug", reviews=20)
    draw_plain_maps(audit)
    examples, points = opened.attacks_view.moves.examples, audit.results.read(results.MAP)
    assert {"typos", "deepwordbug"} <= set(examples["attack"])
    assert examples["dsa_caught"].notna().all()
    assert ((examples["from_high"] > 0.5) != (examples["high"] > 0.5)).all()
    assert examples["from_x"].tolist() == points.loc[examples["review"], "x"].tolist()
    shown = " ".join(element.value for element in draw("attacks", audit).markdown)
    assert "DSA asks" in shown and "RDE asks" in shown


def test_the_page_does_without_what_an_audit_lacks(audit, draw):
    for result in (results.ALARMS, results.SUSPECT_TYPOS, results.MAP):
        (audit.results.path / f"{result.name}.parquet").unlink()
    assert [header.value for header in draw("attacks", audit).header] == ["Try another attack"]


def test_the_examples_hold_no_personal_data(planted):
    reviews = planted.reviews()
    (review,) = reviews.index[reviews["model_text"] == PERSONAL]
    line = {
        "words": 5,
        "succeeded": True,
        "high": 0.1,
        "attacked_text": PERSONAL.replace("ov", "vo"),
    }
    own = outcome_table([line | {"attack": "own", "review": review}])
    logged = outcome_table([line | {"attack": "log"}]).assign(original_text=PERSONAL)
    planted.results.write(results.REQUESTED_ATTACKS.of("own"), own)
    planted.results.write(results.IMPORTED_ATTACKS.of("log"), logged)
    examples = starlint.open_audit(planted.path).attacks_view.examples.set_index("attack")
    texts = examples.loc[["own", "log"], ["original_text", "attacked_text"]].to_numpy().ravel()
    assert all("kettle" in text and "jane" not in text for text in texts)


def test_the_finding_grows_with_each_piece_of_the_attack(audit, monkeypatch):
    monkeypatch.setattr(attacks, "_PIECE_TOKENS", 60)
    opened, tries = starlint.open_audit(audit.path), []
    with runner.runtime_for(audit) as runtime:
        target = attacks.find_target(runtime, audit)
        monkeypatch.setattr(attacks, "find_target", lambda *_: replace(target, budget=150))
        monkeypatch.setattr(
            attacks, "_typos_suffice", lambda _: tries.append(opened.robustness.overall.tries) or 0
        )
        attacks.attack_with_typos(runtime, audit)
    assert len(tries) == 3 and tries[0].total < tries[1].total < tries[2].total
