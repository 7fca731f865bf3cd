"""Kills, a full disk, no memory and a damaged cache: each has a message and a way on."""

import errno
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

import starlint
from starlint.core.cli import main
from starlint.core.jobs import background, runner
from starlint.core.jobs.preparation import prepare_audit
from starlint.core.models import linear
from starlint.core.reviews import read_export
from starlint.core.settings import Settings
from starlint.core.store import files
from starlint.core.store.folder import AuditFolder
from starlint.core.store.status import take_turn

ROOT = Path(__file__).parent.parent
STARLINT = [sys.executable, "-m", "starlint.core.cli"]


@pytest.fixture
def own_home(finished_audit, home, tmp_path, monkeypatch):
    """A home whose cache holds the finished audit's entries, for a test to spoil."""
    for entry in (finished_audit.path / "cache-entries.txt").read_text().split():
        (tmp_path / "home" / "cache" / entry).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(home / "cache" / entry, tmp_path / "home" / "cache" / entry)
    monkeypatch.setenv("STARLINT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def same_queue(folder, audit):
    return (folder / "queue.csv").read_bytes() == (audit.path / "queue.csv").read_bytes()


def test_a_full_disk_is_named_and_the_audit_goes_on_later(
    finished_audit, short_export, tiny_flags, tmp_path, monkeypatch, capsys
):
    def fill(path, **arrays):
        path.write_bytes(b"PK")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    audit = ["audit", str(short_export), "--out", str(tmp_path), *tiny_flags]
    with monkeypatch.context() as patch:
        patch.setattr(files.np, "savez", fill)
        assert main(audit) == 2
    assert "The disk is full" in capsys.readouterr().err
    assert "The disk is full" in AuditFolder(tmp_path).status().message
    assert not list(tmp_path.rglob("*.npz"))
    assert main(audit) == 0
    assert same_queue(tmp_path, finished_audit)


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_running_out_of_memory_is_named(short_export, tmp_path, monkeypatch, capsys, library):
    monkeypatch.setenv("STARLINT_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(linear, "word_leans", lambda *_: __import__(library).empty(2**55))
    assert main(["audit", str(short_export), "--out", str(tmp_path / "audit")]) == 2
    assert "ran out of memory" in capsys.readouterr().err


def test_a_damaged_cache_entry_is_mended_and_said(
    finished_audit, short_export, tiny_options, own_home, tmp_path
):
    (entry,) = (own_home / "cache" / "word_model_leans").iterdir()
    entry.write_bytes(random.Random(0).randbytes(500))
    audit = starlint.audit(short_export, tmp_path / "audit", **tiny_options)
    assert any("cache was damaged" in note for note in audit.summary["notes"])
    assert same_queue(audit.folder, finished_audit)


def test_audits_started_together_take_turns(make_audit):
    audit = make_audit([(5, "Lovely.", 1), (1, "Junk.", -1)])
    with take_turn(lambda: None, quick=True):
        background.start(audit)
        while "Waiting for another audit" not in (status := audit.status()).message:
            assert status.active
            time.sleep(0.05)
        audit.tasks.ask_to_cancel()
    while (status := audit.status()).active:
        time.sleep(0.05)
    assert status.state == "cancelled"


def test_a_quick_audit_does_not_wait_for_a_long_one(tiny_options, tmp_path):
    def refuse_to_wait(status):
        assert "Waiting" not in status.message

    export = read_export(pd.DataFrame({"rating": [5, 1], "text": ["Lovely.", "Junk."]}))
    audit = prepare_audit(tmp_path, export, Settings("quick", **tiny_options))
    with take_turn(lambda: None):
        runner.run(audit, watcher=refuse_to_wait)
    assert audit.status().state == "done"


@pytest.mark.slow
def test_a_copied_audit_opens_without_the_models_or_the_cache(finished_audit, tmp_path):
    copy = shutil.copytree(finished_audit.path, tmp_path / "elsewhere")
    bare = {name: str(tmp_path / name) for name in ("STARLINT_HOME", "HF_HUB_CACHE")}
    environment = os.environ | bare | {"HF_HUB_OFFLINE": "1"}
    report = tmp_path / "report.html"
    subprocess.run([*STARLINT, "report", copy, "--out", report], env=environment, check=True)
    assert AuditFolder(copy).reading.digest in report.read_text(encoding="utf-8")
    assert not Path(bare["HF_HUB_CACHE"]).exists()
    assert not Path(bare["STARLINT_HOME"], "cache").exists()


WITHOUT_A_NETWORK = """
import os, sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        os._exit(3)
sys.addaudithook(refuse)
from starlint.core.cli import main
export, out = sys.argv[1:]
assert main(["audit", export, "--out", out]) == 0
assert main(["report", out, "--out", f"{out}/report.html"]) == 0
"""


@pytest.mark.slow
def test_with_the_models_in_place_an_audit_and_its_report_use_no_network(
    real_audit, short_export, home, tmp_path, monkeypatch
):
    shutil.copytree(
        home / "cache", tmp_path / "cache", ignore=shutil.ignore_patterns("local_leans")
    )
    monkeypatch.setenv("STARLINT_HOME", str(tmp_path))
    command = [sys.executable, "-c", WITHOUT_A_NETWORK, short_export, tmp_path / "audit"]
    assert subprocess.run(command, cwd=ROOT).returncode == 0
