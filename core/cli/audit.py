"""`starlint audit`: runs or resumes an audit."""

import argparse
import sys
from pathlib import Path
from typing import Any

from starlint.core import wording
from starlint.core.models.devices import check_device
from starlint.core.preparation import prepare_audit
from starlint.core.report.summary import Analysis
from starlint.core.settings import EFFORTS, Settings
from starlint.core.store.folder import FINDINGS_FILE, QUEUE_FILE

from .console import ConsoleAudit
from .export_options import add_reading_arguments, read_files
from .gates import parse_gate, tripped

GATE_TRIPPED = 1
_PRINTED_THEMES = 3


def add_command(commands: Any) -> None:
    parser = commands.add_parser("audit", help="rank an export's reviews, most suspect first")
    add_reading_arguments(parser)
    add, default = parser.add_argument, Settings()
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
    add("--effort", choices=EFFORTS, default=default.effort, help="default: %(default)s")
    add(
        "--model",
        default=default.model,
        metavar="NAME",
        help="the encoder to tune, or its folder (default: by the reviews' languages)",
    )
    add("--as-is", action="store_true", help="--model is your own classifier: audit it untuned")
    add(
        "--judge",
        default=default.judge,
        metavar="NAME_OR_URL",
        help="the model that reads the suspects, or an OpenAI-compatible server as URL#MODEL, to "
        "which reviews are then sent (default: by the reviews' languages)",
    )
    add("--predictions", metavar="COL", help="the column with your own model's predicted ratings")
    add(
        "--star-model",
        default=default.star_model,
        metavar="NAME",
        help="a classifier that reads the suspects beside the judge, or its folder",
    )
    add("--layer", type=int, metavar="N", help="the layer to score and map (default: the last)")
    add("--seed", type=int, default=default.seed, metavar="N")
    add("--device", metavar="NAME", help="cpu, cuda, cuda:N or mps (default: a GPU that works)")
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
    settings = Settings(
        arguments.effort,
        arguments.model,
        arguments.star_model,
        arguments.layer,
        arguments.seed,
        arguments.as_is,
        arguments.split,
        arguments.judge,
        arguments.predictions,
    )
    store = prepare_audit(
        arguments.out, read_files(arguments), settings, arguments.after, arguments.id, arguments.by
    )
    if store.manifest.rerun:
        print(
            f"Warning: {arguments.out} holds results from other settings. They will be replaced "
            "once the new ones are whole; the verdicts stay.",
            file=sys.stderr,
        )
    if settings.server:
        print(f"The suspects' texts will be sent to {settings.server}.", file=sys.stderr)
    audit = ConsoleAudit(store.path)
    audit._run(ray=arguments.ray, device=arguments.device)
    summary = audit.summary
    suspects, usable = summary["suspects"], summary["usable_rows"]
    print(f"Suspects: {suspects:,} of {usable:,} reviews ({wording.share(suspects, usable)})")
    expected = summary["expected"]
    print(
        f"Expected mismatches: {expected['mismatches']:,.0f} ({expected['low']:,} to "
        f"{expected['high']:,}); {expected['rated_high']:,.0f} rated high, "
        f"{expected['rated_low']:,.0f} rated low"
    )
    kinds = audit.findings["kind"]
    for kind, count in kinds[kinds != "mismatch"].value_counts(sort=False).items():
        print(f"Found {kind}: {count:,}")
    for theme in audit.themes.head(_PRINTED_THEMES).itertuples():
        print(f"Theme: {theme.name} ({theme.reviews:,}; {theme.hidden:,} under good ratings)")
    for by in (arguments.by and store.manifest.by) or ():
        print(Analysis.of(audit.store).grouped_by(by).sentence)
    for reason, count in summary["skipped"].items():
        print(f"Skipped: {count:,} ({reason})")
    for note in summary["notes"]:
        print(f"Note: {note}")
    print(f"Queue: {arguments.out / QUEUE_FILE}")
    print(f"Findings: {arguments.out / FINDINGS_FILE}")
    failures = tripped(arguments.fail_over, audit.store)
    for failure in failures:
        print(f"starlint: {failure}", file=sys.stderr)
    return GATE_TRIPPED if failures else 0
