"""`starlint compare`: what changed between two audits."""

import argparse
import json
from pathlib import Path
from typing import Any

from starlint.core.report.comparison import compare_audits, figure_text
from starlint.core.store.folder import AuditFolder


def add_command(commands: Any) -> None:
    parser = commands.add_parser("compare", help="show what changed between two audits")
    parser.add_argument("old", type=Path, metavar="OLD", help="the earlier audit's folder")
    parser.add_argument("new", type=Path, metavar="NEW", help="the later audit's folder")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> int:
    comparison = compare_audits(AuditFolder(arguments.old), AuditFolder(arguments.new))
    if arguments.json:
        print(json.dumps(comparison.describe(), indent=2))
        return 0
    print(f"{comparison.sentence}\n{comparison.basis}\n\n{'Old':>7} {'New':>7}")
    themes = comparison.themes.assign(
        title="Theme: " + comparison.themes["name"].astype("str"), name=""
    )
    for line in (*comparison.table.itertuples(), *themes.itertuples()):
        old, new = (figure_text(line.name, value) for value in (line.old, line.new))
        print(f"{old:>7} {new:>7} {'*' if line.beyond_chance else ' '} {line.title}")
    print(f"\n* Beyond chance. {comparison.why_no_themes}".rstrip())
    return 0
