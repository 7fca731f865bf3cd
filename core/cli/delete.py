"""`starlint delete`: removes an audit's reviews, results and verdicts from this machine."""

import argparse
from pathlib import Path
from typing import Any

from .console import ConsoleAudit


def add_command(commands: Any) -> None:
    parser = commands.add_parser("delete", help="delete an audit, and its reviews from the cache")
    parser.add_argument("folder", type=Path, metavar="DIR", help="the audit's folder")
    parser.add_argument("--verdicts", action="store_true", help="even if it holds verdicts")
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> int:
    ConsoleAudit(arguments.folder).delete(verdicts=arguments.verdicts)
    print(f"Deleted the audit in {arguments.folder}")
    return 0
