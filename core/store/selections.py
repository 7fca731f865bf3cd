"""Reviews picked on a chart, kept in the audit under a name short enough for a URL."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from starlint.core.home import cache_folder

from . import files
from .folder import SELECTIONS, AuditFolder
from .keys import digest

_NAME_LENGTH = 12


@dataclass(frozen=True)
class Selection:
    label: str
    reviews: list[int]


def save_selection(audit: AuditFolder, reviews: Iterable[int], label: str) -> str:
    document = {"label": label, "reviews": sorted({int(review) for review in reviews})}
    name = digest(document)[:_NAME_LENGTH]
    files.write_json(_path(audit, name), document)
    return name


def find_selection(audit: AuditFolder, name: str) -> Selection | None:
    """The name comes from a URL, so only one of our own making is taken for a file's."""
    if re.fullmatch(f"[0-9a-f]{{{_NAME_LENGTH}}}", name) and _path(audit, name).exists():
        return Selection(**files.read_json(_path(audit, name)))
    return None


def remove_selections(audit: Path) -> None:
    for path in (audit / SELECTIONS).glob(f"{'[0-9a-f]' * _NAME_LENGTH}.json"):
        path.unlink()


def _path(audit: AuditFolder, name: str) -> Path:
    """A read-only audit's selections are kept in the cache."""
    folder = audit.path if audit.writable else cache_folder()
    return folder / SELECTIONS / f"{name}.json"
