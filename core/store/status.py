"""What an audit's job is doing, kept in its folder for any process to read."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from starlint.core.errors import StarlintError

from . import files
from .home import home

State = Literal["starting", "running", "done", "failed", "cancelled", "interrupted"]

JOB_NAMES = _STATUS, _LOCK, _CANCEL, LOG_FILE = "status.json", "job.lock", "job.cancel", "job.log"
# How long a new process may take to claim the audit before it counts as dead.
_START_SECONDS = 60


@dataclass(frozen=True)
class Status:
    state: State
    task: str = "audit"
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
    def time_left(self) -> str:
        if self.seconds_left is None:
            return "working out the time left"
        return f"{duration(self.seconds_left)} left"


def duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes > 100:
        return f"about {minutes / 60:.0f} hours"
    return f"about {minutes} min" if minutes else "under a minute"


def write_status(folder: Path, status: Status) -> None:
    files.write_json(folder / _STATUS, asdict(status))


def read_status(folder: Path) -> Status:
    """The latest status. A job that died without a word is reported as interrupted."""
    if not (folder / _STATUS).exists():
        return Status("interrupted")
    # The lock is looked at on both sides of the read: a job may begin or end in between.
    was_claimed = _is_claimed(folder)
    status = Status(**files.read_json(folder / _STATUS))
    on_its_way = status.state == "starting" and time.time() - status.at < _START_SECONDS
    if status.active and not (on_its_way or was_claimed or _is_claimed(folder)):
        return replace(status, state="interrupted")
    return status


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Holds the audit for one job. The system lets go of it if the process dies."""
    try:
        # Readers hold the lock for an instant to see whether it is free.
        held = FileLock(folder / _LOCK).acquire(timeout=2)
    except Timeout:
        raise StarlintError(
            f"Another job is at work in {folder}. Wait for it, or cancel it in the dashboard."
        ) from None
    with held:
        yield


@contextmanager
def take_turn(waiting: Callable[[], None]) -> Iterator[None]:
    """Lets one audit run at a time. Two at once would starve each other."""
    lock = FileLock(home() / "turn.lock")
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            waiting()
    try:
        yield
    finally:
        lock.release()


def ask_to_cancel(folder: Path) -> None:
    (folder / _CANCEL).touch()


def cancel_asked(folder: Path) -> bool:
    return (folder / _CANCEL).exists()


def clear_cancel(folder: Path) -> None:
    (folder / _CANCEL).unlink(missing_ok=True)


def _is_claimed(folder: Path) -> bool:
    try:
        with FileLock(folder / _LOCK, blocking=False):
            return False
    except Timeout:
        return True
