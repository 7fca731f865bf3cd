"""What commands print of an audit: its jobs' progress, on standard error, and its counts."""

import sys
import time
from pathlib import Path
from typing import Any

from starlint.core import wording
from starlint.core.audit import Audit
from starlint.core.store.folder import AuditFolder
from starlint.core.store.status import Status

# In a log, a line for each stage and one more now and then is enough.
_LOG_EVERY_SECONDS = 30


class ConsoleAudit(Audit):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._stage, self._printed = "", 0.0

    @property
    def store(self) -> AuditFolder:
        return self._store

    def _tell(self, note: str) -> None:
        print(f"Note: {note}", file=sys.stderr)

    def _watch(self, status: Status) -> None:
        wait = 5 if sys.stderr.isatty() else _LOG_EVERY_SECONDS
        if status.message != self._stage or time.monotonic() - self._printed > wait:
            self._stage, self._printed = status.message, time.monotonic()
            print(f"{status.share:4.0%}  {status.message}, {status.time_left}", file=sys.stderr)


def print_counts(summary: dict[str, Any], findings: dict[Any, int]) -> None:
    suspects, usable, expected = summary["suspects"], summary["usable_rows"], summary["expected"]
    print(f"Suspects: {suspects:,} of {usable:,} reviews ({wording.share(suspects, usable)})")
    print(
        f"Expected mismatches: {expected['mismatches']:,.0f} ({expected['low']:,} to "
        f"{expected['high']:,}); {expected['rated_high']:,.0f} rated high, "
        f"{expected['rated_low']:,.0f} rated low"
    )
    for kind, count in findings.items():
        if count and kind != "mismatch":
            print(f"Found {kind}: {count:,}")
    for reason, count in summary["skipped"].items():
        print(f"Skipped: {count:,} ({reason})")
