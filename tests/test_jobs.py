import time

import pandas as pd
import pytest

from starlint.core import jobs
from starlint.core.errors import StarlintError
from starlint.core.reviews import read_export
from starlint.core.settings import Settings
from starlint.core.store.folder import AuditFolder
from starlint.core.store.status import Status, claim, read_status, write_status


def wait_until(audit, holds):
    deadline = time.monotonic() + 300
    while not holds(status := read_status(audit.path)):
        assert time.monotonic() < deadline, status
        time.sleep(0.05)
    return status


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    monkeypatch.setenv("STARLINT_HOME", str(tmp_path / "home"))
    frame = pd.DataFrame({"rating": [5, 5], "text": ["Sturdy and neat.", "Useless, sent back."]})
    return AuditFolder.prepare(tmp_path / "audit", read_export(frame), Settings())


def test_a_background_job_can_be_cancelled_and_resumed(tiny):
    jobs.start(tiny)
    with pytest.raises(StarlintError, match="busy"):
        jobs.start(tiny)
    running = wait_until(tiny, lambda status: status.seconds_left is not None)
    assert "second opinion" in running.message
    jobs.cancel(tiny)
    assert wait_until(tiny, lambda status: not status.active).state == "cancelled"
    assert tiny.summary() is None

    jobs.resume(tiny)
    assert wait_until(tiny, lambda status: not status.active).state == "done"
    assert tiny.queue()["row"].tolist() == [2, 1]


def test_a_failure_leaves_its_message_for_the_dashboard(tiny, tmp_path):
    jobs.start(tiny.with_settings(Settings(star_model=str(tmp_path))))
    status = wait_until(tiny, lambda status: not status.active)
    assert status.state == "failed"
    assert "has no config.json" in status.message


def test_a_job_that_died_without_a_word_is_interrupted(tiny):
    write_status(tiny.path, Status("running"))
    with claim(tiny.path):
        assert read_status(tiny.path).state == "running"
    assert read_status(tiny.path).state == "interrupted"


def test_a_busy_audit_keeps_its_settings(tiny):
    write_status(tiny.path, Status("running"))
    with claim(tiny.path), pytest.raises(StarlintError, match="Another job"):
        tiny.with_settings(Settings(seed=1))
    assert AuditFolder(tiny.path).settings.seed == 0
