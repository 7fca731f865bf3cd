"""An audit on disk: its manifest, the export as read, its results and its tasks' status."""

import os
import stat
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.reviews import Export, Scale

from . import files
from .manifest import FORMAT_VERSION, MANIFEST, Run, read_manifest, write_manifest
from .migrations import SUMMARY_FILE, migrate, migrated_copy
from .migrations.themes import KEPT_THEMES_FILE
from .results import RESULTS, SCORES, SUMMARY, Results
from .status import AUDIT, Status, Tasks

VERDICTS_FILE, SELECTIONS = "verdicts.sqlite", "selections"
QUEUE_FILE, SKIPPED_FILE, FINDINGS_FILE = "queue.csv", "skipped.csv", "findings.csv"
THEMES_FILE, PRAISE_FILE, THEME_REVIEWS_FILE = "themes.csv", "praise.csv", "theme_reviews.csv"
INCIDENTS_FILE = "incidents.csv"
INDEX_FILE = "index.parquet"
"""The index of the DataFrame that was audited, if one was."""
OUTPUT_FILES = (
    QUEUE_FILE,
    SKIPPED_FILE,
    FINDINGS_FILE,
    THEMES_FILE,
    PRAISE_FILE,
    THEME_REVIEWS_FILE,
    INCIDENTS_FILE,
    SUMMARY_FILE,
)
"""Written from the results for people and programs outside starlint, and never read back."""
SHOWN_COLUMNS = ["file", "row", "text", "rating", "product", "author", "date"]


class AuditFolder:
    """Within an audit, a review is known by its index in `records()`, which never changes."""

    def __init__(self, path: Path, rerun: bool = False) -> None:
        """With `rerun`, settings and results are those of the run that will replace the audit's."""
        self.path = path.expanduser().resolve()
        manifest, results_in = read_manifest(self.path), self.path
        if manifest.version < FORMAT_VERSION:
            if self.writable:
                manifest = migrate(self.path, manifest)
            else:
                results_in = migrated_copy(self.path, manifest)
        self.manifest, self.created, self.id_column = manifest, manifest.created, manifest.id_column
        self.run = (manifest.rerun if rerun else None) or manifest.run
        self.reading, self.settings = self.run.reading, self.run.settings
        self.results = Results(results_in / RESULTS / self.run.results)
        self.kept_themes_path = results_in / KEPT_THEMES_FILE
        self.tasks = Tasks(self.path, self.results.path)

    @property
    def name(self) -> str:
        return self.manifest.name or ", ".join(self.reading.files)

    @property
    def after(self) -> Path | None:
        """The folder of the audit that this one follows. It may be gone by now."""
        return Path(self.manifest.after) if self.manifest.after else None

    @property
    def writable(self) -> bool:
        # The system lets an administrator write anywhere, so the folder's own mode counts too.
        return os.access(self.path, os.W_OK) and bool(self.path.stat().st_mode & stat.S_IWUSR)

    def require_writable(self) -> None:
        if not self.writable:
            raise StarlintError(
                f"The audit in {self.path} is read-only. Copy it to a folder of your own to go on."
            )

    @property
    def scale(self) -> Scale:
        """The file's scale, with the direction that the ranking found."""
        return replace(self.reading.scale, backwards=(self.summary() or {}).get("backwards", False))

    def records(self, columns: list[str] | None = None) -> pd.DataFrame:
        """Every record of the export, skipped ones too."""
        return files.checked(files.read_table, self.table_paths()[1], columns)

    def reviews(self) -> pd.DataFrame:
        """The records that are audited."""
        records = self.records()
        audited = records.pop("skipped") == ""
        return records if audited.all() else records[audited]

    def original(self, columns: list[str] | None = None) -> pd.DataFrame:
        """The user's own table, as typed."""
        return files.checked(files.read_table, self.table_paths()[0], columns)

    def queue(self) -> pd.DataFrame | None:
        """The reviews with their scores, most suspect first. It improves while the audit runs."""
        scores = self.results.find(SCORES)
        return None if scores is None else scores.join(self.reviews())

    def shown_queue(self) -> pd.DataFrame | None:
        """The queue without the texts as models read them, which are half of its size."""
        scores = self.results.find(SCORES)
        return None if scores is None else scores.join(self.records(SHOWN_COLUMNS))

    def summary(self) -> dict[str, Any] | None:
        """None until the queue's order is final."""
        return self.results.find(SUMMARY)

    def status(self) -> Status:
        """That of the audit itself, whatever other tasks have done since."""
        if not self.writable:  # No job can be at work here, and its lock can't be tried.
            return Status("done" if self.summary() else "interrupted")
        return self.tasks.read(AUDIT)

    @property
    def busy(self) -> bool:
        return self.writable and self.tasks.active() is not None

    def stamp(self) -> tuple[str, int]:
        """A value that changes whenever a result does."""
        return self.run.results, self.results.stamp()

    def table_paths(self, run: Run | None = None) -> tuple[Path, Path]:
        """Where a run has the export as typed, and as read."""
        run = run or self.run
        return self.path / run.original_file, self.path / run.reviews_file

    def write_tables(self, export: Export, run: Run) -> None:
        for path, table in zip(
            self.table_paths(run), (export.original, export.records), strict=True
        ):
            files.write_table(path, table)

    def update(self, **changes: Any) -> "AuditFolder":
        """Changes fields of the manifest, and removes what only a replaced run used."""
        self.require_writable()
        before = read_manifest(self.path)
        after = replace(before, **changes)
        write_manifest(self.path, after)
        kept = [run for run in (after.run, after.rerun) if run]
        for run in (before.run, before.rerun):
            if run and run.results not in [each.results for each in kept]:
                remove_results(self.path, self.path / RESULTS / run.results)
                if run.tables not in [each.tables for each in kept]:
                    for path in self.table_paths(run):
                        path.unlink(missing_ok=True)
        return AuditFolder(self.path)


def remove_results(audit: Path, folder: Path) -> None:
    """One run's results, and the status of its tasks."""
    Tasks(audit, folder).remove_others()
    Results(folder).remove()


def list_audits(parent: Path) -> list[AuditFolder]:
    """The audits in `parent` that open, newest first."""
    audits = [audit for _, audit in _open_all(parent) if isinstance(audit, AuditFolder)]
    return sorted(audits, key=lambda audit: audit.created, reverse=True)


def unreadable_audits(parent: Path) -> dict[Path, str]:
    """The audits in `parent` that don't open, each with the cause and the way out."""
    return {path: why for path, why in _open_all(parent) if isinstance(why, str)}


def _open_all(parent: Path) -> Iterator[tuple[Path, AuditFolder | str]]:
    for manifest in parent.glob(f"*/{MANIFEST}"):
        try:
            audit = AuditFolder(manifest.parent)
            audit.summary()
        except (StarlintError, OSError) as error:
            yield manifest.parent, str(error)
        else:
            yield manifest.parent, audit
