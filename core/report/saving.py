"""Writes a report or a copy of the export to a path, and never over the export or an audit."""

import hashlib
from pathlib import Path

from starlint.core.errors import StarlintError
from starlint.core.store import files
from starlint.core.store.folder import AuditFolder
from starlint.core.store.manifest import MANIFEST
from starlint.core.store.setup import OWN_FILES
from starlint.core.store.sources import read_sources, sources_path
from starlint.core.store.status import JOB_FILES

from .cleaned import Copy, cleaned_copy
from .document import write_report
from .exports import TABLES, scored_file

_PAGES = (".html", ".htm")


def save(
    audit: AuditFolder, out: Path, cleaned: bool, exact: bool, authors: bool
) -> tuple[str, ...]:
    """The suffix of `out` chooses the format. Returns notes for the user."""
    suffix, cleaned = out.suffix.lower(), cleaned or exact
    if out.is_dir() or not (suffix in (*_PAGES, *TABLES) or (cleaned and suffix)):
        raise StarlintError(
            f"Can't write {out}. Name a file that ends in .html, {', '.join(TABLES)}."
        )
    if cleaned and suffix in _PAGES:
        raise StarlintError("A cleaned copy is a table. End its name as the export's ends.")
    check_target(audit, out)
    if cleaned:
        copy = cleaned_copy(audit, suffix, exact)
    elif suffix in _PAGES:
        copy = Copy(write_report(audit, authors).encode())
    else:
        copy = Copy(scored_file(audit, suffix))
    with files.replacing(out) as draft:
        draft.write_bytes(copy.content)
    return copy.notes


def check_target(audit: AuditFolder, out: Path) -> None:
    """Refuses a path at which writing would replace the export, or one of the audit's files."""
    path = out.resolve()
    own = [audit.path / name for name in (*OWN_FILES, *JOB_FILES, MANIFEST)]
    own += [*audit.table_paths(), sources_path(audit)]
    if path in own or (path.exists() and path.is_relative_to(audit.results.path)):
        raise StarlintError(f"{out} is one of the audit's own files. Choose another name.")
    if path.is_file() and _is_the_export(audit, path):
        raise StarlintError(
            f"{out} has the name or the contents of the export that was audited, and would be "
            "replaced. Choose another name."
        )


def _is_the_export(audit: AuditFolder, path: Path) -> bool:
    """By its contents, as it may have been renamed or linked; by its name, as it may have grown."""
    # A file's label may hold its folder, or a sheet after its name.
    names = {part.casefold() for file in audit.reading.files for part in Path(file).parts}
    with path.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").digest()
    return (
        path.name.casefold() in names
        or hashlib.sha256(digest).hexdigest() == audit.reading.digest
        or any(hashlib.sha256(each.content).digest() == digest for each in read_sources(audit))
    )
