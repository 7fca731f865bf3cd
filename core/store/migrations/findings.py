"""Completes and masks the findings that an earlier release stored."""

from contextlib import suppress
from pathlib import Path

from starlint.core.errors import StarlintError
from starlint.core.findings.finding import Corpus
from starlint.core.findings.kinds import search
from starlint.core.reviews import Export
from starlint.core.reviews.masking import masked_texts
from starlint.core.reviews.records import Reviews
from starlint.core.store import files
from starlint.core.store.manifest import Run
from starlint.core.store.results import (
    CHECKS,
    FINDINGS,
    SCORES,
    SUMMARY,
    Results,
)


def add_findings(results: Results, run: Run, folder: Path) -> None:
    """Format 1 stored no findings, so a ranked audit is searched for them."""
    if results.has(FINDINGS) or not results.has(SUMMARY):
        return
    with suppress(StarlintError):  # Whoever needs a damaged file is told of it then.
        original = files.checked(files.read_table, folder / run.original_file)
        records = files.checked(files.read_table, folder / run.reviews_file)
        export = Export(reading=run.reading, original=original, records=records)
        usable = records[records["skipped"] == ""].drop(columns="skipped")
        reviews = Reviews(usable, run.reading.scale)
        found = search(Corpus.of(export, reviews, results.read(SCORES), run.settings.split))
        results.write(CHECKS, found.checks)
        results.write(FINDINGS, found.findings)


def mask_findings(results: Results) -> None:
    """Format 2's reasons quote the names of products and splits as they were read."""
    with suppress(StarlintError):
        findings = results.read(FINDINGS)
        results.write(FINDINGS, findings.assign(reason=masked_texts(findings["reason"])))
