"""Runs a task on an audit, here or in a background process that outlives the browser tab."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from .errors import StarlintError
from .workspace.folder import AuditFolder
from .workspace.status import (
    Status,
    ask_to_cancel,
    cancel_asked,
    claim,
    clear_cancel,
    read_status,
    write_status,
)

LOG_FILE = "job.log"
Watcher = Callable[[Status], None]


class Cancelled(StarlintError):
    def __init__(self) -> None:
        super().__init__("The job was cancelled. Start it again to go on from where it stopped.")


def run(
    audit: AuditFolder, task: str = "audit", watcher: Watcher | None = None, **options: Any
) -> None:
    """Runs one of `pipeline.TASKS` in this process."""
    with claim(audit.path):
        clear_cancel(audit.path)
        _perform(audit, Status("running", task, options), watcher)


def start(audit: AuditFolder, task: str = "audit", **options: Any) -> None:
    """Starts one of `pipeline.TASKS` in the background. Its options must fit into JSON."""
    if read_status(audit.path).active:
        raise StarlintError("This audit is busy. Wait for its job, or cancel it.")
    clear_cancel(audit.path)
    write_status(audit.path, Status("starting", task, options, "Starting"))
    # This package is `core` in the dashboard and `starlint.core` elsewhere; either way its
    # parent folder makes it importable as `core`.
    search_path = [str(Path(__file__).parent.parent), os.environ.get("PYTHONPATH", "")]
    with (audit.path / LOG_FILE).open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "core.jobs", str(audit.path)],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, search_path))},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    # Collects the process when it ends, so that none lingers as a zombie.
    threading.Thread(target=process.wait, daemon=True).start()


def resume(audit: AuditFolder) -> None:
    """Starts the last task again. What it had finished comes from the cache."""
    last = read_status(audit.path)
    start(audit, last.task, **last.options)


def cancel(audit: AuditFolder) -> None:
    ask_to_cancel(audit.path)


def _perform(audit: AuditFolder, job: Status, watcher: Watcher | None = None) -> None:
    def report(message: str, share: float, seconds_left: float) -> None:
        if cancel_asked(audit.path):
            raise Cancelled
        status = replace(job, message=message, share=share, seconds_left=seconds_left)
        write_status(audit.path, status)
        if watcher:
            watcher(status)

    write_status(audit.path, replace(job, message="Starting"))
    try:
        # Pages import this module to start jobs, and must not pay for the pipeline's imports.
        from .pipeline import perform

        perform(audit, job.task, job.options, report)
    except (Cancelled, KeyboardInterrupt):
        write_status(audit.path, replace(job, state="cancelled"))
        raise
    except Exception as error:
        write_status(audit.path, replace(job, state="failed", message=_explain(error)))
        raise
    write_status(audit.path, replace(job, state="done", share=1))


def _explain(error: Exception) -> str:
    if isinstance(error, StarlintError | OSError):
        return str(error)
    return f"starlint met a fault of its own ({type(error).__name__}); see {LOG_FILE} in the audit."


def _exit_when_cancelled(audit: AuditFolder, job: Status) -> None:
    """UMAP and MCD can't be asked to stop. Every file is written whole, so leaving is safe."""
    while not cancel_asked(audit.path):
        time.sleep(0.2)
    write_status(audit.path, replace(job, state="cancelled"))
    os._exit(0)


def _background(audit: AuditFolder) -> None:
    with claim(audit.path):
        job = replace(read_status(audit.path), state="running")
        threading.Thread(target=_exit_when_cancelled, args=(audit, job), daemon=True).start()
        _perform(audit, job)


if __name__ == "__main__":
    _background(AuditFolder(Path(sys.argv[1])))
