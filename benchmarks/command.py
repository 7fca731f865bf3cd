"""Times `starlint audit` as a user runs it: a process of its own, from its start."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from starlint.core.store.folder import SUMMARY_FILE, AuditFolder

STARLINT = [
    sys.executable,
    "-c",
    "import sys; from starlint.core.cli import main; sys.exit(main())",
]


@dataclass(frozen=True)
class Timing:
    """Seconds until each result was on disk."""

    audit: AuditFolder
    first_queue: float
    final_queue: float
    finished: float
    gigabytes: float
    """The most memory that the process held, looked at ten times a second."""

    def __str__(self) -> str:
        return (
            f"first queue {self.first_queue:.1f} s, final queue {self.final_queue:.0f} s, ended "
            f"{self.finished:.0f} s, {self.gigabytes:.2f} GB\n"
            f"  by stage: {(self.audit.summary() or {})['seconds']}"
        )


def timed_audit(
    export: Path, home: Path, name: str, effort: str, *flags: str, whole: bool = True
) -> Timing:
    """The audit goes among those of `home`, and finds only what that home's cache holds.

    Unless it is to be `whole`, it is stopped once its queue is final.
    """
    out = home / "audits" / name
    if out.exists():
        raise SystemExit(f"{out} exists, and would make the audit look quicker. Delete it.")
    command = [*STARLINT, "audit", str(export), "--out", str(out), "--effort", effort, *flags]
    awaited = ["results/*/scores.parquet", SUMMARY_FILE]
    started, peak, times = time.monotonic(), 0, []
    environment = os.environ | {"STARLINT_HOME": str(home)}
    process = psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        if awaited and any(out.glob(awaited[0])):
            times.append(time.monotonic() - started)
            awaited.pop(0)
        if not (awaited or whole):
            process.kill()
        time.sleep(0.1)
    if process.returncode and (awaited or whole):
        raise subprocess.CalledProcessError(process.returncode, command)
    first, final, finished, *_ = times + [time.monotonic() - started] * 3
    return Timing(AuditFolder(out), first, final, finished, peak / 1e9)
