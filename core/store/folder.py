"""An audit on disk: its settings, the reviews as read, and each stage's results."""

from collections.abc import Callable
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.models.languages import encoder_for
from starlint.core.reviews import Export, Reading
from starlint.core.settings import AUTOMATIC, Settings

from . import files
from .cache import ENTRIES_FILE
from .status import JOB_NAMES, claim

Stored = TypeVar("Stored")

FORMAT_VERSION = 1
MANIFEST = "audit.json"
_RECORDS, _ORIGINAL, _RESULTS = "reviews.parquet", "original.parquet", "results"
# What people and programs outside starlint read.
QUEUE_FILE, SKIPPED_FILE, SUMMARY_FILE = "queue.csv", "skipped.csv", "summary.json"
VERDICTS_FILE = "verdicts.sqlite"
SELECTIONS = "selections"
OWN_NAMES = (
    *(_RECORDS, _ORIGINAL, _RESULTS, QUEUE_FILE, SKIPPED_FILE, SUMMARY_FILE),
    *(VERDICTS_FILE, f"{VERDICTS_FILE}-journal", SELECTIONS, ENTRIES_FILE),
)


class AuditFolder:
    """A review is known everywhere by its index in `records()`, which never changes.

    Results are stored by name under `results/`. One that no stage has written yet is None.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        try:
            manifest = files.read_json(self.path / MANIFEST)
            if manifest["format_version"] > FORMAT_VERSION:
                raise StarlintError(
                    f"The audit in {path} has format version {manifest['format_version']}, and "
                    f"this starlint reads up to {FORMAT_VERSION}. Update starlint to open it."
                )
            self.reading = Reading.from_dict(manifest["reading"])
            self.settings = Settings(**manifest["settings"])
            self.created = datetime.fromisoformat(manifest["created"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise StarlintError(
                f"{path} is not an audit: it has no readable {MANIFEST}. Give the folder that "
                "`starlint audit --out` wrote."
            ) from error

    @classmethod
    def prepare(cls, path: Path, export: Export, settings: Settings) -> "AuditFolder":
        """A new audit at `path`, or the one already there if it is of the same reviews."""
        settings.check_size(export.reading.usable_rows)
        if settings.model == AUTOMATIC:
            usable = export.records["skipped"] == ""
            settings = replace(settings, model=encoder_for(export.records["model_text"][usable]))
        if (path / MANIFEST).exists():
            audit = cls(path)
            if audit.reading.digest == export.reading.digest and _same(audit, export):
                return audit.with_settings(settings)
            audit._make_way_for(export)
        elif path.is_file() or any((path / name).exists() for name in (*OWN_NAMES, *JOB_NAMES)):
            raise StarlintError(
                f"{path} holds files that an audit would replace. Choose an empty or new folder."
            )
        # The manifest claims the folder, and the records complete it: a stop in between is resumed.
        (path / _RECORDS).unlink(missing_ok=True)
        _write_manifest(path, export.reading, settings, datetime.now(UTC))
        files.write_table(path / _ORIGINAL, export.original)
        files.write_table(path / _RECORDS, export.records)
        return cls(path)

    def with_settings(self, settings: Settings) -> "AuditFolder":
        """The same audit, verdicts included, to be run with other settings."""
        settings.check_size(self.reading.usable_rows)
        if settings.model == AUTOMATIC:
            settings = replace(settings, model=encoder_for(self.reviews()["model_text"]))
        if settings != self.settings:
            self._drop_results()
            _write_manifest(self.path, self.reading, settings, self.created)
        return AuditFolder(self.path)

    @property
    def name(self) -> str:
        return ", ".join(self.reading.files)

    def records(self) -> pd.DataFrame:
        """Every record of the export, skipped ones too."""
        return _read(files.read_table, self.path / _RECORDS)

    def reviews(self) -> pd.DataFrame:
        """The records that are audited."""
        records = self.records()
        return records[records["skipped"] == ""].drop(columns="skipped")

    def original(self) -> pd.DataFrame:
        """The user's own table, as typed."""
        return _read(files.read_table, self.path / _ORIGINAL)

    def queue(self) -> pd.DataFrame | None:
        """The reviews with their scores, most suspect first. It improves while the audit runs."""
        scores = self.table("scores")
        return None if scores is None else scores.join(self.reviews())

    def summary(self) -> dict[str, Any] | None:
        path = self.path / SUMMARY_FILE
        return files.read_json(path) if path.exists() else None

    def table(self, name: str) -> pd.DataFrame | None:
        path = self._result(name, ".parquet")
        return _read(files.read_table, path) if path.exists() else None

    def write_table(self, name: str, table: pd.DataFrame) -> None:
        files.write_table(self._result(name, ".parquet"), table)

    def arrays(self, name: str, *keys: str) -> files.Arrays | None:
        path = self._result(name, ".npz")
        return _read(files.read_arrays, path, *keys) if path.exists() else None

    def array_names(self, name: str) -> list[str]:
        path = self._result(name, ".npz")
        return _read(files.array_keys, path) if path.exists() else []

    def write_arrays(self, name: str, arrays: files.Arrays) -> None:
        files.write_arrays(self._result(name, ".npz"), arrays)

    def names(self, prefix: str) -> list[str]:
        """The tables whose name starts with `prefix`."""
        return sorted(path.stem for path in (self.path / _RESULTS).glob(f"{prefix}*.parquet"))

    def stamp(self) -> int:
        """Changes whenever a result does, so that readers know when to look again."""
        results = self.path / _RESULTS
        return results.stat().st_mtime_ns if results.exists() else 0

    def _result(self, name: str, suffix: str) -> Path:
        return self.path / _RESULTS / f"{name}{suffix}"

    def _make_way_for(self, export: Export) -> None:
        if self.reading.digest != export.reading.digest:
            raise StarlintError(
                f"{self.path} already holds an audit of other reviews ({self.name}). Choose "
                "another folder, or delete that one."
            )
        read_alike = self.reading == replace(export.reading, files=self.reading.files)
        if (self.path / VERDICTS_FILE).exists() and not (read_alike and self._is_incomplete()):
            raise StarlintError(
                f"{self.path} holds verdicts on this file as it was read before, with other "
                "columns or another scale. Choose another folder for the new reading."
            )
        self._drop_results()

    def _is_incomplete(self) -> bool:
        return not all((self.path / name).exists() for name in (_RECORDS, _ORIGINAL))

    def _drop_results(self) -> None:
        published = [self.path / QUEUE_FILE, self.path / SUMMARY_FILE]
        with claim(self.path):
            for path in [*published, *(self.path / _RESULTS).glob("*")]:
                path.unlink(missing_ok=True)


