"""`starlint audit`: runs or resumes an audit."""

import argparse
import sys
from pathlib import Path
from typing import Any

from starlint.core.models.devices import check_device
from starlint.core.preparation import prepare_audit
from starlint.core.report.summary import Analysis
from starlint.core.store.folder import FINDINGS_FILE, QUEUE_FILE

from .console import ConsoleAudit, print_counts
from .export_options import add_reading_arguments, read_files
from .gates import parse_gate, tripped
from .settings_options import add_settings_arguments, chosen_settings

GATE_TRIPPED = 1
_PRINTED_THEMES = 3


def add_command(commands: Any) -> None:
    parser = commands.add_parser("audit", help="rank an export's reviews, most suspect first")
    add_reading_arguments(parser)
    add = parser.add_argument
    add("--out", required=True, type=Path, metavar="DIR", help="the audit's folder")
    add("--after", type=Path, metavar="DIR", help="an earlier audit whose work is to be kept")
    add("--split", metavar="COLUMN", help="names each review's split: look for leaks between them")
    add(
        "--id",
        metavar="COL",
        help='the reviews\' own ids, by which --after knows them; "" for none',
    )
    add(
        "--by",
        action="extend",
        nargs="+",
        default=[],
        metavar="COL",
        help="group the reviews by these columns, such as a version or a country",
    )
    add_settings_arguments(parser)
    add("--ray", metavar="ADDRESS", help="have the Ray cluster at HOST:PORT read the reviews")
    add(
        "--fail-over",
        type=parse_gate,
        action="append",
        default=[],
        metavar="[KIND=]SHARE",
        help="exit with 1 if mismatches, or findings of that kind, exceed this share of the usable "
        "rows, such as 0.02 or spam=1%%; can be given several times",
    )
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> int:
    check_device(arguments.device)
    settings = chosen_settings(arguments)
    store = prepare_audit(
        arguments.out, read_files(arguments), settings, arguments.after, arguments.id, arguments.by
    )
    if store.manifest.rerun:
        print(
            f"Warning: {arguments.out} holds results from other settings. They will be replaced "
            "once the new ones are whole; the verdicts stay.",
            file=sys.stderr,
        )
    audit = ConsoleAudit(store.path)
    audit._run(ray=arguments.ray, device=arguments.device)
    summary = audit.summary
    print_counts(summary, audit.findings["kind"].value_counts(sort=False).to_dict())
    for theme in audit.themes.head(_PRINTED_THEMES).itertuples():
        print(f"Theme: {theme.name} ({theme.reviews:,}; {theme.hidden:,} under good ratings)")
    for by in (arguments.by and store.manifest.by) or ():
        print(Analysis.of(audit.store).grouped_by(by).sentence)
    for note in summary["notes"]:
        print(f"Note: {note}")
    print(f"Queue: {arguments.out / QUEUE_FILE}")
    print(f"Findings: {arguments.out / FINDINGS_FILE}")
    failures = tripped(arguments.fail_over, audit.store)
    for failure in failures:
        print(f"starlint: {failure}", file=sys.stderr)
    return GATE_TRIPPED if failures else 0
