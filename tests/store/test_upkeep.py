import os

import numpy as np
import pytest

from starlint.core.cli import main
from starlint.core.errors import StarlintError
from starlint.core.judging.verdicts import record
from starlint.core.store.cache import Cache
from starlint.core.store.home import cache_folder
from starlint.core.store.upkeep import delete_audit, trim_cache

LINES = [(5, "A private complaint", -1), (1, "Poor", -1), (5, "Good", 1)]


@pytest.fixture(autouse=True)
def empty_home(home, tmp_path, monkeypatch):
    monkeypatch.setenv("STARLINT_HOME", str(tmp_path))


def store(audit, text):
    Cache(cache_folder(), audit and audit.path).arrays("s-1", text, lambda: {"t": np.array(text)})


def held():
    return {str(np.load(path)["t"])[:6] for path in cache_folder().glob("s-1/*")}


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


def test_past_its_limit_the_cache_loses_what_was_used_longest_ago(monkeypatch):
    for name in ("oldest", "middle", "newest"):
        store(None, name * 1000)
        for path in cache_folder().glob("s-1/*"):
            os.utime(path, (0, path.stat().st_mtime - 100))
    store(None, "oldest" * 1000)
    monkeypatch.setenv("STARLINT_CACHE_GB", "0,00006")
    trim_cache()
    assert held() == {"oldest", "newest"}
    monkeypatch.setenv("STARLINT_CACHE_GB", "lots")
    with pytest.raises(StarlintError, match="number of gigabytes"):
        trim_cache()
