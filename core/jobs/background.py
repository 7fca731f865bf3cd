"""Runs the dashboard's tasks in processes that end with it.

After a short task its process waits for another, with its libraries and models loaded.
"""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil

from starlint.core.errors import StarlintError
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import MAPS
from starlint.core.store.status import AUDIT, LOG_FILE, RERUN, Status

from . import runner, warm
from .map import compile_apart, is_automatic

_WORK = f"from {__name__} import _work; _work()"
# A process that has waited this long gives its memory back.
_IDLE_SECONDS = 900

_awaiting_maps: set[Path] = set()


def start(audit: AuditFolder, task: str = AUDIT, **options: Any) -> None:
    """Starts one of `pipeline.TASKS` in the background. Its options must fit into JSON.

    Asking again for the task that is running, as a double click does, changes nothing.
    """
    audit.require_writable()
    audit = AuditFolder(audit.path)
    job = Status("starting", runner.planned(audit, task), options, "Starting")
    if not (active := audit.tasks.active()):
        with audit.tasks.claim():
            if not (active := audit.tasks.just_started()):
                audit.tasks.begin(job)
    if active and (active.task, active.options) != (job.task, job.options):
        raise StarlintError("This audit is busy. Wait for its job, or cancel it.")
    if not active:
        threading.Thread(
            target=_follow, args=(_Worker.take(), audit, job.task), daemon=True
        ).start()


def start_maps(audit: AuditFolder) -> None:
    """Starts the task "map" once UMAP is compiled. Until then the `audit` is free for others."""

    def compile_and_start() -> None:
        with suppress(StarlintError, OSError):  # The audit may be busy by now, or deleted.
            compile_apart()
            start(audit, "map")
        _awaiting_maps.discard(audit.path)

    if not awaits_maps(audit):
        _awaiting_maps.add(audit.path)
        threading.Thread(target=compile_and_start, daemon=True).start()


def awaits_maps(audit: AuditFolder) -> bool:
    """Whether `start_maps` has yet to start the `audit`'s task."""
    return audit.path in _awaiting_maps


class _Worker:
    """A process that is sent a line for each task, and answers with one when that is done."""

    _idle: "_Worker | None" = None
    _lock = threading.Lock()

    def __init__(self) -> None:
        self._environment = dict(os.environ)
        self._timer: threading.Timer | None = None
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _WORK, str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    @classmethod
    def take(cls) -> "_Worker":
        """The one that waits, if it still would do as a new one does."""
        with cls._lock:
            idle, cls._idle = cls._idle, None
        if idle and idle._timer:
            idle._timer.cancel()
            if idle._process.poll() is None and idle._environment == dict(os.environ):
                return idle
            idle.end()
        return cls()

    def perform(self, audit: AuditFolder, task: str) -> bool:
        """Whether the `task` came to its end. If not, the process has ended."""
        assert self._process.stdin and self._process.stdout
        with suppress(OSError):
            self._process.stdin.write(f"{json.dumps([str(audit.path), task])}\n".encode())
            self._process.stdin.flush()
        return bool(self._process.stdout.readline())

    def wait(self) -> None:
        """Stays for the next task, unless another process does."""
        with self._lock:
            if is_wanted := _Worker._idle is None:
                _Worker._idle, self._timer = self, threading.Timer(_IDLE_SECONDS, self._give_up)
                self._timer.daemon = True
                self._timer.start()
        if not is_wanted:
            self.end()

    def end(self) -> None:
        self._process.communicate()

    def _give_up(self) -> None:
        with self._lock:
            if _Worker._idle is not self:
                return
            _Worker._idle = None
        self.end()


def _follow(worker: _Worker, audit: AuditFolder, task: str) -> None:
    """Sees a task through, and then to the maps of an audit that had to leave them out."""
    is_done, is_audit = worker.perform(audit, task), task in (AUDIT, RERUN)
    if is_done and not is_audit:
        worker.wait()
        return
    worker.end()
    if is_done and is_automatic():
        with suppress(StarlintError, OSError):
            audit = AuditFolder(audit.path)
            if audit.status().state == "done" and not audit.results.has(MAPS):
                start_maps(audit)


def _work() -> None:
    """A `_Worker`'s own side. An error ends it, with its trace in the audit's log."""
    dashboard, answers = int(sys.argv[1]), os.fdopen(os.dup(1), "w")
    warm.keep_models()
    for line in sys.stdin:
        folder, task = json.loads(line)
        audit, ended = AuditFolder(Path(folder)), threading.Event()
        _write_to(audit.path / LOG_FILE)
        with audit.tasks.claim():
            job = replace(audit.tasks.read(task), state="running")
            audit.tasks.write(job)
            watched = audit, job, dashboard, ended
            threading.Thread(target=_exit_when_unwanted, args=watched, daemon=True).start()
            runner.perform(audit, job)
            ended.set()
        _write_to(Path(os.devnull))  # Windows can't delete a folder with an open file.
        print(file=answers, flush=True)


def _write_to(path: Path) -> None:
    with path.open("wb") as file:
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
            os.dup2(file.fileno(), stream.fileno())


def _exit_when_unwanted(
    audit: AuditFolder, job: Status, dashboard: int, ended: threading.Event
) -> None:
    """MCD, for one, can't be asked to stop. Every file is written whole, so leaving is safe."""
    with suppress(psutil.NoSuchProcess):
        starter = psutil.Process(dashboard)
        while starter.is_running() and starter.status() != psutil.STATUS_ZOMBIE:
            if ended.is_set():
                return
            if audit.tasks.cancel_asked:
                audit.tasks.write(replace(job, state="cancelled"))
                break
            time.sleep(0.2)
    os._exit(0)
