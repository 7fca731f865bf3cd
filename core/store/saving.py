"""Writes what the user asked for to a path, and never over a file that would be missed.

starlint knows its own outputs by a receipt in its home folder: the kind of output that it wrote at
a path, and a digest of the bytes. A file that was edited since no longer fits its receipt.
"""

import hashlib
import os
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from starlint.core.errors import StarlintError
from starlint.core.home import home

from . import files
from .folder import RESULTS, SELECTIONS, AuditFolder
from .manifest import MANIFEST, read_manifest
from .setup import OWN_FILES
from .sources import read_sources
from .status import JOB_FILES

REPORT, SCORED, CORRECTED = "report", "scored table", "cleaned copy"
TRAINING_SET, CHANGES = "training set", "log of changes"


def check_target(audit: AuditFolder, out: Path, kind: str, force: bool) -> None:
    """Refuses a path at which writing would replace something of the user's.

    Args:
        audit: Its export is never replaced, and neither is a file of this or any other audit.
        out: Where to write.
        kind: What is written. An earlier output of that kind is replaced, unless it was edited.
        force: Whether any other file is replaced too.
    """
    if folder := _audit_owning(out.resolve()):
        raise StarlintError(
            f"{out} is one of the own files of the audit in {folder}. Choose another name."
        )
    if not out.is_file() or not out.stat().st_size:
        return
    with out.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").digest()
    written = False
    with suppress(OSError):
        written = _receipt_path(out).read_bytes() == _receipt(kind, digest)
    # A file's label may hold its folder, or a sheet after its name.
    names = {part.casefold() for file in audit.reading.files for part in Path(file).parts}
    # An exact copy with nothing to correct has the export's contents, but not its name.
    if (not written or out.name.casefold() in names) and _is_the_export(audit, digest):
        raise StarlintError(
            f"{out} is the export that was audited, and would be replaced. Choose another name."
        )
    if not (written or force):
        raise StarlintError(
            f"{out} exists, and is not a {kind} as starlint wrote it. Choose another name, or "
            "replace it with --force (force=True in Python)."
        )


def save(out: Path, content: bytes, kind: str) -> None:
    """Writes an output whole at a path that `check_target` has allowed, and keeps its receipt."""
    with files.replacing(out) as draft:
        draft.write_bytes(content)
    # Without a receipt, replacing this file will only take --force.
    with suppress(OSError), files.replacing(_receipt_path(out)) as draft:
        draft.write_bytes(_receipt(kind, hashlib.sha256(content).digest()))


def _receipt(kind: str, digest: bytes) -> bytes:
    return f"{kind} {digest.hex()}\n".encode()


def _receipt_path(out: Path) -> Path:
    place = os.fsencode(os.path.normcase(out.resolve()))
    return home() / "outputs" / hashlib.sha256(place).hexdigest()[:32]


def _audit_owning(path: Path) -> Path | None:
    """The folder of the audit that has, or will write, a file at this path."""
    for folder in path.parents:
        with suppress(StarlintError, OSError):
            manifest = read_manifest(folder)
            runs = [run for run in (manifest.run, manifest.rerun) if run]
            own = [*OWN_FILES, *JOB_FILES, MANIFEST, f"export-{'[0-9a-f]' * 12}.zip"]
            own += [
                f"{name}{run.tables}.parquet" for run in runs for name in ("original", "reviews")
            ]
            own += [f"{RESULTS}/{run.results}/*" for run in runs if run.results]
            own += [f"{SELECTIONS}/*"] + [f"{RESULTS}/*"] * (not manifest.run.results)
            name = path.relative_to(folder).as_posix().casefold()
            if any(fnmatch(name, pattern) for pattern in own):
                return folder
    return None


def _is_the_export(audit: AuditFolder, digest: bytes) -> bool:
    """By its contents, as it may have been renamed or linked."""
    return hashlib.sha256(digest).hexdigest() == audit.reading.digest or any(
        hashlib.sha256(source.content).digest() == digest for source in read_sources(audit)
    )
