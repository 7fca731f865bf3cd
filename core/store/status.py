"""The status of an audit's tasks, kept in its folder for any process to read."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from starlint.core.errors import StarlintError
from starlint.core.home import home

from . import files

State = Literal["starting", "running", "done", "failed", "cancelled", "interrupted"]

AUDIT, RERUN = "audit", "rerun"
"""The tasks that run the whole pipeline: for the audit's own run, and for its successor."""
JOB_FILES = _STATUS, _LOCK, _CANCEL, LOG_FILE = "status.json", "job.lock", "job.cancel", "job.log"
# How long a new process may take to claim the audit before it counts as dead.
_START_SECONDS = 60


@dataclass(frozen=True)
class Status:
    """How far a task has come, or how it ended."""

    state: State
    task: str = AUDIT
    options: dict[str, Any] = field(default_factory=dict)
    message: str = ""
    """The stage in plain words or, after a failure, its cause and the way out."""
    share: float = 0
    seconds_left: float | None = None
    at: float = field(default_factory=time.time)

    @property
    def active(self) -> bool:
        return self.state in ("starting", "running")

    @property
    def is_starting(self) -> bool:
        return self.state == "starting" and time.time() - self.at < _START_SECONDS

    @property
    def time_left(self) -> str:
        if self.seconds_left is None:
            return "working out the time left"
        return f"{duration(self.seconds_left)} left"


_STATUS_FILE = TypeAdapter(Status)


def duration(seconds: float) -> str:
    """These `seconds` in round words, such as "about 3 min"."""
    minutes = round(seconds / 60)
    if minutes > 100:
        return f"about {minutes / 60:.0f} hours"
    return f"about {minutes} min" if minutes else "under a minute"


class Tasks:
    """Each task has a status of its own. One job at a time holds the audit, and runs one task."""

    def __init__(self, audit: Path, results: Path) -> None:
        self._audit, self._others = audit, results / "tasks"

    def read(self, task: str) -> Status:
        """The latest status. A job that died without a word is reported as interrupted."""
        status = self._stored(task)
        if not status.active or status.is_starting or self._is_claimed():
            return status
        # The job may have ended between the read and the look at its lock.
        latest = self._stored(task)
        return replace(status, state="interrupted") if latest == status else latest

    def all(self) -> list[Status]:
        return [self.read(task) for task in self._names()]

    def active(self) -> Status | None:
        return next((status for status in self.all() if status.active), None)

    def just_started(self) -> Status | None:
        """The task whose process is on its way, and has not yet claimed the audit."""
        return next((s for s in map(self._stored, self._names()) if s.is_starting), None)

    def write(self, status: Status) -> None:
        files.write_json(self._path(status.task), asdict(status))

    def begin(self, status: Status) -> None:
        """Writes the status of the job that holds the claim. Any other that seems active died."""
        for other in map(self._stored, self._names()):
            if other.active and other.task != status.task:
                self.write(replace(other, state="interrupted"))
        (self._audit / _CANCEL).unlink(missing_ok=True)
        self.write(status)

    def dismiss(self, task: str) -> None:
        self._path(task).unlink(missing_ok=True)

    def remove_others(self) -> None:
        """Removes the status of every task but the audit itself."""
        for task in self._names()[1:]:
            self.dismiss(task)
        files.remove_drafts(self._others)
        with suppress(OSError):
            self._others.rmdir()

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Holds the audit for one job. The system lets go of it if the process dies."""
        try:
            # Readers hold the lock for an instant to see whether it is free.
            held = FileLock(self._audit / _LOCK).acquire(timeout=2)
        except Timeout:
            raise StarlintError(
                f"Another job is at work in {self._audit}. Wait for it, or cancel it in the "
                "dashboard."
            ) from None
        with held:
            yield

    def ask_to_cancel(self) -> None:
        (self._audit / _CANCEL).touch()

    @property
    def cancel_asked(self) -> bool:
        return (self._audit / _CANCEL).exists()

    def _names(self) -> list[str]:
        paths = sorted(self._others.glob("[a-z]*.status.json"))
        return [AUDIT, *(path.name.removesuffix(".status.json") for path in paths)]

    def _path(self, task: str) -> Path:
        return self._audit / _STATUS if task == AUDIT else self._others / f"{task}.status.json"

    def _stored(self, task: str) -> Status:
        try:
            return _STATUS_FILE.validate_python(files.read_json(self._path(task)))
        except FileNotFoundError:
            return Status("interrupted", task, at=0)
        except ValueError:
            message = f"{self._path(task)} is damaged. Resume writes it again; nothing is lost."
            return Status("failed", task, message=message, at=0)

    def _is_claimed(self) -> bool:
        try:
            with FileLock(self._audit / _LOCK, blocking=False):
                return False
        except Timeout:
            return True


@contextmanager
def take_turn(waiting: Callable[[], None], quick: bool = False) -> Iterator[None]:
    """Lets one audit run at a time, as more would starve each other, and a quick one beside it."""
    lock = FileLock(home() / ("quick-turn.lock" if quick else "turn.lock"))
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            waiting()
    try:
        yield
    finally:
        lock.release()
