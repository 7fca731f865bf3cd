"""Runs a task on an audit, here or in a background process that ends with the dashboard."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from starlint.core.errors import StarlintError, explain
from starlint.core.home import cache_folder
from starlint.core.models.devices import DeviceChoice, device_name, using_device
from starlint.core.models.runtime import Runtime
from starlint.core.progress import Report, Tracker, machine_pace
from starlint.core.store.cache import Cache
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import MAPS
from starlint.core.store.status import AUDIT, LOG_FILE, RERUN, Status, take_turn
from starlint.core.store.upkeep import trim_cache

from .cluster import Cluster
from .map import compile_apart, is_automatic

Watcher = Callable[[Status], None]
_BACKGROUND = f"import sys; from {__name__} import _background; _background(*sys.argv[1:])"
_awaiting_maps: set[Path] = set()


class Cancelled(StarlintError):
    """Somebody asked the job to stop."""

    def __init__(self) -> None:
        super().__init__("The job was cancelled. Start it again to go on from where it stopped.")


def run(
    audit: AuditFolder,
    task: str = AUDIT,
    watcher: Watcher | None = None,
    own_reader: object = None,
    takes_turn: bool = True,
    **options: Any,
) -> None:
    """Runs one of `pipeline.TASKS` in this process.

    Args:
        audit: The audit to work on.
        task: The task's name.
        watcher: Is told each new status.
        own_reader: The judge, if it is an object in the caller's program.
        takes_turn: Whether an audit waits for the others in its home. A cluster schedules its own.
        options: The task's own keywords, and `ray` and `device` as `runtime_for` takes them.
    """
    audit.require_writable()
    with audit.tasks.claim():
        audit = AuditFolder(audit.path)
        job = Status("running", _planned(audit, task), options, "Starting")
        audit.tasks.begin(job)
        _perform(audit, job, watcher, own_reader, takes_turn)


def start(audit: AuditFolder, task: str = AUDIT, **options: Any) -> None:
    """Starts one of `pipeline.TASKS` in the background. Its options must fit into JSON.

    Asking again for the task that is running, as a double click does, changes nothing.
    """
    audit.require_writable()
    audit = AuditFolder(audit.path)
    job = Status("starting", _planned(audit, task), options, "Starting")
    if not (active := audit.tasks.active()):
        with audit.tasks.claim():
            if not (active := audit.tasks.just_started()):
                audit.tasks.begin(job)
    if active and (active.task, active.options) != (job.task, job.options):
        raise StarlintError("This audit is busy. Wait for its job, or cancel it.")
    if active:
        return
    with (audit.path / LOG_FILE).open("wb") as log:
        arguments = [str(audit.path), job.task, str(os.getpid())]
        command = [sys.executable, "-P", "-c", _BACKGROUND, *arguments]
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    threading.Thread(target=_follow, args=(process, audit, job.task), daemon=True).start()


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


def _follow(process: subprocess.Popen, audit: AuditFolder, task: str) -> None:
    """Collects a job's process, and sees to the maps of an audit that had to leave them out."""
    if process.wait() == 0 and task in (AUDIT, RERUN) and is_automatic():
        with suppress(StarlintError, OSError):
            audit = AuditFolder(audit.path)
            if audit.status().state == "done" and not audit.results.has(MAPS):
                start_maps(audit)


@contextmanager
def runtime_for(
    audit: AuditFolder,
    report: Report = lambda *progress: None,
    ray: str | None = None,
    device: str | None = None,
) -> Iterator[Runtime]:
    """The runtime for a job on an audit.

    Args:
        audit: The audit, which lists the cache's entries that it uses.
        report: Is told the job's progress.
        ray: The address of a cluster to read on.
        device: The device for the models, or None to choose one.
    """
    choice = DeviceChoice(device_name(device))
    with using_device(choice), closing(Cluster(ray)) if ray else nullcontext() as cluster:
        cache = Cache(cache_folder(), audit.path, audit.after)
        yield Runtime(cache, Tracker(report, machine_pace()), cluster, choice.notes)


def _planned(audit: AuditFolder, task: str) -> str:
    return RERUN if task == AUDIT and audit.manifest.rerun else task


def _perform(
    audit: AuditFolder,
    job: Status,
    watcher: Watcher | None = None,
    own_reader: object = None,
    takes_turn: bool = True,
) -> None:
    def report(message: str, share: float, seconds_left: float | None) -> None:
        if audit.tasks.cancel_asked:
            raise Cancelled
        status = replace(job, message=message, share=share, seconds_left=seconds_left)
        audit.tasks.write(status)
        if watcher:
            watcher(status)

    try:
        # Pages import this module to start jobs, and must not pay for the pipeline's imports.
        from .pipeline import TASKS

        options = dict(job.options)
        # Other tasks take a few minutes at most, and someone is waiting for each.
        waiting = partial(report, "Waiting for another audit to finish", 0, None)
        is_quick = not AuditFolder(audit.path, rerun=True).settings.budget.training_tokens
        waits = takes_turn and job.task in (AUDIT, RERUN)
        turn = take_turn(waiting, is_quick) if waits else nullcontext()
        ray, device = options.pop("ray", None), options.pop("device", None)
        with turn, runtime_for(audit, report, ray, device) as runtime:
            trim_cache()
            runtime = replace(runtime, own_reader=own_reader)
            runtime.run(lambda own: TASKS[job.task](own, audit, **options))
            trim_cache()
    except (Cancelled, KeyboardInterrupt):
        audit.tasks.write(replace(job, state="cancelled"))
        raise
    except Exception as error:
        own_fault = f"starlint met a fault of its own ({type(error).__name__}); see {LOG_FILE}."
        # On a full disk this may fail too, and must not hide the cause.
        with suppress(OSError, StarlintError):
            failed = replace(job, state="failed", message=explain(error) or own_fault)
            AuditFolder(audit.path).tasks.write(failed)  # A rerun may have taken the audit's place.
        raise
    if job.task == RERUN:  # Its run is now the audit's own, with the audit's status.
        AuditFolder(audit.path).tasks.dismiss(RERUN)
    else:
        audit.tasks.write(replace(job, state="done", share=1))


def _exit_when_unwanted(audit: AuditFolder, job: Status, dashboard: int) -> None:
    """MCD, for one, can't be asked to stop. Every file is written whole, so leaving is safe."""
    with suppress(psutil.NoSuchProcess):
        starter = psutil.Process(dashboard)
        while starter.is_running() and starter.status() != psutil.STATUS_ZOMBIE:
            if audit.tasks.cancel_asked:
                audit.tasks.write(replace(job, state="cancelled"))
                break
            time.sleep(0.2)
    os._exit(0)


def _background(folder: str, task: str, dashboard: str) -> None:
    audit = AuditFolder(Path(folder))
    with audit.tasks.claim():
        job = replace(audit.tasks.read(task), state="running")
        audit.tasks.write(job)
        watch = threading.Thread(
            target=_exit_when_unwanted, args=(audit, job, int(dashboard)), daemon=True
        )
        watch.start()
        _perform(audit, job)
