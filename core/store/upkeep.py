"""Deletes an audit with all that the cache holds of it, and keeps the cache within its limit."""

import math
import os
import shutil
from contextlib import suppress
from pathlib import Path

from starlint.core.errors import StarlintError

from . import files
from .cache import entries_of, users_of
from .folder import MANIFEST, OWN_NAMES, AuditFolder
from .home import cache_folder
from .status import JOB_NAMES, claim

LIMIT_VARIABLE, DEFAULT_GIGABYTES = "STARLINT_CACHE_GB", 10


def delete_audit(audit: AuditFolder) -> None:
    """Entries that another audit uses stay, and so do files that starlint did not write."""
    cache = cache_folder()
    with claim(audit.path):
        others = [user for user in users_of(cache) if user != audit.path]
        for entry in entries_of(audit.path).difference(*map(entries_of, others)):
            _remove(cache / entry)
        # The manifest goes last, so a deletion that is cut short can be done again.
        for name in (*OWN_NAMES, MANIFEST):
            _remove(audit.path / name)
    for name in JOB_NAMES:
        _remove(audit.path / name)
    with suppress(OSError):
        audit.path.rmdir()


def trim_cache() -> None:
    """Deletes the entries that were used longest ago, until the rest fit the limit."""
    room, found = _limit(), []
    for path in cache_folder().glob("*-[0-9]*/*"):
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


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    for each in (path, *files.drafts_of(path)):
        each.unlink(missing_ok=True)
