import json
from pathlib import Path

import pandas as pd
import pytest

import starlint
from starlint.core.errors import StarlintError
from starlint.core.jobs.preparation import prepare_audit
from starlint.core.reviews import Choices, read_export
from starlint.core.settings import Settings
from starlint.core.store import files, results
from starlint.core.store.folder import AuditFolder, list_audits, unreadable_audits
from starlint.core.store.uploads import read_uploads
from starlint.core.verdicts.log import current_verdicts, record

FRAME = pd.DataFrame({"rating": [5, 1], "text": ["Good pan", "Bad pan"], "title": ["Yes", "No"]})


@pytest.fixture
def judged(tmp_path):
    audit = prepare_audit(tmp_path / "audit", read_export(FRAME), Settings())
    audit.results.write(results.MAP, pd.DataFrame({"x": [0, 1], "y": [0, 1]}))
    record(audit, [0], "right", "auditor")
    return audit


def test_the_same_reviews_resume_their_audit(judged):
    again = prepare_audit(judged.path, read_export(FRAME), Settings())
    assert again.created == judged.created
    assert again.results.has(results.MAP)


def test_other_settings_drop_unfinished_results_and_keep_the_verdicts(judged):
    again = prepare_audit(judged.path, read_export(FRAME), Settings(seed=1))
    assert again.settings.seed == 1
    assert not again.results.has(results.MAP) and not judged.results.path.exists()
    assert current_verdicts(again)["verdict"].tolist() == ["right"]


def test_an_audit_is_never_overwritten_by_other_reviews(judged):
    with pytest.raises(StarlintError, match="other reviews"):
        prepare_audit(judged.path, read_export(FRAME[::-1]), Settings())
    with pytest.raises(StarlintError, match="holds verdicts"):
        prepare_audit(judged.path, read_export(FRAME, Choices(text=("text",))), Settings())
    assert AuditFolder(judged.path).records().equals(judged.records())
    assert judged.results.has(results.MAP)


@pytest.mark.parametrize("name", ["queue.csv", "reviews.parquet", "results/mine.txt"])
def test_a_users_own_files_are_never_overwritten(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(StarlintError, match="Choose an empty"):
        prepare_audit(tmp_path, read_export(FRAME), Settings())
    assert (tmp_path / name).read_text() == "mine"


def test_an_audit_from_a_newer_release_is_refused_by_its_version(judged):
    manifest = judged.path / "audit.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    with pytest.raises(StarlintError, match="format version 99"):
        AuditFolder(judged.path)


def test_an_uploads_name_is_no_path():
    export = read_uploads([("../../x/reviews.csv", FRAME.to_csv(index=False).encode())], Choices())
    assert export.reading.files == ("_.._x_reviews.csv",)


def test_a_tilde_means_the_home_folder(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert prepare_audit(Path("~/aud"), read_export(FRAME), Settings()).path == tmp_path / "aud"
    assert starlint.open_audit("~/aud").folder == tmp_path / "aud"


@pytest.mark.parametrize("damage", ["", '{"format_version": 2, "crea', "[]", "{}"])
def test_a_damaged_manifest_is_named_and_mended_with_the_verdicts(judged, damage):
    (judged.path / "audit.json").write_text(damage)
    assert not list_audits(judged.path.parent)
    assert "damaged" in unreadable_audits(judged.path.parent)[judged.path]
    with pytest.raises(StarlintError, match="damaged"):
        prepare_audit(judged.path, read_export(FRAME[::-1]), Settings())
    mended = prepare_audit(judged.path, read_export(FRAME), Settings())
    assert current_verdicts(mended)["verdict"].tolist() == ["right"]


def test_a_damaged_status_or_summary_is_named(judged):
    (judged.path / "status.json").write_text("{")
    assert (judged.status().state, "damaged" in judged.status().message) == ("failed", True)
    (judged.results.path / "summary.json").write_text("{")
    assert (
        "summary.json is missing or damaged" in unreadable_audits(judged.path.parent)[judged.path]
    )


def test_a_manifest_from_elsewhere_cannot_name_files_outside_the_audit(judged):
    manifest = judged.path / "audit.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"results": "../.."}))
    with pytest.raises(StarlintError, match="damaged"):
        AuditFolder(judged.path)


@pytest.mark.parametrize(
    "wrong",
    [
        {"name": 7},
        {"by": "product"},
        {"created": "2026-01-01T10:00"},
        {"format_version": 0},
        {"settings": {"effort": "heroic"}},
        {"settings": {"model": None}},
    ],
)
def test_a_manifest_with_a_wrong_value_counts_as_damaged(judged, wrong):
    manifest = judged.path / "audit.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | wrong))
    assert "damaged" in unreadable_audits(judged.path.parent)[judged.path]


def test_an_audit_keeps_its_first_owner(tmp_path):
    for owner in ("ana@example.com", "ben@example.com", None):
        audit = prepare_audit(tmp_path, read_export(FRAME), Settings(), owner=owner)
        assert audit.update(name="March").manifest.owner == "ana@example.com"


def test_a_file_reaches_the_disk_before_it_takes_its_name(tmp_path, monkeypatch):
    named = []
    monkeypatch.setattr(files.os, "fsync", lambda _: named.append((tmp_path / "a.json").exists()))
    files.write_json(tmp_path / "a.json", 1)
    assert named[0] is False


def test_a_file_that_another_program_holds_gets_advice(tmp_path, monkeypatch):
    def refuse(*paths):
        raise PermissionError

    monkeypatch.setattr(Path, "replace", refuse)
    monkeypatch.setattr(files, "_REPLACE_TRIES", 1)
    with pytest.raises(StarlintError, match=r"queue\.csv .* open in another program"):
        files.write_json(tmp_path / "queue.csv", 1)
    assert not list(tmp_path.iterdir())


def test_an_audit_can_be_named(judged):
    starlint.open_audit(judged.path).name = " March,  EU "
    assert AuditFolder(judged.path).name == "March, EU"
