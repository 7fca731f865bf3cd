"""Audits as releases stored them. The folders in `stored` are never written again.

Each is a standard audit of about 140 of the sample's model-written reviews and one row without a
rating, with model-labelled verdicts. `format-1` and `format-2` were made with the default models,
and their tuned weights are left out for their size. The others were made with `encoder` and the
other tiny models: `format-3`, and two that are named after the release that made them, and hold all
that it could store. Beside each, a JSON file says what the code that made it reported of it.
"""

import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import starlint
from starlint.core.cli import main
from starlint.core.home import new_audit_folder
from starlint.core.jobs import runner
from starlint.core.jobs.audited import audited_model, stored_tuning
from starlint.core.jobs.pipeline import QUEUE, run_audit
from starlint.core.jobs.preparation import prepare_audit
from starlint.core.reviews import read_export
from starlint.core.reviews.copies import copy_hashes
from starlint.core.settings import Settings
from starlint.core.store import results
from starlint.core.store.folder import AuditFolder
from starlint.core.store.manifest import FORMAT_VERSION
from starlint.core.verdicts.estimate import drawn_sample
from starlint.core.verdicts.log import record, whole_log

ROOT = Path(__file__).parent.parent
STORED = ROOT / "tests" / "stored"
PAGES = sorted({path.stem for path in (ROOT / "pages").glob("[a-z]*")} - {"shared"})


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


def test_format_3_opens_whole(draw):
    path = shutil.copytree(STORED / "format-3", new_audit_folder())
    opened, reported = starlint.open_audit(path), json.loads((STORED / "format-3.json").read_text())
    assert opened.name == "Winter reviews"
    assert opened.queue["row"].tolist() == pd.read_csv(path / "queue.csv")["row"].tolist()
    assert opened.sample()["row"].tolist() == reported.pop("sample")
    assert opened.estimate.rate == pytest.approx(reported.pop("estimate"))
    for table, lines in reported.items():
        assert getattr(opened, table)[lines[0].split(",")].to_csv(index=False).splitlines() == lines
    for page in PAGES:
        assert not draw(page, AuditFolder(path)).error
    opened.delete(verdicts=True)
    assert not path.exists()


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(params=["5281679", "0ac7a47"])
def released(request):
    """A copy of a release's audit, whose models' folder is `stored`, and what it reported."""
    path = shutil.copytree(STORED / request.param, new_audit_folder())
    encoder = json.dumps(str((STORED / "encoder").resolve()))
    for document in path.rglob("*.json"):
        document.write_text(document.read_text().replace('"/models/encoder"', encoder))
    yield path, json.loads((STORED / f"{request.param}.json").read_text())
    if path.exists():
        path.chmod(0o755)
        shutil.rmtree(path)


def assert_whole(path, reported):
    def assert_as_reported(table, name, columns):
        said = pd.read_csv(io.StringIO("\n".join(reported[name])))[columns]
        assert table[columns].astype(said.dtypes).equals(said)

    stored_weights = [dict(np.load(file)) for file in sorted(path.rglob("weights-?.npz"))]
    opened, store = starlint.open_audit(path), AuditFolder(path)
    assert opened.queue["row"].tolist() == pd.read_csv(path / "queue.csv")["row"].tolist()
    assert_as_reported(opened.verdicts, "verdicts", ["row", "verdict", "corrected_rating"])
    log = whole_log(store)
    assert log.loc[0, ["cause", "note"]].tolist() == ["backwards", "Très clair"]
    assert (log["who"].tolist(), log["undone"].count()) == ([*"AABB", *"A" * 25], 1)
    assert opened.sample()["row"].tolist() == reported["sample"]
    assert opened.estimate.rate == pytest.approx(reported["estimate"])
    assert_as_reported(opened.attacks, "attacks", ["attack", "typos", "succeeded"])
    assert opened.themes["name"].tolist() == reported["themes"]

    # What format 1 left unsaid is now in the results themselves.
    predictions, tuning = store.results.read(results.PREDICTIONS), stored_tuning(store)
    assert predictions["sampled"].all() and not store.results.read(results.SCORES)["unread"].any()
    assert "softmax" in store.results.read(results.DETECTION_ABOUT)["detectors"]
    (imported,) = store.results.read_all(results.IMPORTED_ATTACKS).values()
    assert len(imported) == 3 and imported["review"].isna().all()
    hashes = copy_hashes(store.reviews()["model_text"])
    stored_weights[0].pop("trained_on", None)
    np.testing.assert_equal(tuning.weights, stored_weights[0] | {"most_tokens": 128})
    assert (np.isin(hashes, tuning.trained_on) != predictions["held_out"]).all()
    assert len(stored_weights) == 2


