"""`starlint delete`: removes an audit's reviews, results and verdicts from this machine."""

import argparse
from pathlib import Path
from typing import Any

from starlint.core.errors import StarlintError
from starlint.core.judging.verdicts import whole_log
from starlint.core.store.folder import AuditFolder
from starlint.core.store.upkeep import delete_audit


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
