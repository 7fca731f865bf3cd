"""The audits that the dashboard lists, each as one drawing of a page sees it."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from starlint.core.home import SERVED_AUDIT_VARIABLE, audits_folder
from starlint.core.store import upkeep
from starlint.core.store.folder import AuditFolder, list_audits, unreadable_audits
from starlint.core.store.manifest import MANIFEST
from starlint.core.store.results import Result

from . import Audit
from .base import AnyPath, Value

_SERVED = "served"


class AuditSnapshot(Audit):
    """An audit whose manifest is read once, and whose results pass through `_keep`."""

    def __init__(self, store: AuditFolder) -> None:
        self._path, self._opened = store.path, store

    @classmethod
    def listed(cls) -> dict[str, Self]:
        """The dashboard's audits by their ids: the served one, then the newest first."""
        served = served_audit()
        stores = {store.path.name: store for store in list_audits(audits_folder())}
        stores = ({_SERVED: AuditFolder(served)} if served else {}) | stores
        return {audit_id: cls(store) for audit_id, store in stores.items()}

    @property
    def _store(self) -> AuditFolder:
        return self._opened

    def _keep(self, key: tuple[Any, ...], read: Callable[[], Value]) -> Value:
        """`read()`, which gives the same for as long as `key` is the same."""
        return read()

    def _load(self, read: Callable[..., Value], *arguments: Any, **loaded: Any) -> Value:
        key = self.folder, self.stamp, f"{read.__module__}.{read.__qualname__}", arguments
        return self._keep(key, lambda: read(self._store, *arguments, **loaded))

    def _result(self, result: Result[Value]) -> Value | None:
        key = self.folder, self.stamp, result.name
        return self._keep(key, lambda: self._store.results.find(result))


def is_audit(folder: AnyPath) -> bool:
    """Whether `folder` holds an audit, be it a damaged one."""
    return Path(folder, MANIFEST).exists()


def serve_audit(folder: AnyPath) -> None:
    """Has the dashboards that this process starts list the audit in `folder` too."""
    os.environ[SERVED_AUDIT_VARIABLE] = str(AuditFolder(Path(folder)).path)


def served_audit() -> Path | None:
    """The folder that `starlint serve DIR` was given, unless its audit has been deleted since."""
    folder = os.environ.get(SERVED_AUDIT_VARIABLE)
    return Path(folder) if folder and is_audit(folder) else None


def damaged_audits() -> dict[str, str]:
    """The ids of the audits that don't open, each with the cause and the way out."""
    return {path.name: why for path, why in unreadable_audits(audits_folder()).items()}


def delete_damaged(audit_id: str) -> None:
    """Deletes one of the `damaged_audits`, if it is still there."""
    if audit_id in damaged_audits():
        upkeep.delete_damaged(audit_id)
