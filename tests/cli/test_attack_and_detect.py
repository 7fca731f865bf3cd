import json
import shutil

import pandas as pd
import pytest

import starlint
from starlint.core.cli import main
from starlint.core.store import results
from starlint.core.store.attacks import attack_outcomes
from starlint.core.store.folder import AuditFolder
from starlint.core.surprise.catalogue import DETECTORS
from starlint.core.surprise.evaluation import CLEAN


def printed(capsys, *arguments):
    assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_typos_are_reported_for_each_count_on_held_out_reviews(audit, capsys):
    lines = printed(capsys, "attack", audit.path, "--attack", "typos")
    assert [line["typos"] for line in lines] == [1, 2, 3, 4, 5]
    assert all(line["success_rate"] == line["succeeded"] / line["attacked"] for line in lines)
    assert (
        audit.results.read(results.PREDICTIONS)
        .loc[attack_outcomes(audit)["review"], "held_out"]
        .all()
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["textfooler", "pwws", "bae", "tf-adj", "typo-rate"])
def test_every_attack_runs_by_its_name(audit, capsys, name):
    (line,) = printed(capsys, "attack", audit.path, "--attack", name, "--reviews", 8)
    assert (line["attack"], line["typos"]) == (name, None)
    assert 0 < line["attacked"] <= 8


@pytest.mark.slow
def test_every_detector_meets_every_attack_on_disjoint_reviews(audit, capsys):
    (attack,) = printed(capsys, "attack", audit.path, "--attack", "deepwordbug", "--reviews", 20)
    assert attack["succeeded"] >= 5
    table = pd.DataFrame(printed(capsys, "detect", audit.path))
    own = table[table["attack"] == "deepwordbug"].set_index(["protocol", "detector"])
    assert set(own.index) == {(p, d) for p in ("given", "predicted") for d in DETECTORS}
    assert own.loc[("given", "softmax"), "auc"] == 1
    assert own.loc[("predicted", "combined"), "auc"] > 0.7
    scores = audit.results.read(results.DETECTION_SCORES)
    clean = scores["attack"] == CLEAN
    assert not set(scores.loc[clean, "review"]) & set(scores.loc[~clean, "review"])


@pytest.mark.slow
def test_an_attacker_who_knows_the_detector_passes_it_more_often(real_audit, tmp_path, capsys):
    # Typos move the tiny model only to the edge of its classes, where every detector sees them.
    audit = AuditFolder(shutil.copytree(real_audit.path, tmp_path / "audit"))
    options = ["--evade", "softmax", "--attack", "deepwordbug", "--reviews", 20]
    table = pd.DataFrame(printed(capsys, "detect", audit.path, *options))
    assert "deepwordbug evading softmax" in set(table["attack"])
    unnoticed = (
        audit.results.read(results.EVASIONS.of("deepwordbug-softmax"))
        .groupby("adaptive")["unnoticed"]
        .sum()
    )
    assert unnoticed[True] > unnoticed[False]


def test_a_log_is_checked_on_the_audited_model(audit, tmp_path, capsys):
    log = tmp_path / "theirs.csv"
    log.write_text(
        "original_text,perturbed_text,ground_truth_output,result_type\n"
        "[[Love]] it. Perfect.,[[Adore]] it. Perfect.,1,Successful\n"
        "[[Love it.]],[[Useless junk. Broke. Do not buy.]],1,Successful\n"
    )
    (line,) = printed(capsys, "attack", audit.path, "--log", log)
    assert (line["attack"], line["attacked"], line["succeeded"]) == ("theirs (imported)", 2, 1)


def test_any_function_plugs_in(audit):
    def replace_all(text):
        return ["Useless junk. Broke. Do not buy.", "Love it, perfect!"]

    opened = starlint.open_audit(audit.path)
    assert opened.attack(replace_all, reviews=6).values.tolist()[0][2:] == [6, 6, 1]
    assert "replace_all" in set(opened.attacks["attack"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["attack", "--reviews", "0"], "reviews"),
        (["attack", "--attack", "pwws", "--rate", "0.5"], "typo-rate"),
        (["attack", "--attack", "textfooler", "--vectors", "absent.txt"], "absent.txt"),
        (["detect", "--false-positive-rate", "2"], "between 0 and 1"),
        (["detect", "--attack", "pwws"], "--evade"),
    ],
)
def test_bad_options_get_a_message_and_status_2(audit, capsys, options, cause):
    assert main([*options, str(audit.path)]) == 2
    assert cause in capsys.readouterr().err
