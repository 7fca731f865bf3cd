import pytest

from starlint.core import progress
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


@pytest.mark.parametrize(("vnni", "pace"), [(False, 2), (True, 1.5)])
def test_a_product_four_times_as_slow_doubles_the_announced_time(monkeypatch, vnni, pace):
    monkeypatch.setattr(progress.timeit, "repeat", lambda *_, **__: [0.009, 0.0028])
    monkeypatch.setattr(progress, "__cpu_features__", {"AVX512VNNI": vnni})
    assert progress.machine_pace.__wrapped__() == pytest.approx(pace)
