"""`starlint inspect`: how a file is read, without auditing it."""

import argparse
import json
from typing import Any

from starlint.core.reviews.names import shown

from .export_options import add_reading_arguments, read_files


def add_command(commands: Any) -> None:
    parser = commands.add_parser("inspect", help="show how an export is read")
    add_reading_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> int:
    described = read_files(arguments).reading.describe()
    if arguments.json:
        print(json.dumps(described, indent=2))
        return 0
    notes, (low, high) = described.pop("notes"), described["scale"]
    described["text_columns"] = ", ".join(map(shown, described["text_columns"]))
    described["scale"] = f"{low} to {high}"
    described["skipped"] = "; ".join(f"{n} ({why})" for why, n in described["skipped"].items())
    for name, value in described.items():
        said = "none" if value in (None, "") else shown(value) if "column" in name else value
        print(f"{name.replace('_', ' '):<16}{said}")
    for note in notes:
        print(f"Note: {note}")
    return 0
