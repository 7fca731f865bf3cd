"""What releases have documented. To remove from these lists breaks someone's program."""

import inspect
import json
import re
from functools import partial
from pathlib import Path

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
    "--after --id --fail-over --split --device --judge --predictions --by --forget --themes",
    "shards": f"{READING_FLAGS} --out --effort --model --as-is --star-model --layer --seed --ray "
    "--device --judge --predictions",
    "compare": "--json",
    "attack": "--attack --log --reviews --successes --queries --rate --vectors --engine --json",
    "detect": "--json --false-positive-rate --evade --attack --reviews",
    "report": "--out --authors --cleaned --exact --force",
    "clean": "--out --drop --relabel --relabel-neutral --mask --test --exact --force",
    "export-model": "--out --hardened",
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
KEYWORDS = {
    "clean": "drop relabel mask",
    "did_it_help": "drop relabel mask",
    "add_theme": "description",
    "rename_theme": "name new_name",
    "groups": "by",
    "compare": "earlier",
    "judge": "rows verdict rating cause note who kind file in_sample",
    "undo": "who in_sample carry",
    "sample": "size",
    "report": "out cleaned exact authors",
    "attack": "attack reviews successes queries rate vectors engine log",
    "attack_text": "text attack",
    "detect": "false_positive_rate evade attack reviews",
    "table": "name",
    "zero_shot": "model endpoint",
    "delete": "verdicts",
}
# The examples of earlier manuals, which stay here when the manual changes.
COMMANDS = """
inspect reviews.csv --json
audit reviews.csv --out my-audit --fail-over 10%
audit reviews.csv --out my-audit --split part --fail-over leakage=0 --fail-over spam=1%
attack my-audit --attack typos --json
detect my-audit
report my-audit --out report.html
report my-audit --out scored.xlsx
report my-audit --out cleaned.csv --cleaned
report my-audit --out import.csv --cleaned --exact
clean my-audit --drop mismatch duplicate --mask --out training.csv
clean my-audit --drop mismatch duplicate --mask --test --out training.parquet
delete my-audit
shards reviews.parquet --out DIR --effort quick
"""
PYTHON = """
import pandas as pd
import starlint

audit = starlint.audit("reviews.csv", out="my-audit")
print(audit.summary["suspects"], "suspects")
print(audit.queue[["row", "rating", "suggested_rating", "text"]].head().to_string())

again = starlint.open_audit("my-audit")
print(again.attack(lambda text: f"{text} Whatever.", reviews=20))

reviews = pd.read_csv("reviews.csv")
audit = starlint.audit(reviews, effort="quick")
print(audit.findings["kind"].value_counts())
faults = ["mismatch", "duplicate", "near_duplicate", "leakage", "gibberish", "spam"]
training, log = audit.clean(drop=faults, mask=True)
print(audit.did_it_help(drop=faults))
"""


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
    assert signature(starlint.open_audit) == "(folder)"
    keywords = (
        "out text rating scale rating_order encoding product date author day_first effort model "
        "as_is judge predictions star_model device layer seed id after split by"
    )
    assert set(keywords.split()) <= set(inspect.signature(starlint.audit).parameters)
    for method, keywords in KEYWORDS.items():
        parameters = inspect.signature(getattr(starlint.Audit, method)).parameters
        assert set(keywords.split()) <= set(parameters), method
    documented = (
        "add_theme agreement attack attack_text attacks average brief causes clean compare delete "
        "detect did_it_help estimate findings folder groups judge log name queue rename_theme "
        "replies report robustness sample scores skipped summary table themes undo verdicts "
        "zero_shot"
    )
    assert set(documented.split()) <= set(dir(starlint.Audit))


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


@pytest.fixture
def beside_an_export(finished_audit, short_export, tmp_path, monkeypatch):
    """The finished audit has filled the cache for these reviews."""
    table = pd.read_csv(short_export).assign(part=lambda table: table.index % 2)
    table.to_csv(tmp_path / "reviews.csv", index=False)
    table.to_parquet(tmp_path / "reviews.parquet")
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
def test_the_commands_of_earlier_manuals_run(beside_an_export, tiny_flags):
    for line in COMMANDS.strip().splitlines():
        models = tiny_flags if line.startswith(("audit", "shards")) else []
        # The tiny models may trip a gate.
        assert main([*line.split(), *models]) in ((0, 1) if "--fail-over" in line else (0,)), line
    assert all(Path(name).exists() for name in re.findall(r"--out (\w+\.\w+)", COMMANDS))
    assert Path("DIR", "suspects.csv").exists() and not Path("my-audit").exists()


@pytest.mark.slow
def test_the_python_of_earlier_manuals_runs(beside_an_export, tiny_options, monkeypatch, capsys):
    monkeypatch.setattr(starlint, "audit", partial(starlint.audit, **tiny_options))
    exec(PYTHON, variables := {})
    variables["audit"].delete()
    assert len(variables["training"]) < len(variables["reviews"])
    assert re.search(r"(?s)\d+ suspects.*success_rate.*95% interval", capsys.readouterr().out)
