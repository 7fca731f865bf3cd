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

from starlint.core import audit as api
from starlint.core import jobs
from starlint.core.cli import main
from starlint.core.models import linear
from starlint.core.store import files
from starlint.core.store.folder import AuditFolder
from starlint.core.store.status import read_status, take_turn

ROOT = Path(__file__).parent.parent
STARLINT = [
    sys.executable,
    "-c",
    "import sys; from starlint.core.cli import main; sys.exit(main())",
]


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


# Imports take most of a job's time, so they are done once, and each job is a fork. The kill is
# the system's own, and strikes while the nth file of the job is half written or just done.
KILLED_JOBS = """
import os, random, signal, sys
from contextlib import contextmanager
import starlint.core.models.pretrained, starlint.core.models.tuned, starlint.core.pipeline
from transformers import AutoModel, BertForSequenceClassification, BertTokenizer
from starlint.core.cli import main
from starlint.core.store import files

def job(fatal, midway):
    replacing, written = files.replacing, []
    @contextmanager
    def doomed(path):
        written.append(path)
        with replacing(path) as draft:
            yield draft
            if len(written) == fatal and midway:
                os.truncate(draft, draft.stat().st_size // 2)
                os.kill(os.getpid(), signal.SIGKILL)
        if len(written) == fatal:
            os.kill(os.getpid(), signal.SIGKILL)
    files.replacing = doomed
    os._exit(main())

chance = random.Random(0)
for fatal in sorted(chance.choices(range(1, 26), k=30)):
    midway = chance.random() < 0.5
    if not (child := os.fork()):
        job(fatal, midway)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL, fatal
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="forks a process that has loaded torch")
def test_thirty_kills_later_the_queue_is_the_same(finished_audit, short_export, own_home, tmp_path):
    for stage in ("words", "ridge", "baseline", "activations", "pretrained", "dsa"):
        shutil.rmtree(own_home / "cache" / f"{stage}-1")
    audit = ["audit", str(short_export), "--out", str(tmp_path / "audit")]
    subprocess.run([sys.executable, "-c", KILLED_JOBS, *audit], cwd=ROOT, check=True)
    assert read_status(tmp_path / "audit").state == "interrupted"
    assert main(audit) == 0
    found, expected = (api.open_audit(a).queue for a in (tmp_path / "audit", finished_audit.path))
    assert found["row"][:20].tolist() == expected["row"][:20].tolist()
    found, expected = (queue.set_index("row").sort_index() for queue in (found, expected))
    pd.testing.assert_series_equal(found["mismatch"], expected["mismatch"], atol=0.02)
    assert not any(
        "damaged" in note for note in api.open_audit(tmp_path / "audit").summary["notes"]
    )


def test_a_full_disk_is_named_and_the_audit_goes_on_later(
    finished_audit, short_export, tmp_path, monkeypatch, capsys
):
    def fill(path, arrays):
        with files.replacing(path) as draft:
            draft.write_bytes(b"PK")
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    audit = ["audit", str(short_export), "--out", str(tmp_path)]
    with monkeypatch.context() as patch:
        patch.setattr(files, "write_arrays", fill)
        assert main(audit) == 2
    assert "The disk is full" in capsys.readouterr().err
    assert "The disk is full" in read_status(tmp_path).message
    assert not list(tmp_path.rglob("*.npz"))
    assert main(audit) == 0
    assert same_queue(tmp_path, finished_audit)


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_running_out_of_memory_is_named(short_export, tmp_path, monkeypatch, capsys, library):
    monkeypatch.setenv("STARLINT_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(linear, "word_leans", lambda *_: __import__(library).empty(2**55))
    assert main(["audit", str(short_export), "--out", str(tmp_path / "audit")]) == 2
    assert "ran out of memory" in capsys.readouterr().err


def test_a_damaged_cache_entry_is_mended_and_said(finished_audit, short_export, own_home, tmp_path):
    (entry,) = (own_home / "cache" / "words-1").iterdir()
    entry.write_bytes(random.Random(0).randbytes(500))
    audit = api.audit(short_export, tmp_path / "audit")
    assert any("cache was damaged" in note for note in audit.summary["notes"])
    assert same_queue(audit.folder, finished_audit)


def test_audits_started_together_take_turns(audit):
    with take_turn(lambda: None):
        jobs.start(audit)
        while "Waiting for another audit" not in (status := read_status(audit.path)).message:
            assert status.active
            time.sleep(0.05)
    while (status := read_status(audit.path)).active:
        time.sleep(0.05)
    assert status.state == "done"


def test_a_copied_audit_opens_without_the_models_or_the_cache(finished_audit, tmp_path):
    copy = shutil.copytree(finished_audit.path, tmp_path / "elsewhere")
    bare = {name: str(tmp_path / name) for name in ("STARLINT_HOME", "HF_HUB_CACHE")}
    environment = os.environ | bare | {"HF_HUB_OFFLINE": "1"}
    report = tmp_path / "report.html"
    subprocess.run([*STARLINT, "report", copy, "--out", report], env=environment, check=True)
    assert AuditFolder(copy).reading.digest in report.read_text(encoding="utf-8")
    assert not any(Path(folder).exists() for folder in bare.values())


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
    short_export, own_home, tmp_path
):
    for stage in ("activations", "pretrained"):
        shutil.rmtree(own_home / "cache" / f"{stage}-1")
    command = [sys.executable, "-c", WITHOUT_A_NETWORK, short_export, tmp_path / "audit"]
    assert subprocess.run(command, cwd=ROOT).returncode == 0
