"""What every part of `Audit` rests on: its folder, its stored results and its jobs."""

import os
import warnings
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.jobs import runner
from starlint.core.jobs.preparation import change_settings
from starlint.core.reviews import ParseReport, Scale
from starlint.core.settings import Settings
from starlint.core.store import results
from starlint.core.store.database import holds_verdicts
from starlint.core.store.folder import AuditFolder
from starlint.core.store.status import AUDIT, Status
from starlint.core.store.upkeep import delete_audit

AnyPath = str | os.PathLike[str]
Value = TypeVar("Value")
_LONGEST_NAME = 120


class AuditBase:
    _frame: pd.DataFrame | None = None
    """The frame that `audit` was given. Results on it keep its types."""

    def __init__(self, folder: AnyPath) -> None:
        self._path = AuditFolder(Path(folder)).path

    def __repr__(self) -> str:
        return f"Audit({str(self.folder)!r})"

    @property
    def folder(self) -> Path:
        return self._path

    @property
    def name(self) -> str:
        """What the dashboard and the report call it: the export's name, unless you set another."""
        return self._store.name

    @name.setter
    def name(self, name: str) -> None:
        self._store.update(name=" ".join(name.split())[:_LONGEST_NAME])

    @property
    def reading(self) -> ParseReport:
        """How the export was read: its files, columns and counts."""
        return self._store.reading

    @property
    def settings(self) -> Settings:
        """The effort and the models that gave today's results."""
        return self._store.settings

    @property
    def scale(self) -> Scale:
        """The file's scale, with the direction that the ranking found."""
        return self._store.scale

    @property
    def created(self) -> datetime:
        return self._store.created

    @property
    def owner(self) -> str | None:
        """The address of whoever started the audit on a shared dashboard."""
        return self._store.manifest.owner

    @property
    def writable(self) -> bool:
        return self._store.writable

    @property
    def stamp(self) -> tuple[str, int]:
        """A value that changes whenever a result does."""
        return self._store.stamp()

    @property
    def is_ranked(self) -> bool:
        """Whether the queue's order is final."""
        return self._store.results.has(results.SUMMARY)

    @property
    def left_out(self) -> str | None:
        """Why no model could be trained on these reviews, if none could."""
        return (self._store.summary() or {}).get("left_out")

    def delete(self, *, verdicts: bool = False) -> None:
        """Deletes the audit. One that holds verdicts or a drawn sample needs `verdicts`."""
        if not verdicts and holds_verdicts(self._store):
            raise StarlintError(
                f"{self.folder} holds verdicts or a drawn sample, which nothing can compute "
                "again. To delete them too, add --verdicts, or verdicts=True in Python."
            )
        delete_audit(self._store)

    @property
    def _store(self) -> AuditFolder:
        """Opened anew each time, as a rerun in another process may have replaced the results."""
        return AuditFolder(self._path)

    @property
    def _ranked(self) -> AuditFolder:
        if (store := self._store).summary() is None:
            raise StarlintError(
                f"The audit in {self.folder} has not finished its queue. Run it again to resume."
            )
        return store

    def _watch(self, status: Status) -> None:
        """Is told how far a job has come."""

    def _tell(self, note: str) -> None:
        warnings.warn(note, stacklevel=3)

    def _run(self, task: str = AUDIT, **options: Any) -> None:
        runner.run(self._store, task, self._watch, **options)

    def _require_model(self) -> None:
        """A quick audit tunes nothing until it is asked for; it then becomes a standard one."""
        store = self._store
        if not (self.left_out or store.settings.budget.training_tokens):
            change_settings(store, replace(store.settings, effort="standard"))
            self._run()

    def _load(self, read: Callable[..., Value], *arguments: Any, **loaded: Any) -> Value:
        """`read(store, *arguments)`. The dashboard keeps it until the audit's results change.

        Keywords are passed on too. They are for tables that follow from those results.
        """
        return read(self._store, *arguments, **loaded)

    def _result(self, result: results.Result[Value]) -> Value | None:
        """A stored result, or None if it is not there. The dashboard keeps it as `_load` does."""
        return self._store.results.find(result)
