"""Sets up an audit's folder: a new audit, or another run of the one that is there."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.reviews import Column, Export
from starlint.core.reviews.names import name_key
from starlint.core.settings import Settings

from . import files
from .cache import ENTRIES_FILE
from .database import holds_verdicts
from .folder import (
    INDEX_FILE,
    OUTPUT_FILES,
    SELECTIONS,
    VERDICTS_FILE,
    AuditFolder,
)
from .manifest import MANIFEST, DamagedAudit, Manifest, Run, write_manifest
from .migrations.themes import KEPT_THEMES_FILE, THEME_EDITS_FILE
from .results import RESULTS, SUMMARY
from .sources import write_sources
from .status import JOB_FILES, RERUN

OWN_FILES = (
    *OUTPUT_FILES,
    KEPT_THEMES_FILE,
    THEME_EDITS_FILE,
    VERDICTS_FILE,
    f"{VERDICTS_FILE}-journal",
    ENTRIES_FILE,
    INDEX_FILE,
)
_TAKEN = (*OWN_FILES, *JOB_FILES, RESULTS, SELECTIONS, "reviews.parquet", "original.parquet")


def prepare(
    path: Path,
    export: Export,
    settings: Settings,
    after: Path | None = None,
    id_column: Column | None = None,
    owner: str | None = None,
) -> AuditFolder:
    """A new audit at `path`, or the one already there if it is of the same export.

    Args:
        path: The audit's folder.
        export: The reviews, as they were read.
        settings: The effort and the models.
        after: The folder of an audit to follow.
        id_column: The column of the reviews' ids, if the user named one.
        owner: The address of whoever starts it. Only a new audit gets one.
    """
    path = path.expanduser().resolve()
    followed = str(_followed(after, path)) if after else None
    if not (path / MANIFEST).exists():
        if path.is_file() or any((path / name).exists() for name in _TAKEN):
            raise StarlintError(
                f"{path} holds files that an audit would replace. Choose an empty or new folder."
            )
        # The manifest claims the folder, and the tables complete it: a stop between is resumed.
        run = Run.new(export.reading, settings)
        new = Manifest(datetime.now(UTC), run, after=followed, id_column=id_column, owner=owner)
        write_manifest(path, new)
    audit = _open_or_mend(path, export, settings)
    audit.require_writable()
    if audit.reading.digest != export.reading.digest:
        raise StarlintError(
            f"{path} already holds an audit of other reviews ({audit.name}). Choose another "
            "folder, or delete that one."
        )
    with audit.tasks.claim():
        if export.sources:
            write_sources(audit, export.sources)
        given = {"after": followed, "id_column": id_column}
        audit = audit.update(**{name: value for name, value in given.items() if value is not None})
        if _is_read_alike(audit, export):
            return _plan_run(audit, Run.new(audit.reading, settings, audit.run.tables))
        if holds_verdicts(audit):
            raise StarlintError(
                f"{path} holds verdicts on this file as it was read before, with other columns "
                "or another scale. Choose another folder for the new reading."
            )
        run = Run.new(export.reading, settings, tables=None)
        audit.write_tables(export, run)
        return _plan_run(audit, run)


def with_settings(audit: AuditFolder, settings: Settings) -> AuditFolder:
    """The same audit, verdicts included, to be run with other settings."""
    audit.require_writable()
    with audit.tasks.claim():
        return _plan_run(
            AuditFolder(audit.path), Run.new(audit.reading, settings, audit.run.tables)
        )


def _plan_run(audit: AuditFolder, run: Run) -> AuditFolder:
    """Makes `run` the next to be done. A finished queue stays until its successor is whole."""

    def is_same(other: Run | None) -> bool:
        return other is not None and (other.settings, other.tables) == (run.settings, run.tables)

    if is_same(audit.manifest.rerun):
        return audit
    audit.tasks.dismiss(RERUN)
    if is_same(audit.run):
        return audit.update(rerun=None)
    return audit.update(rerun=run) if audit.results.has(SUMMARY) else audit.update(run=run)


def _followed(after: Path, path: Path) -> Path:
    earlier = AuditFolder(after).path
    if earlier == path:
        raise StarlintError("An audit can't follow itself. Choose a new folder for the new export.")
    return earlier


def _open_or_mend(path: Path, export: Export, settings: Settings) -> AuditFolder:
    """A damaged manifest is written again if the folder holds the same reviews."""
    try:
        return AuditFolder(path)
    except DamagedAudit:
        for stored in path.glob("reviews*.parquet"):
            with suppress(*files.DAMAGED, KeyError):
                if _same_records(files.read_table(stored), export.records):
                    run = Run.new(export.reading, settings, stored.stem.removeprefix("reviews"))
                    write_manifest(path, Manifest(datetime.now(UTC), run))
                    return AuditFolder(path)
        raise


def _is_read_alike(audit: AuditFolder, export: Export) -> bool:
    """Whether the export was read as before. Tables that are missing are written on the way."""
    if all(path.exists() for path in audit.table_paths()):
        same_scale = audit.reading.scale == export.reading.scale
        return same_scale and _same_records(audit.records(), export.records)
    alike = audit.reading == replace(export.reading, files=audit.reading.files)
    if alike:
        audit.write_tables(export, audit.run)
    return alike


def _same_records(before: pd.DataFrame, now: pd.DataFrame) -> bool:
    """The file may have been renamed since, and its names given one spelling."""
    before, now = (
        table.drop(columns="file").assign(**{c: name_key(table[c]) for c in ("product", "author")})
        for table in (before, now)
    )
    return before.astype(now.dtypes).equals(now)
