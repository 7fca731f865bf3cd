import os

import numpy as np
import pytest

from starlint.core.cli import main
from starlint.core.errors import StarlintError
from starlint.core.home import cache_folder
from starlint.core.jobs import runner
from starlint.core.jobs.preparation import change_settings
from starlint.core.store.cache import Cache
from starlint.core.store.folder import VERDICTS_FILE, AuditFolder
from starlint.core.store.upkeep import delete_audit, delete_damaged, trim_cache
from starlint.core.verdicts.log import record, undo
from starlint.core.verdicts.sample import plan_sample

LINES = [(5, "A private complaint", -1), (1, "Poor", -1), (5, "Good", 1)]


@pytest.fixture(autouse=True)
def empty_home(home, tmp_path, monkeypatch):
    monkeypatch.setenv("STARLINT_HOME", str(tmp_path))


def spelt(text):
    return {"t": np.array(text)}


def store(audit, text):
    Cache(cache_folder(), audit and audit.path).arrays(spelt, text)


def held():
    return {str(np.load(path)["t"])[:6] for path in cache_folder().glob("spelt/*")}


def test_deleting_takes_what_the_audit_alone_used_and_leaves_the_users_files(make_audit):
    first, second = make_audit(LINES), make_audit(LINES)
    for audit, text in ((first, "own"), (first, "shared"), (second, "shared")):
        store(audit, text)
    (first.path / "notes.txt").write_text("mine")
    delete_audit(first)
    assert held() == {"shared"}
    assert [path.name for path in first.path.iterdir()] == ["notes.txt"]
    delete_audit(second)
    assert not held() and not second.path.exists()


def test_without_a_manifest_only_the_dashboard_deletes_and_only_starlints_files(make_audit):
    audit = make_audit(LINES)
    store(audit, "own")
    mine = {audit.path / name for name in ("reviews-march.parquet", "export-1.zip")}
    for path in {*mine, audit.path / "audit.json"}:
        path.write_text("mine")
    assert main(["delete", str(audit.path), "--verdicts"]) == 2 and held()
    delete_damaged(audit.path.name)
    assert not held() and set(audit.path.iterdir()) == mine


def test_a_list_of_entries_from_elsewhere_deletes_nothing_outside_the_cache(make_audit, tmp_path):
    audit = make_audit(LINES)
    (tmp_path / "mine.npz").touch()
    (audit.path / "cache-entries.txt").write_text(f"../mine.npz\n{tmp_path / 'mine.npz'}\n")
    delete_audit(audit)
    assert (tmp_path / "mine.npz").exists()


def test_the_command_deletes_verdicts_only_when_told_to(make_audit, capsys):
    audit = make_audit(LINES)
    record(audit, [0], "right", "A")
    assert main(["delete", str(audit.path)]) == 2
    assert "--verdicts" in capsys.readouterr().err and audit.queue() is not None
    assert main(["delete", str(audit.path), "--verdicts"]) == 0
    assert not audit.path.exists()


def test_an_undo_of_nothing_is_no_verdict_but_a_file_that_does_not_open_may_hold_some(make_audit):
    idle, damaged = make_audit(LINES), make_audit(LINES)
    assert undo(idle, "A", receipt="first") == []
    assert main(["delete", str(idle.path)]) == 0
    (damaged.path / VERDICTS_FILE).write_text("cut short" * 20)
    assert main(["delete", str(damaged.path)]) == 2


def test_a_drawn_sample_is_deleted_only_when_told_to(make_audit):
    plan_sample(audit := make_audit(LINES), 3)
    assert main(["delete", str(audit.path)]) == 2
    assert audit.queue() is not None


def test_the_users_files_among_the_results_outlive_a_rerun_and_a_deletion(
    make_audit, tiny_settings
):
    audit = make_audit(LINES)
    folders = (audit.path / "results", audit.results.path, audit.path / "selections")
    mine = [folder / name for folder in folders for name in ("notes.txt", "notes.json")]
    for path in [*mine, audit.path / "results" / "scores.parquet"]:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    runner.run(change_settings(audit, tiny_settings))
    delete_audit(AuditFolder(audit.path))
    left = {path for path in audit.path.rglob("*") if path.is_file()}
    assert left == {*mine, audit.path / "results" / "scores.parquet"}


def test_past_its_limit_the_cache_loses_what_was_used_longest_ago(monkeypatch):
    for name in ("oldest", "middle", "newest"):
        store(None, name * 1000)
        for path in cache_folder().glob("spelt/*"):
            os.utime(path, (0, path.stat().st_mtime - 100))
    store(None, "oldest" * 1000)
    monkeypatch.setenv("STARLINT_CACHE_GB", "0,00006")
    trim_cache()
    assert held() == {"oldest", "newest"}
    monkeypatch.setenv("STARLINT_CACHE_GB", "lots")
    with pytest.raises(StarlintError, match="number of gigabytes"):
        trim_cache()
