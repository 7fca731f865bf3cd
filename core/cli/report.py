"""`starlint report`: writes the report, or hands the export back with the audit's results."""

import argparse
from pathlib import Path
from typing import Any

from starlint.core.errors import StarlintError
from starlint.core.store import files
from starlint.core.store.folder import QUEUE_FILE, SKIPPED_FILE, AuditFolder

_PAGES, _TABLES = (".html", ".htm"), (".csv", ".xlsx")


def add_command(commands: Any) -> None:
    parser = commands.add_parser("report", help="write an audit's report, or export its results")
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="the audit's folder")
    add(
        "--out",
        required=True,
        type=Path,
        metavar="FILE",
        help="FILE.html for the report; FILE.csv or FILE.xlsx for your own file with scores and "
        "verdicts added",
    )
    add("--authors", action="store_true", help="name the reviews' authors in the report")
    add(
        "--cleaned",
        action="store_true",
        help="in a CSV or Excel file, correct the confirmed mismatches and add nothing",
    )
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> int:
    # Plotly and the statistics take a second to import, which other commands should not pay.
    from starlint.core.report.document import write_report
    from starlint.core.report.exports import export_file

    audit, out = AuditFolder(arguments.folder), arguments.out
    _check_target(audit, out, arguments.cleaned)
    if out.suffix.lower() in _PAGES:
        content = write_report(audit, arguments.authors).encode()
    else:
        content = export_file(audit, out.suffix.lower(), arguments.cleaned)
    with files.replacing(out) as draft:
        draft.write_bytes(content)
    print(out)
    return 0


def _check_target(audit: AuditFolder, out: Path, cleaned: bool) -> None:
    if out.is_dir() or out.suffix.lower() not in _PAGES + _TABLES:
        raise StarlintError(f"Can't write {out}. Name a file that ends in .html, .csv or .xlsx.")
    if cleaned and out.suffix.lower() in _PAGES:
        raise StarlintError("A cleaned copy is a table. Name a file that ends in .csv or .xlsx.")
    if out.resolve() in (audit.path / QUEUE_FILE, audit.path / SKIPPED_FILE):
        raise StarlintError(f"{out} is one of the audit's own files. Choose another name.")
    # A file's label may hold its folder, or a sheet after its name.
    audited = {part.casefold() for file in audit.reading.files for part in Path(file).parts}
    if out.exists() and out.name.casefold() in audited:
        raise StarlintError(
            f"{out} has the name of the export that was audited, and would be replaced. Choose "
            "another name."
        )
