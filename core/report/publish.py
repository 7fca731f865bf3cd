"""Writes an audit's summary, and the output files that people and programs read."""

from dataclasses import asdict

from starlint.core.findings.stage import findings_table
from starlint.core.models.quality import held_out_quality
from starlint.core.models.runtime import Runtime
from starlint.core.store import files
from starlint.core.store.folder import FINDINGS_FILE, SUMMARY_FILE, AuditFolder
from starlint.core.store.results import FINDINGS, PREDICTIONS, SCORES, SUMMARY

from .queue import write_queue
from .spreadsheet import write_csv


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


def publish(audit: AuditFolder) -> None:
    """Writes the `OUTPUT_FILES`. A rerun writes none until it has taken the audit's place."""
    if audit.run == audit.manifest.run:
        write_queue(audit, audit.results.read(SCORES).join(audit.reviews()))
        if audit.results.has(FINDINGS):
            with files.replacing(audit.path / FINDINGS_FILE) as draft:
                write_csv(findings_table(audit), draft)
        files.write_json(audit.path / SUMMARY_FILE, audit.results.read(SUMMARY))
