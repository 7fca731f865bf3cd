import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from streamlit.testing.v1 import AppTest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def draw():
    """Runs one page without a browser."""

    def run(page, audit=None):
        test = AppTest.from_file(ROOT / "pages" / f"{page}.py", default_timeout=60)
        if audit:
            test.session_state["audit"] = audit.path.name
        test.run()
        assert not test.exception, test.exception[0].value
        return test

    return run


@pytest.fixture(scope="session")
def dashboard(home):
    """The address of a real server, started as the README says."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    options = ["--server.port", str(port), "--server.headless", "true"]
    command = [sys.executable, "-m", "streamlit", "run", ROOT / "app.py", *options]
    with subprocess.Popen(command) as server:
        while server.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
        server.terminate()


@pytest.fixture(scope="session")
def browser():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        missing = pytest.fail if os.environ.get("CI") else pytest.skip
        missing("needs Chromium or Chrome on PATH, or its path in CHROMIUM")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def tab(browser, dashboard):
    """A new browser tab, in which `goto("/triage")` reaches the dashboard."""
    with browser.new_context(
        base_url=dashboard, viewport={"width": 1280, "height": 900}
    ) as context:
        context.set_default_timeout(60_000)
        yield context.new_page()
