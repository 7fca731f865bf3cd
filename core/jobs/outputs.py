"""Writes an audit's summary, and the output files that people and programs read."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from starlint.core.analysis.average import corrected_count
from starlint.core.analysis.reviews import review_table
from starlint.core.export.spreadsheet import QUEUE_COLUMNS, skipped_rows, write_csv
from starlint.core.models.quality import held_out_quality
from starlint.core.models.runtime import Runtime
from starlint.core.store import files
from starlint.core.store.findings import findings_table
from starlint.core.store.folder import (
    FINDINGS_FILE,
    QUEUE_FILE,
    SHOWN_COLUMNS,
    SKIPPED_FILE,
    SUMMARY_FILE,
    AuditFolder,
)
from starlint.core.store.results import FINDINGS, PREDICTIONS, SCORES, SUMMARY
from starlint.core.verdicts.log import current_verdicts

from .themes import write_themes


def summarise(runtime: Runtime, audit: AuditFolder, backwards: bool, left_out: str | None) -> None:
    """Writes `SUMMARY`, which marks the queue's order as final."""
    reading, predictions = audit.reading, audit.results.find(PREDICTIONS)
    if runtime.cache.mended:
        runtime.notes.append(
            "Part of the cache was damaged, and was computed again. Nothing is lost."
        )
    summary = reading.describe() | {
        "files": list(reading.files),
        "digest": reading.digest,
        "suspects": int(audit.results.read(SCORES)["suspect"].sum()),
        "backwards": backwards,
        "left_out": left_out,
        "notes": [*reading.notes, *dict.fromkeys(runtime.notes)],
        "settings": asdict(audit.settings),
        "models": runtime.revisions,
        "held_out": None
        if predictions is None
        else asdict(held_out_quality(predictions, reading.scale)),
        "seconds": runtime.tracker.seconds,
    }
    audit.results.write(SUMMARY, summary)


def current_summary(audit: AuditFolder) -> dict[str, Any]:
    """The stored summary, and `expected` as the verdicts so far have corrected it."""
    queue = audit.results.read(SCORES).join(audit.records(["rating"]))
    judged = review_table(queue, current_verdicts(audit), audit.scale)
    return (audit.summary() or {}) | {"expected": asdict(corrected_count(judged, audit.scale))}


def publish(audit: AuditFolder, themes: bool = True) -> None:
    """Writes the `OUTPUT_FILES`. A rerun writes none until it has taken the audit's place.

    Those of the `themes` can be left as they are, as they take a minute for a million reviews.
    """
    if audit.run == audit.manifest.run:
        queue = audit.shown_queue()
        assert queue is not None
        write_queue(audit, queue)
        if audit.results.has(FINDINGS):
            with files.replacing(audit.path / FINDINGS_FILE) as draft:
                write_csv(findings_table(audit), draft)
        if themes:
            write_themes(audit)
        publish_summary(audit)


def write_queue(audit: AuditFolder, queue: pd.DataFrame) -> None:
    """Writes `queue.csv` from the ranked `queue`, and `skipped.csv`."""
    tables = {
        QUEUE_FILE: queue[QUEUE_COLUMNS],
        SKIPPED_FILE: skipped_rows(audit.records([*SHOWN_COLUMNS, "skipped"])),
    }
    for name, table in tables.items():
        with files.replacing(audit.path / name) as draft:
            write_csv(table, draft)


def publish_summary(audit: AuditFolder) -> None:
    """Brings `summary.json` up to the verdicts, if the audit is ranked and can be written to."""
    if audit.writable and audit.summary():
        files.write_json(audit.path / SUMMARY_FILE, current_summary(audit))
