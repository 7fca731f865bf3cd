"""The `starlint` command: progress to standard error, results to standard output."""

import argparse
import io
import os
import socket
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from starlint.core.audit.dashboard import serve_audit
from starlint.core.errors import StarlintError, explain

from .auditing import add_audit, add_inspect, add_shards
from .console import Commands
from .results import (
    add_attack,
    add_clean,
    add_compare,
    add_delete,
    add_detect,
    add_export_model,
    add_report,
)

USER_ERROR = 2
INTERRUPTED = 130
APP = Path(__file__).parents[2] / "app.py"


def build_parser() -> argparse.ArgumentParser:
    """The parser of every command.

    It is argparse's, as an option of click or typer can't take a list such as `--drop a b`.
    """
    parser = argparse.ArgumentParser(
        prog="starlint", description="Find the reviews whose stars contradict their text."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for add in (add_serve, add_inspect, add_audit, add_shards):
        add(commands)
    for add in (add_attack, add_detect, add_compare, add_report, add_clean):
        add(commands)
    for add in (add_export_model, add_delete):
        add(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command and returns its exit status. `argv` is the process's own by default."""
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


def add_serve(commands: Commands) -> None:
    """Adds `starlint serve` to the `commands`."""
    parser = commands.add_parser("serve", help="open the dashboard")
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="an audit to open")
    parser.add_argument("--port", type=int, metavar="N", help="default: 8501, or the next free one")
    parser.set_defaults(run=_serve)


def _serve(arguments: argparse.Namespace) -> int:
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(APP)]
    if arguments.folder:
        serve_audit(arguments.folder)
    if arguments.port is not None:
        _require_free(arguments.port)
        command += ["--server.port", str(arguments.port)]
    # The server takes this process's place where it can, so that no signal leaves it behind.
    if os.name == "posix":
        os.execv(sys.executable, command)
    return subprocess.call(command)


def _require_free(port: int) -> None:
    if not 0 < port < 65536:
        raise StarlintError(f"There is no port {port}. Choose one from 1 to 65535.")
    with socket.socket() as probe:
        if probe.connect_ex(("127.0.0.1", port)) == 0:
            raise StarlintError(f"Another program is using port {port}. Choose another --port.")
