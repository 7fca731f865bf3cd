"""An audit as the commands use it: its progress and notes go to standard error."""

import argparse
import sys
import time
from pathlib import Path
from typing import TypeAlias

from starlint.core.audit import Audit
from starlint.core.audit.jobs import Status

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
"""What a command adds its parser to."""

# In a log, a line for each stage and one more now and then is enough.
_LOG_EVERY_SECONDS = 30


class ConsoleAudit(Audit):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._stage, self._printed = "", 0.0

    def run(self, ray: str | None, device: str | None) -> None:
        """Runs or resumes the audit on a `device`, or with the cluster at the address `ray`."""
        self._run(ray=ray, device=device)

    def _tell(self, note: str) -> None:
        print(f"Note: {note}", file=sys.stderr)

    def _watch(self, status: Status) -> None:
        wait = 5 if sys.stderr.isatty() else _LOG_EVERY_SECONDS
        if status.message != self._stage or time.monotonic() - self._printed > wait:
            self._stage, self._printed = status.message, time.monotonic()
            print(f"{status.share:4.0%}  {status.message}, {status.time_left}", file=sys.stderr)
