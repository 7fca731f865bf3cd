"""A real dashboard on a free port, for benchmarks and tests that drive a browser."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

_APP = Path(__file__).parent.parent / "app.py"
STREAMLIT = (sys.executable, "-m", "streamlit", "run", str(_APP))


def free_port() -> int:
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


def wait_for_port(port: int, process: subprocess.Popen) -> None:
    while process.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    raise RuntimeError(f"The server ended with status {process.returncode} before it listened.")


@contextmanager
def dashboard(
    command: Sequence[str] = (*STREAMLIT, "--server.port"),
    folder: Path | None = None,
    port: int | None = None,
    **variables: str,
) -> Iterator[str]:
    """The address of the server that `command` starts, with the port as its last argument."""
    port = port or free_port()
    environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"} | variables
    with subprocess.Popen(
        [*command, str(port)], cwd=folder, env=environment, stdout=subprocess.DEVNULL
    ) as server:
        try:
            wait_for_port(port, server)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def find_chromium() -> str | None:
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium())