def list_audits(parent: Path) -> list[AuditFolder]:
    """The audits in `parent` that this release can open, newest first."""
    audits = []
    for manifest in parent.glob(f"*/{MANIFEST}"):
        try:
            audits.append(AuditFolder(manifest.parent))
        except StarlintError:
            continue
    return sorted(audits, key=lambda audit: audit.created, reverse=True)


def _read(read: Callable[..., Stored], path: Path, *keys: str) -> Stored:
    try:
        return read(path, *keys)
    except files.DAMAGED as error:
        raise StarlintError(
            f"{path} is missing or damaged. Restore it from a copy, or delete it and run the audit "
            "on the same export again."
        ) from error


def _same(audit: AuditFolder, export: Export) -> bool:
    """Whether the export was read as before. Its file may have been renamed since."""
    if audit._is_incomplete():
        return False
    before, now = (table.drop(columns="file") for table in (audit.records(), export.records))
    return audit.reading.scale == export.reading.scale and before.astype(now.dtypes).equals(now)


def _write_manifest(path: Path, reading: Reading, settings: Settings, created: datetime) -> None:
    manifest = {
        "format_version": FORMAT_VERSION,
        "created": created.isoformat(),
        "reading": reading.to_dict(),
        "settings": asdict(settings),
    }
    files.write_json(path / MANIFEST, manifest)
