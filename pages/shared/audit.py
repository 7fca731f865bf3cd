"""The `Audit` as pages use it: its tasks run in the background, and its results stay in memory."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import streamlit as st

from starlint.core import jobs
from starlint.core.audit import Audit
from starlint.core.preparation import change_settings
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import Result
from starlint.core.store.status import AUDIT, RERUN, Status

Value = TypeVar("Value")


class DashboardAudit(Audit):
    def __init__(self, store: AuditFolder) -> None:
        self._path, self.store = store.path, store
        self.reading, self.settings = store.reading, store.settings

    def load(self, read: Callable[..., Value], *arguments: Any) -> Value:
        return loaded(self.store, read, *arguments)

    def result(self, result: Result[Value]) -> Value | None:
        return _load(
            self.store.path,
            self.store.stamp(),
            result.name,
            (),
            lambda: self.store.results.find(result),
        )

    @property
    def busy(self) -> bool:
        """Whether no task can be started: a job is at work, or the audit is read-only."""
        return self.store.busy or not self.store.writable

    def unfinished_tasks(self) -> list[Status]:
        tasks = self.store.tasks.all() if self.store.writable else []
        return [status for status in tasks if status.state != "done"]

    def start(self, task: str = AUDIT, **options: Any) -> None:
        jobs.start(self.store, task, **options)

    def start_with(self, **settings: Any) -> None:
        """Runs the audit again with these settings changed."""
        if not self.store.busy:  # A double click finds the job at work.
            jobs.start(change_settings(self.store, replace(self.settings, **settings)))

    def cancel(self) -> None:
        self.store.tasks.ask_to_cancel()

    def dismiss(self, task: str) -> None:
        """Forgets a task that did not finish."""
        if task == RERUN:
            change_settings(self.store, self.settings)
        self.store.tasks.dismiss(task)


def loaded(store: AuditFolder, read: Callable[..., Value], *arguments: Any) -> Value:
    """`read(store, *arguments)`, kept until the audit's results change.

    All browsers share the one object, so never change it in place.
    """
    name = f"{read.__module__}.{read.__qualname__}"
    return _load(store.path, store.stamp(), name, arguments, lambda: read(store, *arguments))


@st.cache_resource(max_entries=24, show_spinner=False)
def _load(path: object, stamp: object, name: str, arguments: Any, _read: Callable[[], Any]) -> Any:
    return _read()
