"""The `starlint` command: progress to standard error, results to standard output."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec

from .errors import StarlintError

USER_ERROR, INTERRUPTED = 2, 130


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="starlint", description="Find the reviews whose stars contradict their text."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in ("serve", "inspect", "audit", "attack", "detect", "report"):
        if find_spec(f".commands.{name}", __package__):
            import_module(f".commands.{name}", __package__).add_command(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    try:
        return arguments.run(arguments)
    except (StarlintError, OSError) as error:
        print(f"starlint: {error}", file=sys.stderr)
        return USER_ERROR
    except KeyboardInterrupt:
        print("\nstarlint: stopped. Run the same command again to resume.", file=sys.stderr)
        return INTERRUPTED
