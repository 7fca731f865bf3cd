"""The stage that searches an audit for every kind of finding, and the reading of its results."""

import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.models.runtime import Runtime
from starlint.core.reviews import Column, Reading
from starlint.core.reviews.columns import quoted
from starlint.core.reviews.names import fold
from starlint.core.reviews.usable import Reviews
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import CHECKS, FINDINGS, SCORES
from starlint.core.store.tracker import Step

from .corpus import Corpus
from .kinds import Search, search


def find_all(runtime: Runtime, audit: AuditFolder, reviews: Reviews) -> None:
    runtime.tracker.plan({"findings": Step("Running the other checks", 1 + len(reviews) / 10_000)})
    with runtime.tracker.stage("findings") as progress:
        found = search(corpus_of(audit, reviews), progress)
    audit.results.write(CHECKS, found.checks)
    audit.results.write(FINDINGS, found.findings)


def load_findings(audit: AuditFolder) -> Search:
    """Needs the finished queue. An audit from before findings were stored is searched now."""
    if audit.results.has(FINDINGS):
        return Search(audit.results.read(FINDINGS), audit.results.read(CHECKS))
    return search(corpus_of(audit))


def split_column(named: Column, reading: Reading) -> Column:
    """The export's own spelling of the column that the user named."""
    for column in reading.columns:
        if fold(str(column)) == fold(str(named)):
            return column
    raise StarlintError(
        f'The export has no column "{named}" to take the splits from. Choose one of '
        f"{quoted(reading.columns)} with --split COLUMN."
    )


def corpus_of(audit: AuditFolder, reviews: Reviews | None = None) -> Corpus:
    column = audit.settings.split
    split = None if column is None else audit.original()[str(column)]
    reviews = reviews or Reviews(audit.reviews(), audit.reading.scale)
    return Corpus(audit.records(), reviews, audit.results.read(SCORES), split)


def findings_table(audit: AuditFolder) -> pd.DataFrame:
    """What `findings.csv` holds, indexed by the review."""
    findings = load_findings(audit).findings.set_index("review").rename_axis(None)
    places = audit.records().loc[findings.index, ["file", "row"]]
    return pd.concat([places, findings], axis=1)
