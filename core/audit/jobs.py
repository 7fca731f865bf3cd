"""The part of `Audit` that starts, watches and cancels background jobs."""

from dataclasses import replace
from typing import Any

from starlint.core.jobs import background
from starlint.core.jobs.preparation import change_settings
from starlint.core.settings import Settings
from starlint.core.store.status import AUDIT, RERUN, Status

from .base import AuditBase

__all__ = ["AUDIT", "RERUN", "JobsPart", "Status"]


class JobsPart(AuditBase):
    @property
    def status(self) -> Status:
        """That of the audit itself, whatever other tasks have done since."""
        return self._store.status()

    @property
    def is_finished(self) -> bool:
        """Whether every stage has run, and no run with other settings is waiting."""
        return self.status.state == "done" and self.is_ranked and not self._store.manifest.rerun

    @property
    def active_task(self) -> Status | None:
        """The status of the job that is at work, if one is."""
        return self._store.tasks.active() if self.writable else None

    @property
    def busy(self) -> bool:
        """Whether no task can be started: a job is at work, or the audit is read-only."""
        return self._store.busy or not self.writable

    @property
    def planned_settings(self) -> Settings:
        """The settings of the next run: those of a planned rerun, or else the audit's own."""
        return (self._store.manifest.rerun or self._store.run).settings

    def unfinished_tasks(self) -> list[Status]:
        """The tasks that are at work, or that stopped before their end."""
        tasks = self._store.tasks.all() if self.writable else []
        return [status for status in tasks if status.state != "done"]

    def server_of(self, status: Status) -> str | None:
        """The address that the task with this `status` would send reviews to, if it went on."""
        if status.task in (AUDIT, RERUN):
            return (self.planned_settings if status.task == RERUN else self.settings).server
        return status.options.get("endpoint")

    def start(self, task: str = AUDIT, **options: Any) -> None:
        """Starts a task in the background.

        Args:
            task: One of `pipeline.TASKS`.
            options: The task's own keywords. They must fit into JSON.
        """
        background.start(self._store, task, **options)

    def start_with(self, **settings: Any) -> None:
        """Runs the audit again in the background, with these fields of `Settings` changed."""
        if not self._store.busy:  # A double click finds the job at work.
            background.start(change_settings(self._store, replace(self.settings, **settings)))

    def cancel(self) -> None:
        """Asks the job that is at work to stop. What it has finished is kept."""
        self._store.tasks.ask_to_cancel()

    def dismiss(self, task: str) -> None:
        """Forgets a `task` that did not finish."""
        if task == RERUN:
            change_settings(self._store, self.settings)
        self._store.tasks.dismiss(task)
