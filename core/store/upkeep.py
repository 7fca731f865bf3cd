"""Deletes an audit with all that the cache holds of it, and keeps the cache within its limit."""

import math
import os
from contextlib import suppress

from starlint.core.errors import StarlintError

from . import files
from .cache import entries_of, stored_entries, users_of
from .folder import RESULTS, SELECTIONS, AuditFolder
from .home import cache_folder
from .manifest import MANIFEST
from .selections import remove_selections
from .setup import OWN_FILES
from .sources import sources_path
from .status import JOB_FILES

LIMIT_VARIABLE, DEFAULT_GIGABYTES = "STARLINT_CACHE_GB", 10


def delete_audit(audit: AuditFolder) -> None:
    """Entries that another audit uses stay, and so do files that starlint did not write."""
    audit.require_writable()
    cache = cache_folder()
    with audit.tasks.claim():
        others = [user for user in users_of(cache) if user != audit.path]
        for entry in entries_of(audit.path).difference(*map(entries_of, others)):
            (cache / entry).unlink(missing_ok=True)
        for run in filter(None, (audit.manifest.run, audit.manifest.rerun)):
            audit.remove_run(run, tables=True)
        remove_selections(audit)
        sources_path(audit).unlink(missing_ok=True)
        # The manifest goes last, so a deletion that is cut short can be done again.
        for name in (*OWN_FILES, MANIFEST):
            (audit.path / name).unlink(missing_ok=True)
    for name in JOB_FILES:
        (audit.path / name).unlink(missing_ok=True)
    files.remove_drafts(audit.path)
    for folder in (audit.path / RESULTS, audit.path / SELECTIONS, audit.path):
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
