"""What an audit keeps of its input to hand it back: the files' own bytes, or a frame's index."""

import hashlib
import zipfile
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from starlint.core.reviews import Source

from . import files
from .folder import INDEX_FILE, AuditFolder


def sources_path(audit: AuditFolder) -> Path:
    """Named after the export, so that it is no file of the user's."""
    return (
        audit.path / f"export-{hashlib.sha256(audit.reading.digest.encode()).hexdigest()[:12]}.zip"
    )


def write_sources(audit: AuditFolder, sources: Sequence[Source]) -> None:
    """Keeps an `Export`'s sources, whose names already say what format each is in."""
    with (
        files.replacing(sources_path(audit)) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for number, source in enumerate(sources):
            archive.writestr(f"{number}/{source.name}", source.content)


def source_names(audit: AuditFolder) -> list[str]:
    """Empty for an audit of a DataFrame, or one from before the bytes were kept."""
    path = sources_path(audit)
    members = files.checked(_members, path) if path.exists() else []
    return [Path(member).name for member in members]


def read_sources(audit: AuditFolder) -> list[Source]:
    """The files that have the `source_names`."""
    path = sources_path(audit)
    return files.checked(_read, path) if path.exists() else []


def write_index(audit: AuditFolder, index: pd.Index) -> None:
    """Keeps a frame's `index`, so that the audit still lines up with it when opened again."""
    try:
        files.write_table(audit.path / INDEX_FILE, pd.DataFrame({"": 0}, index))
    except pa.ArrowException:  # labels of mixed types
        write_index(audit, index.map(str))


def read_index(audit: AuditFolder) -> pd.Index | None:
    """The index of the frame that was audited, or None if files were."""
    path = audit.path / INDEX_FILE
    return files.checked(files.read_table, path).index if path.exists() else None


def _members(path: Path) -> list[str]:
    with zipfile.ZipFile(path) as archive:
        return archive.namelist()


def _read(path: Path) -> list[Source]:
    with zipfile.ZipFile(path) as archive:
        return [Source(Path(name).name, archive.read(name)) for name in archive.namelist()]
