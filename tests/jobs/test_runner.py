import json
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import pytest

import starlint
from starlint.core.cli import main
from starlint.core.errors import StarlintError
from starlint.core.jobs import background, runner, warm
from starlint.core.jobs.preparation import change_settings, prepare_audit
from starlint.core.reviews import read_export
from starlint.core.settings import Settings
from starlint.core.store import results
from starlint.core.store.folder import AuditFolder
from starlint.core.store.status import Status


def wait_until(audit, holds):
    deadline = time.monotonic() + 300
    while not holds(status := audit.status()):
        assert time.monotonic() < deadline, status
        time.sleep(0.05)
    return status


@pytest.fixture
def small(tmp_path, tiny_settings, monkeypatch):
    monkeypatch.setenv("STARLINT_HOME", str(tmp_path / "home"))
    frame = pd.DataFrame({"rating": [5, 5], "text": ["Lovely, perfect.", "Awful, useless junk."]})
    return prepare_audit(tmp_path / "audit", read_export(frame), tiny_settings)


@pytest.mark.slow
def test_a_background_job_can_be_cancelled_and_resumed(small):
    background.start(small)
    with pytest.raises(StarlintError, match="busy"):
        background.start(small, "themes")
    wait_until(small, lambda status: status.state == "running")
    small.tasks.ask_to_cancel()
    assert wait_until(small, lambda status: not status.active).state == "cancelled"
    assert small.summary() is None

    background.start(small)
    assert wait_until(small, lambda status: not status.active).state == "done"
    assert small.queue()["row"].tolist() == [2, 1]


def test_a_double_click_starts_one_job(small, monkeypatch):
    started, popen = [], background.subprocess.Popen

    def count(command, **streams):
        started.append(command)
        return popen([command[0], "-c", ""], **streams)

    monkeypatch.setattr(background.subprocess, "Popen", count)
    with ThreadPoolExecutor(4) as clicks:
        list(clicks.map(background.start, [small] * 4))
    assert len(started) == 1


@pytest.mark.slow
def test_one_process_serves_one_probe_after_another_until_a_task_fails(audit, monkeypatch):
    started, popen = [], background.subprocess.Popen

    def record(*arguments, **streams):
        started.append(popen(*arguments, **streams))
        return started[-1]

    def probe(text):
        background.start(audit, "probe", text=text, attack="typos")
        while (status := audit.tasks.read("probe")).active or not (
            background._Worker._idle or started[-1].poll() is not None
        ):
            time.sleep(0.05)
        return status.state

    monkeypatch.setattr(background.subprocess, "Popen", record)
    for text in ("Lovely and sturdy.", "It broke at once."):
        assert probe(text) == "done"
        assert audit.results.read(results.PROBE)["text"].iloc[0] == text
    assert len(started) == 1
    assert probe(" ") == "failed" and started[0].poll()
    assert "StarlintError" in (audit.path / "job.log").read_text()


def test_a_waiting_process_keeps_the_last_model_of_each_role(monkeypatch):
    assert warm.kept("audited", "a", object) is not warm.kept("audited", "a", object)
    monkeypatch.setattr(warm, "_kept", {})
    first = warm.kept("audited", "a", object)
    assert warm.kept("sentences", "a", object) is not first
    assert warm.kept("audited", "a", object) is first
    assert warm.kept("audited", "b", object) is not first


def test_a_failure_leaves_its_message_for_the_dashboard(small, tmp_path):
    with pytest.raises(StarlintError):
        runner.run(change_settings(small, replace(small.settings, star_model=str(tmp_path))))
    assert small.status().state == "failed"
    assert "has no config.json" in small.status().message


def test_a_job_that_died_without_a_word_is_interrupted(small):
    small.tasks.write(Status("running"))
    with small.tasks.claim():
        assert small.status().state == "running"
    assert small.status().state == "interrupted"


def test_a_busy_audit_keeps_its_settings(small):
    with small.tasks.claim(), pytest.raises(StarlintError, match="Another job"):
        change_settings(small, Settings(seed=1))
    assert AuditFolder(small.path).settings.seed == 0


def test_another_task_does_not_finish_an_interrupted_audit(audit):
    audit.tasks.write(Status("running"))
    seen = []
    runner.run(audit, "evidence", lambda status: seen.append(audit.status().state))
    assert {*seen, audit.status().state} == {"interrupted"}
    assert audit.tasks.read("evidence").state == "done"


def test_another_task_does_not_fail_a_finished_audit(audit):
    with pytest.raises(StarlintError):
        runner.run(audit, "themes", describe=" ")
    assert (audit.status().state, audit.tasks.read("themes").state) == ("done", "failed")


def test_a_small_attack_leaves_the_audits_larger_one_in_place(audit):
    opened = starlint.open_audit(audit.path)
    before = opened.attacks
    assert opened.attack("typos", reviews=3)["attacked"].max() == 3
    pd.testing.assert_frame_equal(opened.attacks, before)


def test_a_rerun_replaces_the_results_only_once_it_is_whole(
    audit, short_export, tiny_flags, tmp_path, capsys
):
    def stored():
        kept = [audit.path / "queue.csv", *audit.results.path.glob("*.*")]
        return {path: path.read_bytes() for path in kept}

    before, command = stored(), ["audit", str(short_export), "--out", str(audit.path), *tiny_flags]
    for mistake in (["--star-model", str(tmp_path)], ["--text", "text", "--model", str(tmp_path)]):
        assert main([*command, *mistake]) == 2
        assert stored() == before and audit.status().state == "done"
        assert len(starlint.open_audit(audit.path).attacks)

    assert main([*command, "--effort", "quick"]) == 0
    assert "will be replaced" in capsys.readouterr().err
    now = AuditFolder(audit.path)
    assert now.settings.effort == "quick" and not now.results.has(results.WEIGHTS)
    assert [status.state for status in now.tasks.all()] == ["done"]
    assert [path.name for path in (now.path / "results").iterdir()] == [now.run.results]
    assert len(list(now.path.glob("reviews*"))) == 1
    assert pd.read_csv(now.path / "queue.csv")["dsa"].isna().all()


def test_a_rerun_that_cannot_write_its_queue_says_so_and_is_resumed(small, monkeypatch):
    def locked(*arguments):
        raise StarlintError("queue.csv is open in another program")

    runner.run(small)
    with monkeypatch.context() as patch, pytest.raises(StarlintError):
        patch.setattr("starlint.core.jobs.outputs.write_queue", locked)
        runner.run(change_settings(small, replace(small.settings, seed=1)))
    now = AuditFolder(small.path)
    assert "another program" in now.tasks.read("rerun").message and not small.results.path.exists()
    runner.run(now, "rerun")
    assert [status.state for status in now.tasks.all()] == ["done"]
    assert json.loads((now.path / "summary.json").read_text())["settings"]["seed"] == 1
