"""`starlint shards`: audits a data set that is too large for one audit."""

import argparse
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from starlint.core.models.devices import check_device
from starlint.core.shards.auditing import SUSPECTS_FILE, TOTALS_FILE, audit_shards

from .console import print_counts
from .export_options import add_reading_arguments, chosen_reading
from .settings_options import add_settings_arguments, chosen_settings

_PRINTED_NOTES = 5


def add_command(commands: Any) -> None:
    parser = commands.add_parser("shards", help="audit more reviews than one audit can hold")
    add_reading_arguments(parser, remembers=False)
    add = parser.add_argument
    add("--out", required=True, type=Path, metavar="DIR", help="a folder for all the audits")
    add_settings_arguments(parser)
    add("--ray", metavar="ADDRESS", help="have the Ray cluster at HOST:PORT audit the shards")
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> int:
    if not arguments.ray:
        check_device(arguments.device)
    totals = audit_shards(
        arguments.files,
        arguments.out,
        chosen_reading(arguments),
        chosen_settings(arguments),
        arguments.ray,
        arguments.device,
        lambda done, total: print(f"{done:,} of {total:,} shards audited", file=sys.stderr),
    )
    print_counts(totals, totals["findings"])
    notes = Counter(note for shard in totals["shards"] for note in shard["notes"])
    for note, count in notes.most_common(_PRINTED_NOTES):
        print(f"Note on {count:,} of {len(totals['shards']):,} shards: {note}")
    print(f"Suspects, most suspect first: {arguments.out / SUSPECTS_FILE}")
    print(f"Each shard's counts and notes: {arguments.out / TOTALS_FILE}")
    return 0
