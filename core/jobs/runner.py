"""Runs a task on an audit, in this process."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from starlint.core.errors import StarlintError, explain
from starlint.core.home import cache_folder
from starlint.core.models.devices import DeviceChoice, device_name, using_device
from starlint.core.models.runtime import Runtime
from starlint.core.progress import Report, Tracker, machine_pace
from starlint.core.store.cache import Cache
from starlint.core.store.folder import AuditFolder
from starlint.core.store.status import AUDIT, LOG_FILE, RERUN, Status, take_turn
from starlint.core.store.upkeep import trim_cache

from .cluster import Cluster

Watcher = Callable[[Status], None]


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
        job = Status("running", planned(audit, task), options, "Starting")
        audit.tasks.begin(job)
        perform(audit, job, watcher, own_reader, takes_turn)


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


def planned(audit: AuditFolder, task: str) -> str:
    """The `task` as it is stored: an `audit` with a rerun planned runs that."""
    return RERUN if task == AUDIT and audit.manifest.rerun else task


def perform(
    audit: AuditFolder,
    job: Status,
    watcher: Watcher | None = None,
    own_reader: object = None,
    takes_turn: bool = True,
) -> None:
    """Runs the `job` on an `audit` that is claimed for it. The rest is as for `run`."""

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
