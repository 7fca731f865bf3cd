"""Findings from an export to findings.csv, the gates, the page and the report."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import starlint
from starlint.core.audit.answers import report_html
from starlint.core.cli import main
from starlint.core.findings.kinds import KINDS
from starlint.core.home import new_audit_folder

LAMP = "This lamp gives a warm light and the arm stays where I put it every time"


@pytest.fixture
def run(tmp_path, tiny_flags):
    texts = [LAMP, LAMP, "Awful junk, write to jo@example.org", "Lovely"]
    reviews = pd.DataFrame({"text": texts, "rating": 5, "Part": ["train", "test"] * 2})
    reviews.to_csv(tmp_path / "r.csv", index=False)
    command = ["audit", str(tmp_path / "r.csv"), "--out", str(tmp_path / "a"), "--effort", "quick"]
    return lambda *flags: main([*command, *tiny_flags, *flags])


def test_findings_are_written_and_gated(run, tmp_path, capsys):
    assert run("--split", "part", "--fail-over", "leakage=50%", "--fail-over", "spam=0") == 0
    assert "leakage: 2" in capsys.readouterr().out
    written = pd.read_csv(tmp_path / "a" / "findings.csv")
    assert written.query("kind == 'leakage'")[["row", "group"]].to_numpy().tolist() == [
        [1, 1],
        [2, 1],
    ]
    assert (
        written["reason"].tolist()
        == starlint.open_audit(tmp_path / "a").findings["reason"].tolist()
    )
    assert run("--split", "part", "--fail-over", "leakage=0.4", "--fail-over", "spam=0") == 1
    assert "leakage findings exceed 40.00%" in capsys.readouterr().err


def test_a_gate_that_could_never_trip_is_an_error(run, capsys):
    assert run("--fail-over", "leakage=0") == 2
    assert "--split" in capsys.readouterr().err
    assert run("--split", "fold") == 2
    assert '"Part"' in capsys.readouterr().err
    with pytest.raises(SystemExit):
        run("--fail-over", "leaks=0")


def test_the_report_masks_personal_data_wherever_it_quotes(make_audit):
    audit = make_audit([(5, "Awful, call 415-555-0134 or jo@example.org", -1), (5, "Lovely", 1)])
    report = report_html(audit)
    assert report.count("call [phone number] or [e-mail address]") >= 2
    assert "555-0134" not in report and "jo@example" not in report


def test_an_audit_of_the_last_release_shows_its_checks(draw):
    stored = Path(__file__).parents[1] / "stored" / "format-1"
    audit = starlint.open_audit(shutil.copytree(stored, new_audit_folder()))
    assert "Other findings" in [header.value for header in draw("summary", audit._store).header]
    kinds = audit.checked_findings().counts
    assert kinds.index.tolist() == list(KINDS)
    assert kinds.at["mismatch", "reviews"] == audit.summary["suspects"]
    assert (audit.findings["kind"] == "mismatch").sum() == audit.summary["suspects"]
    audit.delete(verdicts=True)