def test_a_releases_audit_opens_whole_and_is_deleted_whole(released):
    path, reported = released
    assert_whole(path, reported)
    assert json.loads((path / "audit.json").read_text())["format_version"] == FORMAT_VERSION
    assert AuditFolder(path).manifest.owner is None
    starlint.open_audit(path).delete(verdicts=True)
    assert not path.exists()


@pytest.mark.parametrize("released", ["5281679"], indirect=True)
def test_format_1_that_a_later_release_has_opened_is_completed(released):
    path, reported = released
    shutil.copy(path / "summary.json", path / "results")
    manifest = json.loads((path / "audit.json").read_text())
    (path / "audit.json").write_text(json.dumps(manifest | {"format_version": 2}))
    assert_whole(path, reported)


@pytest.mark.parametrize("released", ["5281679"], indirect=True)
def test_a_damaged_result_does_not_stop_the_migration(released):
    path, reported = released
    (path / "results" / "predictions.parquet").write_text("cut short")
    opened = starlint.open_audit(path)
    assert opened.sample()["row"].tolist() == reported["sample"]
    with pytest.raises(starlint.StarlintError, match=r"predictions\.parquet is missing or damaged"):
        opened.table("predictions")


def test_a_read_only_audit_opens_whole_and_is_not_written_to(released):
    path, reported = released
    before = contents(path)
    path.chmod(0o555)
    assert_whole(path, reported)
    assert AuditFolder(path).results.path == AuditFolder(path).results.path
    with pytest.raises(starlint.StarlintError, match="read-only"):
        starlint.open_audit(path).attack("typos")
    assert contents(path) == before


@pytest.mark.parametrize("released", ["5281679"], indirect=True)
def test_a_read_only_audit_opens_on_every_page(released, draw):
    path, _ = released
    before = contents(path)
    path.chmod(0o555)
    for page in PAGES:
        assert not draw(page, AuditFolder(path)).error
    assert contents(path) == before


@pytest.mark.slow
def test_a_releases_tuned_model_predicts_as_it_did_and_is_attacked(released):
    store = AuditFolder(released[0])
    with runner.runtime_for(store) as runtime:
        read = audited_model(runtime, store).victim.read(store.reviews()["model_text"].tolist())
    np.testing.assert_allclose(
        read.high, store.results.read(results.PREDICTIONS)["high"], atol=0.03
    )
    assert starlint.open_audit(store.path).attack("typo-rate")["attacked"].item() > 20


@pytest.mark.slow
def test_an_audit_that_follows_a_releases_tunes_on_from_its_model(released, tiny_options):
    earlier = AuditFolder(released[0])
    settings = Settings(**tiny_options | {"model": earlier.settings.model})
    export = read_export(earlier.reviews()[["text", "rating"]])
    later = prepare_audit(None, export, settings, after=earlier.path)
    with runner.runtime_for(later) as runtime:
        run_audit(runtime, later, QUEUE)
    centres = [stored_tuning(each).weights["head.centre"] for each in (earlier, later)]
    assert "fine_tuning" in later.summary()["seconds"] and np.array_equal(*centres)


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


@pytest.mark.parametrize("damage", ["{", "[]", "1"])
def test_format_1_with_a_damaged_summary_can_be_resumed_and_keeps_its_verdicts(tmp_path, damage):
    path = shutil.copytree(STORED / "format-1", tmp_path / "audit")
    (path / "summary.json").write_text(damage)
    assert AuditFolder(path).status().state == "interrupted"
    assert len(starlint.open_audit(path).verdicts) == 2
