"""Tiny files of the kinds that break similar tools, through a whole audit and on every page."""

import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from starlint.core.cli import main
from starlint.core.home import audits_folder
from starlint.core.store.attacks import attack_outcomes
from starlint.core.store.folder import AuditFolder

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
PAGES = sorted({path.stem for path in (ROOT / "pages").glob("[a-z]*")} - {"shared"})
AUDITED = [
    "two_rows",
    "four_rows",
    "one_rating_value",
    "lonely_class",
    "identical_texts",
    "missing_ratings",
    "texts_that_look_like_data",
    "tiny_texts",
    "markup",
    "title_restates_rating",
    "long_cell",
    "title_row_and_blanks",
]


@pytest.fixture
def audited(shared):
    def run(name):
        out = audits_folder() / name
        assert main(["audit", str(shared / "edge_cases" / f"{name}.csv"), "--out", str(out)]) == 0
        return AuditFolder(out)

    return run


@pytest.mark.parametrize("name", AUDITED)
def test_the_queue_is_as_expected_and_every_page_has_something_to_say(name, shared, audited, draw):
    cases = json.loads((shared / "edge_cases" / "expected.json").read_text())
    (expected,) = (case for case in cases if case["file"] == f"{name}.csv")
    audit = audited(name)
    queue, leading = pd.read_csv(audit.path / "queue.csv"), expected.get("leading_rows", [])
    assert len(queue) == audit.summary()["usable_rows"] == expected["usable_rows"]
    assert sorted(queue["row"][: len(leading)]) == leading
    assert queue["suspect"][: len(leading)].all()
    assert np.isfinite(queue["mismatch"]).all()
    assert "fine-tuning" in audit.summary()["left_out"]
    for page in PAGES:
        drawn = draw(page, audit)
        assert not drawn.error
        if page in ("attacks", "model", "detectors"):
            assert audit.summary()["left_out"] in [note.value for note in drawn.info]


def test_an_assumed_scale_is_said(audited):
    assert any("assum" in note for note in audited("one_rating_value").summary()["notes"])


def test_one_honest_complaint_is_not_flagged(audited):
    summary = audited("lonely_class").summary()
    assert (summary["scale"], summary["suspects"]) == ([1, 5], 0)


def test_skipped_rows_are_listed_with_their_reasons(audited):
    skipped = pd.read_csv(audited("missing_ratings").path / "skipped.csv")
    assert skipped["row"].tolist() == [21, 22, 23, 24]
    assert skipped["reason"].nunique() >= 2


def test_texts_that_look_like_data_stay_as_typed(audited):
    queue = pd.read_csv(
        audited("texts_that_look_like_data").path / "queue.csv", keep_default_na=False
    )
    assert queue.sort_values("row")["text"][-5:].tolist() == ["N/A", "None", "10", "null", "TRUE"]


def test_markup_is_no_formula_in_the_queue(audited):
    with (audited("markup").path / "queue.csv").open(encoding="utf-8", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert "'=SUM(A1:A9) is how many times it failed" in cells
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


def test_attacks_on_tiny_texts_finish_and_leave_out_what_they_cannot_change(audited, draw, capsys):
    audit = audited("tiny_texts")
    capsys.readouterr()
    assert main(["attack", str(audit.path), "--attack", "typos", "--json"]) == 0
    assert all(0 < line["attacked"] < 25 for line in json.loads(capsys.readouterr().out))
    attacked = attack_outcomes(audit).join(audit.reviews()["model_text"], on="review")
    assert (attacked["attacked_text"] != attacked["model_text"]).all()
    assert not any(draw(page, audit).error for page in PAGES)
    assert main(["detect", str(audit.path)]) == 2


def test_a_very_long_review_is_kept_whole(audited):
    assert audited("long_cell").queue()["text"].str.len().max() >= 142_799


@pytest.mark.parametrize(
    ("name", "words"),
    [("header_only", ["no reviews"]), ("no_rating_column", ["order", "--rating"])],
)
def test_a_file_without_reviews_is_refused(name, words, shared, tmp_path, capsys):
    path, out = shared / "edge_cases" / f"{name}.csv", tmp_path / "audit"
    assert main(["audit", str(path), "--out", str(out)]) == 2
    message = capsys.readouterr().err
    assert all(word in message for word in words)
    assert not out.exists()
