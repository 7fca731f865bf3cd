"""Files on which starlint once leaked, lost or misread something, through the real commands."""

import html
import json
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest
from plotly.offline import get_plotlyjs

from starlint.core.cli import main

FOLDER = Path(__file__).parents[2] / "shared" / "cases"
EXPECTED = FOLDER / "expected.json"
# The last two test the ranking, which needs the real models.
CASES = json.loads(EXPECTED.read_text(encoding="utf-8"))[:-2] if EXPECTED.exists() else []


def cases_with(*keys):
    chosen = [case for case in CASES if case.keys() & keys]
    return pytest.mark.parametrize("case", chosen, ids=[case["file"] for case in chosen])


@pytest.fixture
def run(shared, capsys):
    """Runs a command, which must succeed, and gives all that it printed."""

    def printed(*arguments):
        assert main(list(map(str, arguments))) == 0
        return "".join(capsys.readouterr())

    return printed


@pytest.fixture
def audited(case, run, tiny_flags, tmp_path):
    """The folder of the case's audit, and what making it printed."""
    folder = tmp_path / "audit"
    return folder, run("audit", FOLDER / case["file"], "--out", folder, *tiny_flags)


def test_every_case_says_only_what_is_checked_here(shared):
    checked = "file trait read not_read hidden kept drop rows_left keeps_two_of same_types"
    assert CASES and {key for case in CASES for key in case} <= set(checked.split())


@cases_with("read", "not_read")
def test_the_columns_are_found(case, run):
    described = json.loads(run("inspect", FOLDER / case["file"], "--json"))
    for key in ("read", "not_read"):
        for field, value in case.get(key, {}).items():
            found = described[field] if field == "text_columns" else [described[field]]
            assert (value in found) == (key == "read"), field


@pytest.mark.slow
@cases_with("hidden", "kept")
def test_personal_data_is_in_nothing_that_is_shared(case, audited, run, tmp_path):
    (folder, console), copy, report = audited, tmp_path / "clean.csv", tmp_path / "report.html"
    console += run("inspect", FOLDER / case["file"])
    console += run("clean", folder, "--mask", "--out", copy)
    console += run("report", folder, "--out", report)
    # Plotly's own code holds every short run of digits.
    page = report.read_text(encoding="utf-8").replace(get_plotlyjs(), "")
    outputs = {
        "console": console.replace(str(tmp_path), ""),
        "cleaned copy": copy.read_text(encoding="utf-8"),
        "log": (tmp_path / "clean-changes.csv").read_text(encoding="utf-8"),
        "report": html.unescape(page),
        "themes": (folder / "themes.csv").read_text(encoding="utf-8"),
    }
    leaks = [
        (name, text[max(at - 40, 0) : at + 40])
        for name, text in outputs.items()
        for hidden in case.get("hidden", ())
        if (at := text.find(hidden)) >= 0
    ]
    assert not leaks
    assert all(kept in outputs["cleaned copy"] for kept in case.get("kept", ()))


@pytest.mark.slow
@cases_with("drop")
def test_dropping_copies_keeps_the_right_rows(case, audited, run, tmp_path):
    run("clean", audited[0], "--drop", case["drop"], "--out", tmp_path / "clean.csv")
    if "rows_left" in case:
        assert len(pd.read_csv(tmp_path / "clean.csv")) == case["rows_left"]
    else:
        first, last = case["keeps_two_of"]
        dropped = pd.read_csv(tmp_path / "clean-changes.csv").query("action == 'drop'")["row"]
        assert 2 <= len(set(range(first, last + 1)) - set(dropped)) <= last - first


@pytest.mark.slow
@cases_with("same_types")
def test_cleaning_keeps_every_value_and_type(case, audited, run, tmp_path):
    run("clean", audited[0], "--out", copy := tmp_path / case["file"])
    assert pq.read_table(copy).equals(pq.read_table(FOLDER / case["file"]), check_metadata=True)
