"""The `starlint` command: progress to standard error, results to standard output."""

import argparse
import io
import sys
from collections.abc import Sequence

from starlint.core.errors import explain

from . import attack, audit, clean, compare, delete, detect, inspect, report, serve, shards

USER_ERROR, INTERRUPTED = 2, 130


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="starlint", description="Find the reviews whose stars contradict their text."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in (serve, inspect, audit, shards, attack, detect, compare, report, clean, delete):
        command.add_command(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows has an old encoding, which lacks most of the world's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return arguments.run(arguments)
    except Exception as error:
        if (message := explain(error)) is None:
            raise
        print(f"starlint: {message}", file=sys.stderr)
        return USER_ERROR
    except KeyboardInterrupt:
        print("\nstarlint: stopped. Run the same command again to resume.", file=sys.stderr)
        return INTERRUPTED
