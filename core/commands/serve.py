"""`starlint serve`: opens the dashboard."""

import argparse
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

from ..errors import StarlintError
from ..workspace.folder import AuditFolder
from ..workspace.home import SERVED_AUDIT_VARIABLE

APP = Path(__file__).parents[2] / "app.py"


def add_command(commands: Any) -> None:
    parser = commands.add_parser("serve", help="open the dashboard")
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="an audit to open")
    parser.add_argument("--port", type=int, metavar="N", help="default: 8501, or the next free one")
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> int:
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(APP)]
    if arguments.port is not None:
        if not 0 < arguments.port < 65536:
            raise StarlintError(f"There is no port {arguments.port}. Choose one from 1 to 65535.")
        command += ["--server.port", str(arguments.port)]
    environment = dict(os.environ)
    if arguments.folder:
        environment[SERVED_AUDIT_VARIABLE] = str(AuditFolder(arguments.folder).path)
    with subprocess.Popen(command, env=environment) as server:
        # Stopping this process stops the server too.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: server.terminate())
    if server.returncode > 0:
        raise StarlintError("The dashboard could not start; Streamlit gives the reason above.")
    return 0
