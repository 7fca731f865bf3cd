import pytest

from starlint.core.progress import Step, Tracker


def test_the_time_left_follows_the_pace_so_far(monkeypatch):
    now, reports = [0], []
    monkeypatch.setattr("time.monotonic", lambda: now[0])
    job = Tracker(lambda *report: reports.append(report))
    job.plan({"a": Step("First", 40), "b": Step("Second", 60)})
    with job.stage("a") as progress:
        now[0] = 60
        progress(0.5)
    # 20 expected seconds took 60; with the 20 taken on trust, the pace is 80 / 40.
    assert reports == [("First", 0, 100), ("First", 0.2, pytest.approx(80 * 2))]
    assert job.seconds == {"a": 60}
