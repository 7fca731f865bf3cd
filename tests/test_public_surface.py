"""What releases have offered. Add to these lists; to remove from one breaks someone's program."""

import inspect
import json

import pandas as pd
import pytest

import starlint
from starlint.core.cli import build_parser, main

READING_FLAGS = (
    "--text --rating --scale --product --date --author --day-first --month-first "
    "--encoding --rating-order"
)
FLAGS = {
    "serve": "--port",
    "inspect": f"{READING_FLAGS} --forget --json",
    "audit": f"{READING_FLAGS} --out --effort --model --as-is --star-model --layer --seed --ray "
    "--after --id --fail-over --split --device --judge --predictions --by --forget",
    "shards": f"{READING_FLAGS} --out --effort --model --as-is --star-model --layer --seed --ray "
    "--device --judge --predictions",
    "compare": "--json",
    "attack": "--attack --log --reviews --successes --queries --rate --vectors --engine --json",
    "detect": "--json --false-positive-rate --evade --attack --reviews",
    "report": "--out --authors --cleaned --exact",
    "clean": "--out --drop --relabel --mask --test",
    "delete": "--verdicts",
}
CHOICES = {
    ("audit", "--effort"): "quick standard thorough",
    ("attack", "--attack"): "typos typo-rate contractions deepwordbug textfooler pwws bae tf-adj",
    ("attack", "--engine"): "starlint checklist",
    ("detect", "--evade"): "combined layers rde rde-plain lsa dsa0 dsa1 dsa2 dsa3 softmax",
}
READING = (
    "rows usable_rows text_columns rating_column scale product_column date_column author_column "
    "skipped notes"
)
QUEUE = "rank file row mismatch suspect rating suggested_rating dsa rde reason text product date"
RATES = "attack typos attacked succeeded success_rate"


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters]))


def options(command):
    return build_parser()._subparsers._group_actions[0].choices[command]._option_string_actions


def names(fields):
    return " ".join(fields)


def test_python_names_and_signatures():
    assert starlint.__all__ == ["Audit", "Reader", "StarlintError", "audit", "open_audit", "rank"]
    assert signature(starlint.rank) == (
        "(texts, ratings, *, scale=(1, 5), judge='auto', predictions=None, model='auto', seed=0)"
    )
    assert signature(starlint.audit) == (
        "(path_or_frame, out=None, *, text=None, rating=None, scale=None, product=None, date=None, "
        "author=None, day_first=None, effort='standard', model='auto', as_is=False, "
        "star_model='nlptown/bert-base-multilingual-uncased-sentiment', layer=None, seed=0, "
        "after=None, encoding=None, rating_order=None, split=None, device=None, id=None, "
        "judge='auto', predictions=None, by=())"
    )
    assert signature(starlint.open_audit) == "(folder)"
    assert signature(starlint.Audit.attack) == (
        "(self, attack='typos', *, reviews=None, successes=None, queries=300, rate=0.2, "
        "vectors=None, engine='starlint', log=None)"
    )
    assert signature(starlint.Audit.attack_text) == "(self, text, attack='deepwordbug')"
    assert signature(starlint.Audit.detect) == (
        "(self, *, false_positive_rate=0.1, evade=None, attack='textfooler', reviews=50)"
    )
    public = (name for name in dir(starlint.Audit) if not name.startswith("_"))
    assert names(public) == (
        "add_theme agreement attack attack_text attacks average brief causes clean compare delete "
        "detect did_it_help estimate findings folder groups judge log name queue rename_theme "
        "replies report robustness sample scores skipped summary table themes undo verdicts "
        "zero_shot"
    )


@pytest.mark.parametrize("command", FLAGS)
def test_flags(command):
    assert set(options(command)) == {"-h", "--help", *FLAGS[command].split()}


@pytest.mark.parametrize(("command", "flag"), CHOICES)
def test_choices(command, flag):
    assert names(options(command)[flag].choices) == CHOICES[command, flag]


def test_the_columns_of_files_and_frames(finished_audit):
    audit = starlint.open_audit(finished_audit.path)
    assert names(audit.queue) == names(pd.read_csv(audit.folder / "queue.csv")) == QUEUE
    skipped = pd.read_csv(audit.folder / "skipped.csv")
    assert names(audit.skipped) == names(skipped) == "file row reason rating text"
    findings = pd.read_csv(audit.folder / "findings.csv")
    assert names(audit.findings) == names(findings) == "file row kind score group reason"
    assert names(audit.verdicts) == "file row verdict corrected_rating cause note who when"
    assert names(audit.attacks) == RATES
    assert names(audit.summary) == (
        f"{READING} files digest suspects backwards left_out settings models held_out seconds "
        "expected"
    )


@pytest.mark.slow
def test_the_fields_of_printed_json(audit, short_export, capsys):
    def printed(*arguments):
        assert main([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    assert names(printed("inspect", short_export)) == READING
    assert names(printed("attack", audit.path)[0]) == RATES
    assert names(printed("detect", audit.path)[0]) == (
        "attack typos detector protocol auc auc_low auc_high successes clean f1 recall"
    )
