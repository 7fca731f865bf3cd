"""`audit.json`: what an audit is of, and which run's results are its own."""

import secrets
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from starlint.core.errors import StarlintError
from starlint.core.reviews import Column, Reading
from starlint.core.settings import Settings

from . import files

FORMAT_VERSION = 2
MANIFEST = "audit.json"


class DamagedAudit(StarlintError):
    """A folder holds an audit whose manifest can't be read."""


@dataclass(frozen=True)
class Run:
    """One way of auditing the export. A rerun takes an audit's place by one write of this."""

    reading: Reading
    settings: Settings
    results: str = ""
    """Its folder under `results/`. Format 1 had no such folder."""
    tables: str = ""
    """What follows `reviews` and `original` in their files' names."""

    def __post_init__(self) -> None:
        # A manifest may come from elsewhere, and these names decide what a deletion removes.
        if set(self.results + self.tables) - set("-0123456789abcdef"):
            raise ValueError("A run's files have names that starlint does not give.")

    @classmethod
    def new(cls, reading: Reading, settings: Settings, tables: str | None = "") -> Self:
        """With `tables` None, the run gets tables of its own."""
        name = secrets.token_hex(4)
        return cls(reading, settings, name, f"-{name}" if tables is None else tables)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        reading, settings = Reading.from_dict(stored["reading"]), Settings(**stored["settings"])
        return cls(reading, settings, stored.get("results", ""), stored.get("tables", ""))


@dataclass(frozen=True)
class Manifest:
    created: datetime
    run: Run
    rerun: Run | None = None
    """The run that will replace `run` once it is whole."""
    name: str = ""
    after: str | None = None
    """The folder of the audit that this one follows."""
    id_column: Column | None = None
    """The column of the reviews' ids, if the user named one."""
    by: list[str] | None = None
    """The columns that the user asked to group by."""
    version: int = FORMAT_VERSION


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        raise StarlintError(
            f"{folder} is not an audit: it has no {MANIFEST}. Give the folder that an audit was "
            "written to."
        )
    try:
        stored = files.read_json(folder / MANIFEST)
        if stored["format_version"] > FORMAT_VERSION:
            raise StarlintError(
                f"The audit in {folder} has format version {stored['format_version']}, and this "
                f"starlint reads up to {FORMAT_VERSION}. Update starlint to open it."
            )
        return Manifest(
            datetime.fromisoformat(stored["created"]),
            Run.from_dict(stored),
            stored.get("rerun") and Run.from_dict(stored["rerun"]),
            stored.get("name", ""),
            stored.get("after"),
            stored.get("id_column"),
            stored.get("by"),
            stored["format_version"],
        )
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise DamagedAudit(
            f"{folder / MANIFEST} is damaged. Audit the same export into that folder again: this "
            "mends the file, and keeps the verdicts."
        ) from error


def write_manifest(folder: Path, manifest: Manifest) -> None:
    stored = asdict(manifest)
    head = {"format_version": stored.pop("version"), "created": stored.pop("created").isoformat()}
    run = stored.pop("run")
    files.write_json(folder / MANIFEST, head | run | stored)
