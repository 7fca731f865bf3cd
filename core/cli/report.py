"""`starlint report`: writes the report, or hands the export back with the audit's results."""

import argparse
from pathlib import Path
from typing import Any

from .console import ConsoleAudit


def add_command(commands: Any) -> None:
    parser = commands.add_parser("report", help="write an audit's report, or export its results")
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="the audit's folder")
    add(
        "--out",
        required=True,
        type=Path,
        metavar="FILE",
        help="FILE.html for the report; FILE.csv, .xlsx, .parquet or .jsonl for your own file with "
        "scores and verdicts added",
    )
    add("--authors", action="store_true", help="name the reviews' authors in the report")
    add(
        "--cleaned",
        action="store_true",
        help="correct the confirmed mismatches and add nothing; with the export's own suffix, "
        "FILE keeps its format",
    )
    add(
        "--exact",
        action="store_true",
        help="the export's own bytes but for the corrections, for importing back into a shop: "
        "no guard against formulas",
    )
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> int:
    options = {name: getattr(arguments, name) for name in ("cleaned", "exact", "authors")}
    print(ConsoleAudit(arguments.folder).report(arguments.out, **options))
    return 0
