"""`starlint clean`: writes a cleaned copy of an audited export, and the log of its changes."""

import argparse
from pathlib import Path
from typing import Any

from starlint.core.errors import StarlintError
from starlint.core.findings.kinds import KINDS
from starlint.core.judging.cleaning import Cleaning, describe, planned_changes
from starlint.core.report.exports import TABLES, require_ranking
from starlint.core.report.training_set import cleaned_file, log_file
from starlint.core.store import files

from .console import ConsoleAudit


def add_command(commands: Any) -> None:
    parser = commands.add_parser("clean", help="write a copy without the findings, and its log")
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="the audit's folder")
    add("--out", required=True, type=Path, metavar="FILE", help=", ".join(TABLES))
    add(
        "--drop",
        nargs="+",
        action="extend",
        choices=KINDS,
        metavar="KIND",
        help="drop these kinds without a verdict: %(choices)s",
    )
    trust = {"action": "store_const", "const": True}
    add("--relabel", **trust, help="give unread suspects their suggested rating too")
    add("--mask", **trust, help="mask all personal data, confirmed or not")
    add("--test", action="store_true", help="say whether the cleaning helps a classifier")
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> int:
    # Plotly takes a second to import, which other commands should not pay.
    from starlint.core.report.saving import check_target

    audit, out = ConsoleAudit(arguments.folder), arguments.out
    asked = {"drop": arguments.drop, "relabel": arguments.relabel, "mask": arguments.mask}
    store, cleaning = audit.store, Cleaning.of(**asked)
    if out.is_dir() or out.suffix.lower() not in TABLES:
        raise StarlintError(f"Can't write {out}. Name a file that ends in {', '.join(TABLES)}.")
    require_ranking(store)
    contents = {
        out: cleaned_file(store, cleaning, out.suffix.lower()),
        out.with_name(f"{out.stem}-changes.csv"): log_file(store, cleaning),
    }
    for path in contents:
        check_target(store, path)
    for path, content in contents.items():
        with files.replacing(path) as draft:
            draft.write_bytes(content)
    print(describe(planned_changes(store, cleaning)), *contents, sep="\n")
    if arguments.test:
        print(audit.did_it_help(**asked))
    return 0
