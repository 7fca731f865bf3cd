"""`audit.json`: what an audit is of, and which run's results are its own."""

import secrets
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Self

from pydantic import AwareDatetime, BaseModel, PositiveInt, StringConstraints, TypeAdapter

from starlint.core.errors import StarlintError
from starlint.core.reviews import Column, ParseReport
from starlint.core.settings import Settings

from . import files

FORMAT_VERSION = 3
MANIFEST = "audit.json"
# A manifest may come from elsewhere, and these names decide what a deletion removes.
_OwnName = Annotated[str, StringConstraints(pattern=r"^[-0-9a-f]*$")]


class DamagedAudit(StarlintError):
    """A folder holds an audit whose manifest can't be read."""


@dataclass(frozen=True)
class Run:
    """One way of auditing the export. A rerun takes an audit's place by one write of this."""

    reading: ParseReport
    settings: Settings
    results: _OwnName = ""
    """Its folder under `results/`, or "" for that folder itself."""
    tables: _OwnName = ""
    """What follows `reviews` and `original` in their files' names."""

    @classmethod
    def new(cls, reading: ParseReport, settings: Settings, tables: str | None = "") -> Self:
        """With `tables` None, the run gets tables of its own."""
        name = secrets.token_hex(4)
        return cls(reading, settings, name, f"-{name}" if tables is None else tables)

    @property
    def original_file(self) -> str:
        return f"original{self.tables}.parquet"

    @property
    def reviews_file(self) -> str:
        return f"reviews{self.tables}.parquet"


@dataclass(frozen=True)
class Manifest:
    """What `audit.json` holds."""

    created: AwareDatetime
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
    owner: str | None = None
    """The address of whoever started it on a shared dashboard."""
    version: int = FORMAT_VERSION


class _Header(BaseModel):
    """All that a manifest of any format, a future one too, is sure to have."""

    format_version: PositiveInt


_MANIFEST = TypeAdapter(Manifest)


def read_manifest(folder: Path) -> Manifest:
    """The manifest of the audit in `folder`, in whichever format up to today's it has."""
    if not (folder / MANIFEST).is_file():
        raise StarlintError(
            f"{folder} is not an audit: it has no {MANIFEST}. Give the folder that an audit was "
            "written to."
        )
    try:
        stored = files.read_json(folder / MANIFEST)
        if (version := _Header.model_validate(stored).format_version) <= FORMAT_VERSION:
            # The run's fields lie at the top of the file.
            return _MANIFEST.validate_python(stored | {"run": stored, "version": version})
    except (ValueError, StarlintError) as error:
        raise DamagedAudit(
            f"{folder / MANIFEST} is damaged. Audit the same export into that folder again: this "
            "mends the file, and keeps the verdicts."
        ) from error
    raise StarlintError(
        f"The audit in {folder} has format version {version}, and this starlint reads up to "
        f"{FORMAT_VERSION}. Update starlint to open it."
    )


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Replaces the manifest of the audit in `folder`."""
    stored = asdict(manifest)
    head = {"format_version": stored.pop("version"), "created": stored.pop("created").isoformat()}
    run = stored.pop("run")
    files.write_json(folder / MANIFEST, head | run | stored)
