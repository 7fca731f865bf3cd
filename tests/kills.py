"""Kills forked workers at seeded points, and checks what they leave. Run by test_kills.py.

Imports and word lists take most of a job's time, so the forks find them loaded. This process must
keep to one thread, as a fork would hang on the others.
"""

import gc
import json
import os
import random
import shutil
import signal
import sqlite3
import sys
import traceback
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

import starlint
from starlint.core.store import files
from starlint.core.store.folder import AuditFolder
from starlint.core.verdicts.log import record, whole_log

FORMAT_1 = Path(__file__).parent / "stored" / "format-1"
chance = random.Random(0)


def arm(fatal):
    """Has the system kill this process at its nth step: a statement, or either half of a write."""
    replacing, connect, steps = files.replacing, sqlite3.connect, iter(range(1, 10**9))

    def step(draft=None):
        if next(steps) == fatal:
            if draft:
                os.truncate(draft, draft.stat().st_size // 2)
            os.kill(os.getpid(), signal.SIGKILL)

    @contextmanager
    def doomed(path):
        with replacing(path) as draft:
            yield draft
            step(draft)
        step()

    def traced(*arguments, **options):
        database = connect(*arguments, **options)
        database.set_trace_callback(lambda statement: step())
        return database

    files.replacing, sqlite3.connect = doomed, traced


def was_killed(work, fatal=None):
    if not (child := os.fork()):
        try:
            arm(fatal)
            work()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    status = os.waitpid(child, 0)[1]
    assert status in (0, signal.SIGKILL), (status, fatal)
    return bool(status)


def audits(kills, folder, export, options):
    """Each is a first run and then a rerun, killed again and again until it gets through."""

    def audit(home, seed):
        os.environ["STARLINT_HOME"] = str(home)
        starlint.audit(export, home / "audit", seed=seed, **options)

    def queue(home):
        return starlint.open_audit(home / "audit").queue

    expected = []
    for seed in (0, 1):
        audit(folder / f"unbroken-{seed}", seed)
        expected.append(queue(folder / f"unbroken-{seed}"))
        assert expected[-1]["dsa"].notna().all()
    gc.collect()  # An int8 model has threads until it is collected.
    while kills > 0:
        shutil.rmtree(home := folder / "broken", ignore_errors=True)
        for seed in (0, 1):
            reach = 0
            while was_killed(lambda: audit(home, seed), chance.randint(1, reach := reach + 35)):  # noqa: B023
                kills -= 1
                if seed:  # A finished queue stays until its successor is whole.
                    assert any(queue(home).equals(each) for each in expected)
            pd.testing.assert_frame_equal(queue(home), expected[seed], check_exact=True)
            published = pd.read_csv(home / "audit" / "queue.csv")
            assert published["row"].tolist() == expected[seed]["row"].tolist()
            assert AuditFolder(home / "audit").status().state == "done"


def migrations(kills, folder, **unused):
    def contents(path):
        audit = starlint.open_audit(path)
        return audit.queue, audit.attacks, whole_log(AuditFolder(path))[:4]

    def migrate():
        record(AuditFolder(path), [0], "unclear", "C")

    expected = contents(shutil.copytree(FORMAT_1, folder / "unbroken"))
    while kills > 0:
        shutil.rmtree(path := folder / "broken", ignore_errors=True)
        shutil.copytree(FORMAT_1, path)
        kills -= was_killed(migrate, chance.randint(1, 6 if kills % 2 else 40))
        for now, before in zip(contents(path), expected, strict=True):
            pd.testing.assert_frame_equal(now, before)


def verdicts(kills, folder, **unused):
    """A writer acknowledges a verdict by naming it in a file. Each is for three reviews at once."""
    audit = AuditFolder(shutil.copytree(FORMAT_1, folder / "audit"))
    (acknowledged := folder / "acknowledged").touch()

    def write():
        for number in range(1000):
            record(audit, [0, 1, 2], "right", "W", note=(note := f"{turn}-{number}"))
            with acknowledged.open("a") as file:
                file.write(f"{note}\n")

    for turn in range(kills):  # noqa: B007
        assert was_killed(write, chance.randint(1, 60))
        stored = whole_log(audit).query("who == 'W'")["note"].value_counts()
        assert set(acknowledged.read_text().split()) <= set(stored.index)
        assert (stored == 3).all()
    assert len(stored) > kills


if __name__ == "__main__":
    given = json.loads(sys.argv[3])
    globals()[sys.argv[1]](int(sys.argv[2]), **given | {"folder": Path(given["folder"])})
