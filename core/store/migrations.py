"""Brings an audit that an earlier release stored to today's format.

A migration only adds files until its last step, which replaces the manifest. If it is cut short,
the audit is still whole in its old format, and the next opening begins again.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from . import files
from .manifest import FORMAT_VERSION, Manifest, write_manifest
from .results import SUMMARY, Results
from .status import AUDIT, Status, Tasks

SUMMARY_FILE = "summary.json"


def migrate(folder: Path, manifest: Manifest) -> Manifest:
    """From format 1, which had one status for all tasks and its summary outside `results/`."""
    results = Results(folder / "results")
    with suppress(*files.DAMAGED, TypeError):  # The audit then counts as unfinished.
        results.write(SUMMARY, files.read_json(folder / SUMMARY_FILE))
    summary, tasks = results.find(SUMMARY), Tasks(folder, results.path)
    last = tasks.read(AUDIT)
    if last.task != AUDIT or (last.state == "done" and not summary):
        # The audit's last stage, where it tunes a model, is the attacks.
        finished = summary and (not summary["held_out"] or "attacks" in summary["seconds"])
        tasks.write(last)
        tasks.write(Status("done" if finished else "interrupted"))
    manifest = replace(manifest, version=FORMAT_VERSION)
    write_manifest(folder, manifest)
    return manifest
