"""Deletes an audit with all that the cache holds of it, and keeps the cache within its limit."""

import math
import os
from contextlib import suppress
from pathlib import Path

from starlint.core.errors import StarlintError
from starlint.core.home import audits_folder, cache_folder

from . import files
from .cache import entries_of, stored_entries, users_of
from .folder import SELECTIONS, AuditFolder, remove_results
from .manifest import MANIFEST, DamagedAudit
from .results import RESULTS
from .selections import remove_selections
from .setup import OWN_FILES
from .sources import sources_path
from .status import JOB_FILES, Tasks

LIMIT_VARIABLE, DEFAULT_GIGABYTES = "STARLINT_CACHE_GB", 10
_RUN = "[0-9a-f]" * 8
_EXPORT_FILES = (
    *(f"{table}{run}.parquet" for table in ("original", "reviews") for run in ("", f"-{_RUN}")),
    f"export-{'[0-9a-f]' * 12}.zip",
)


def delete_audit(audit: AuditFolder) -> None:
    """Entries that another audit uses stay, and so do files that starlint did not write."""
    audit.require_writable()
    runs = list(filter(None, (audit.manifest.run, audit.manifest.rerun)))
    tables = [path for run in runs for path in audit.table_paths(run)]
    results = [audit.path / RESULTS / run.results for run in runs]
    _delete(audit.path, results, [*tables, sources_path(audit)])


def delete_damaged(name: str) -> None:
    """Deletes one of the dashboard's audits, though it does not open.

    Without a manifest its files are known only by the form of their names. That is safe in a
    folder that starlint made, and nowhere else: any program may write an `audit.json`.
    """
    path = audits_folder() / name
    try:
        delete_audit(AuditFolder(path))
    except DamagedAudit:
        results = [path / RESULTS, *(path / RESULTS).glob(_RUN)]
        _delete(path, results, [file for form in _EXPORT_FILES for file in path.glob(form)])


def _delete(audit: Path, results: list[Path], export_files: list[Path]) -> None:
    cache = cache_folder()
    with Tasks(audit, audit / RESULTS).claim():
        others = [user for user in users_of(cache) if user != audit.resolve()]
        for entry in entries_of(audit).difference(*map(entries_of, others)):
            (cache / entry).unlink(missing_ok=True)
        for folder in results:
            remove_results(audit, folder)
        remove_selections(audit)
        # The manifest goes last, so a deletion that is cut short can be done again.
        for path in (*export_files, *(audit / name for name in (*OWN_FILES, MANIFEST))):
            path.unlink(missing_ok=True)
    for name in JOB_FILES:
        (audit / name).unlink(missing_ok=True)
    files.remove_drafts(audit)
    for folder in (audit / RESULTS, audit / SELECTIONS, audit):
        with suppress(OSError):
            folder.rmdir()


def trim_cache() -> None:
    """Deletes the entries that were used longest ago, until the rest fit the limit."""
    room, found = _limit(), []
    for path in stored_entries(cache_folder()):
        with suppress(FileNotFoundError):  # Another job may be trimming too.
            found.append((path.stat(), path))
    for facts, path in sorted(found, key=lambda pair: -pair[0].st_mtime):
        room -= facts.st_size
        if room < 0:
            with suppress(OSError):
                path.unlink()


def _limit() -> float:
    typed = os.environ.get(LIMIT_VARIABLE) or str(DEFAULT_GIGABYTES)
    with suppress(ValueError):
        if 0 <= (gigabytes := float(typed.replace(",", "."))) < math.inf:
            return gigabytes * 1e9
    raise StarlintError(f"{LIMIT_VARIABLE} must be a number of gigabytes, not {typed!r}.")
