"""The audited files' own bytes, kept in the audit so that they can be handed back."""

import hashlib
import zipfile
from collections.abc import Sequence
from pathlib import Path

from starlint.core.reviews import Source
from starlint.core.reviews.unpacking import GZIP, is_archive

from . import files
from .folder import AuditFolder

_TEXT = (".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".ndjson")


def sources_path(audit: AuditFolder) -> Path:
    """Named after the export, so that it is no file of the user's."""
    return (
        audit.path / f"export-{hashlib.sha256(audit.reading.digest.encode()).hexdigest()[:12]}.zip"
    )


def write_sources(audit: AuditFolder, sources: Sequence[Source]) -> None:
    with (
        files.replacing(sources_path(audit)) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for number, source in enumerate(sources):
            archive.writestr(f"{number}/{_file_name(source)}", source.content)


def source_names(audit: AuditFolder) -> list[str]:
    """Empty for an audit of a DataFrame, or one from before the bytes were kept."""
    path = sources_path(audit)
    members = files.checked(_members, path) if path.exists() else []
    return [Path(member).name for member in members]


def read_sources(audit: AuditFolder) -> list[Source]:
    path = sources_path(audit)
    return files.checked(_read, path) if path.exists() else []


def _members(path: Path) -> list[str]:
    with zipfile.ZipFile(path) as archive:
        return archive.namelist()


def _read(path: Path) -> list[Source]:
    with zipfile.ZipFile(path) as archive:
        return [Source(Path(name).name, archive.read(name)) for name in archive.namelist()]


def _file_name(source: Source) -> str:
    """Its name, with a suffix that says what it holds."""
    name, start = Path(source.name).name, source.content[:200]
    fitting: Sequence[str] = _TEXT if start.lstrip()[:1] not in b"[{" else (".json", *_TEXT)
    if start.startswith(GZIP):
        fitting = [".gz"]
    elif start.startswith(b"PAR1"):
        fitting = [".parquet"]
    elif start.startswith(b"\xd0\xcf\x11\xe0"):
        fitting = [".xls"]
    elif start.startswith(b"PK"):
        fitting = [".ods"] if b"opendocument" in start else [".xlsx", ".xlsm", ".xlsb", ".ods"]
        fitting = [".zip"] if is_archive(source.content) else fitting
    return name if name.lower().endswith(tuple(fitting)) else name + fitting[0]
