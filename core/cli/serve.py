"""`starlint serve`: opens the dashboard."""

import argparse
import os
import socket
import subprocess
import sys
from pathlib import Path
from typing import Any

from starlint.core.errors import StarlintError
from starlint.core.store.folder import AuditFolder
from starlint.core.store.home import SERVED_AUDIT_VARIABLE

APP = Path(__file__).parents[2] / "app.py"


def add_command(commands: Any) -> None:
    parser = commands.add_parser("serve", help="open the dashboard")
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="an audit to open")
    parser.add_argument("--port", type=int, metavar="N", help="default: 8501, or the next free one")
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> int:
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(APP)]
    environment = dict(os.environ)
    if arguments.folder:
        environment[SERVED_AUDIT_VARIABLE] = str(AuditFolder(arguments.folder).path)
    if arguments.port is not None:
        _require_free(arguments.port)
        command += ["--server.port", str(arguments.port)]
    # The server takes this process's place where it can, so that no signal leaves it behind.
    if os.name == "posix":
        os.execve(sys.executable, command, environment)
    return subprocess.call(command, env=environment)


def _require_free(port: int) -> None:
    if not 0 < port < 65536:
        raise StarlintError(f"There is no port {port}. Choose one from 1 to 65535.")
    with socket.socket() as probe:
        if probe.connect_ex(("127.0.0.1", port)) == 0:
            raise StarlintError(f"Another program is using port {port}. Choose another --port.")
