"""Runs a task on an audit, here or in a background process that ends with the dashboard."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from starlint.core.errors import StarlintError, explain
from starlint.core.store.folder import AuditFolder
from starlint.core.store.status import (
    LOG_FILE,
    Status,
    ask_to_cancel,
    cancel_asked,
    claim,
    clear_cancel,
    read_status,
    take_turn,
    write_status,
)
from starlint.core.store.upkeep import trim_cache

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
    with (audit.path / LOG_FILE).open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(audit.path), str(os.getpid())],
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
    def report(message: str, share: float, seconds_left: float | None) -> None:
        if cancel_asked(audit.path):
            raise Cancelled
        status = replace(job, message=message, share=share, seconds_left=seconds_left)
        write_status(audit.path, status)
        if watcher:
            watcher(status)

    write_status(audit.path, replace(job, message="Starting"))
    try:
        # Pages import this module to start jobs, and must not pay for the pipeline's imports.
        from starlint.core.pipeline import perform

        # Other tasks take a few minutes at most, and someone is waiting for each.
        waiting = partial(report, "Waiting for another audit to finish", 0, None)
        with take_turn(waiting) if job.task == "audit" else nullcontext():
            trim_cache()
            perform(audit, job.task, job.options, report)
            trim_cache()
    except (Cancelled, KeyboardInterrupt):
        write_status(audit.path, replace(job, state="cancelled"))
        raise
    except Exception as error:
        own_fault = f"starlint met a fault of its own ({type(error).__name__}); see {LOG_FILE}."
        # On a full disk this may fail too, and must not hide the cause.
        with suppress(OSError):
            write_status(
                audit.path, replace(job, state="failed", message=explain(error) or own_fault)
            )
        raise
    write_status(audit.path, replace(job, state="done", share=1))


def _exit_when_unwanted(audit: AuditFolder, job: Status, dashboard: int) -> None:
    """UMAP and MCD can't be asked to stop. Every file is written whole, so leaving is safe."""
    with suppress(psutil.NoSuchProcess):
        starter = psutil.Process(dashboard)
        while starter.is_running() and starter.status() != psutil.STATUS_ZOMBIE:
            if cancel_asked(audit.path):
                write_status(audit.path, replace(job, state="cancelled"))
                break
            time.sleep(0.2)
    os._exit(0)


def _background(audit: AuditFolder, dashboard: int) -> None:
    with claim(audit.path):
        job = replace(read_status(audit.path), state="running")
        threading.Thread(
            target=_exit_when_unwanted, args=(audit, job, dashboard), daemon=True
        ).start()
        _perform(audit, job)


if __name__ == "__main__":
    _background(AuditFolder(Path(sys.argv[1])), int(sys.argv[2]))
