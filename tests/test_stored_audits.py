"""Audits as releases stored them. The folders in `stored` are never written again.

Each is a standard audit of about 140 of the sample's model-written reviews and one row without a
rating. Its verdicts are model-labelled, and its tuned weights are left out for their size.
"""

import io
import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import starlint
from starlint.core.cli import main
from starlint.core.judging.estimate import drawn_sample
from starlint.core.judging.verdicts import record, whole_log
from starlint.core.models.audited import stored_tuning
from starlint.core.store.folder import AuditFolder
from starlint.core.store.home import new_audit_folder

ROOT = Path(__file__).parent.parent
STORED = ROOT / "tests" / "stored"
PAGES = [path.stem for path in (ROOT / "pages").glob("*.py") if "_" not in path.stem]


@pytest.fixture
def stored():
    path = shutil.copytree(STORED / "format-1", new_audit_folder())
    yield AuditFolder(path)
    shutil.rmtree(path)


def test_format_1_keeps_its_queue_and_results(stored):
    assert json.loads((STORED / "format-1" / "audit.json").read_text())["format_version"] == 1
    opened, written = starlint.open_audit(stored.path), pd.read_csv(stored.path / "queue.csv")
    columns = ["rank", "row", "mismatch", "suspect", "rating", "dsa", "rde", "reason"]
    pd.testing.assert_frame_equal(opened.queue[columns], written[columns], check_dtype=False)
    assert (len(opened.queue), opened.skipped["row"].tolist()) == (140, [141])
    assert opened.attacks["typos"].dropna().tolist() == [1, 2, 3, 4, 5]


def test_format_1_keeps_its_verdicts_and_takes_more(stored):
    first, second, third, fourth = stored.queue().index[:4]
    verdicts = starlint.open_audit(stored.path).verdicts.set_index("row")
    assert verdicts.loc[first + 1, ["verdict", "cause", "note", "who"]].tolist() == [
        "mismatch",
        "backwards",
        "Très clair",
        "A",
    ]
    assert verdicts.loc[second + 1, "verdict"] == "disputed"
    assert third + 1 not in verdicts.index  # It was undone.
    assert len(drawn_sample(stored)) == 25
    record(stored, [fourth], "right", "C")
    assert whole_log(stored)["who"].tolist() == ["A", "A", "B", "B", "C"]


def test_format_1_opens_on_every_page_and_exports(stored, draw, tmp_path):
    for page in PAGES:
        assert not draw(page, stored).error
    assert main(["report", str(stored.path), "--out", str(tmp_path / "scored.csv")]) == 0
    assert pd.read_csv(tmp_path / "scored.csv")["starlint_verdict"].count() == 2


def test_format_2_opens_whole(draw, tmp_path):
    path = shutil.copytree(STORED / "format-2", new_audit_folder())
    opened, written = starlint.open_audit(path), pd.read_csv(path / "queue.csv")
    columns = ["rank", "row", "mismatch", "suspect", "rating", "dsa", "rde", "reason"]
    pd.testing.assert_frame_equal(opened.queue[columns], written[columns], check_dtype=False)
    assert (opened.name, opened.themes["name"].tolist()) == ("Autumn reviews", ["Lids"])
    verdicts = opened.verdicts.set_index("row")
    assert verdicts.loc[82, ["verdict", "note", "who"]].tolist() == ["mismatch", "Très clair", "A"]
    assert verdicts["verdict"].value_counts().to_dict() == {
        "right": 5,
        "mismatch": 1,
        "disputed": 1,
    }
    assert len(opened.sample()) == 25
    assert opened.findings["kind"].tolist() == pd.read_csv(path / "findings.csv")["kind"].tolist()
    assert set(opened.attacks["attack"]) == {"typos", "contractions", "typo-rate"}
    for page in PAGES:
        assert not draw(page, AuditFolder(path)).error
    exact = pd.read_csv(opened.report(tmp_path / "exact.csv", cleaned=True, exact=True))
    assert exact["rating"][81] == verdicts.at[82, "corrected_rating"]
    opened.delete(verdicts=True)
    assert not path.exists()


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_read_only_audit_opens_everywhere_and_is_not_written_to(draw):
    path = shutil.copytree(STORED / "format-1", new_audit_folder())
    before = contents(path)
    path.chmod(0o555)
    try:
        opened = starlint.open_audit(path)
        assert (len(opened.queue), len(opened.verdicts)) == (140, 2)
        for page in PAGES:
            assert not draw(page, AuditFolder(path)).error
        with pytest.raises(starlint.StarlintError, match="read-only"):
            opened.attack("typos")
        assert contents(path) == before
    finally:
        path.chmod(0o755)
        shutil.rmtree(path)


@pytest.mark.parametrize(("stages", "state"), [(["attacks"], "done"), (["words"], "interrupted")])
def test_format_1_gets_a_status_for_each_task(tmp_path, stages, state):
    path = shutil.copytree(STORED / "format-1", tmp_path / "audit")
    changes = {
        "status.json": {"state": "failed", "task": "zero_shot"},
        "summary.json": {"seconds": dict.fromkeys(stages, 1)},
    }
    for name, changed in changes.items():
        (path / name).write_text(json.dumps(json.loads((path / name).read_text()) | changed))
    tasks = AuditFolder(path).tasks.all()
    assert {each.task: each.state for each in tasks} == {"audit": state, "zero_shot": "failed"}


# The release's language detector and its UMAP are no longer installed.
RELEASE_1 = """
import sys, types
english = (True, 0, [("ENGLISH", "en", 99, 0)])
sys.modules["pycld2"] = types.SimpleNamespace(LANGUAGES=[], detect=lambda *_, **__: english)
from core import cli, pipeline
pipeline.draw_map = lambda *arguments: None
sys.exit(cli.main())
"""


@pytest.mark.slow
def test_a_standard_audit_by_the_last_release_of_format_1_is_attacked_and_resumed(
    short_export, tiny_options, tmp_path
):
    archive = subprocess.run(["git", "archive", "5281679", "core"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as release:
        release.extractall(tmp_path, filter="data")
    command = ["audit", str(short_export), "--out", str(path := tmp_path / "audit")]
    models = ["--model", tiny_options["model"], "--star-model", tiny_options["star_model"]]
    subprocess.run([sys.executable, "-c", RELEASE_1, *command, *models], cwd=tmp_path, check=True)
    weights = dict(np.load(path / "results" / "weights-0.npz"))

    opened = starlint.open_audit(path)
    assert opened.queue["row"].tolist() == pd.read_csv(path / "queue.csv")["row"].tolist()
    stored = opened.attacks.query("attack == 'typos'").reset_index(drop=True)
    pd.testing.assert_frame_equal(opened.attack("typos"), stored)

    assert main([*command, *models]) == 0
    assert "fine_tuning" not in opened.summary["seconds"]
    resumed = stored_tuning(AuditFolder(path)).weights[0]
    assert all((resumed[name] == weights[name]).all() for name in weights)


@pytest.mark.parametrize("damage", ["{", "[]", "1"])
def test_format_1_with_a_damaged_summary_can_be_resumed_and_keeps_its_verdicts(tmp_path, damage):
    path = shutil.copytree(STORED / "format-1", tmp_path / "audit")
    (path / "summary.json").write_text(damage)
    assert AuditFolder(path).status().state == "interrupted"
    assert len(starlint.open_audit(path).verdicts) == 2
