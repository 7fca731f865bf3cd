"""`starlint delete`: removes an audit's reviews, results and verdicts from this machine."""

import argparse
from pathlib import Path
from typing import Any

from ..errors import StarlintError
from ..triage.verdicts import whole_log
from ..workspace.folder import AuditFolder
from ..workspace.upkeep import delete_audit


def add_command(commands: Any) -> None:
    parser = commands.add_parser("delete", help="delete an audit, and its reviews from the cache")
    parser.add_argument("folder", type=Path, metavar="DIR", help="the audit's folder")
    parser.add_argument("--verdicts", action="store_true", help="even if it holds verdicts")
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> int:
    audit = AuditFolder(arguments.folder)
    if not arguments.verdicts and len(whole_log(audit)):
        raise StarlintError(
            f"{arguments.folder} holds verdicts, which nothing can compute again. Add --verdicts "
            "to delete them too."
        )
    delete_audit(audit)
    print(f"Deleted the audit in {arguments.folder}")
    return 0
