"""The stage that searches an audit for every kind of finding, and the reading of its results."""

from functools import lru_cache
from pathlib import Path

import pandas as pd

from starlint.core.models.runtime import Runtime
from starlint.core.reviews.usable import Reviews
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import CHECKS, FINDINGS, SCORES
from starlint.core.store.tracker import Step

from .corpus import Corpus
from .kinds import Search, search


def find_all(runtime: Runtime, audit: AuditFolder, reviews: Reviews) -> None:
    runtime.tracker.plan({"findings": Step("Running the other checks", 1 + len(reviews) / 10_000)})
    with runtime.tracker.stage("findings") as progress:
        found = search(_corpus(audit, reviews), progress)
    audit.results.write(CHECKS, found.checks)
    audit.results.write(FINDINGS, found.findings)


def load_findings(audit: AuditFolder) -> Search:
    """Needs the finished queue. An audit from before findings were stored is searched now."""
    if audit.results.has(FINDINGS):
        return Search(audit.results.read(FINDINGS), audit.results.read(CHECKS))
    return _search_unstored(audit.path, audit.created, audit.stamp())


@lru_cache(maxsize=2)
def _search_unstored(path: Path, *version: object) -> Search:
    audit = AuditFolder(path)
    return search(_corpus(audit, Reviews(audit.reviews(), audit.reading.scale)))


def splits_of(audit: AuditFolder) -> pd.Series:
    if audit.settings.split is None:
        return audit.records(["file"])["file"]
    return audit.original()[str(audit.settings.split)].str.strip().str.lower()


def _corpus(audit: AuditFolder, reviews: Reviews) -> Corpus:
    return Corpus(audit.records(), reviews, audit.results.read(SCORES), splits_of(audit))


def findings_table(audit: AuditFolder) -> pd.DataFrame:
    """What `findings.csv` holds, indexed by the review."""
    findings = load_findings(audit).findings.set_index("review").rename_axis(None)
    places = audit.records().loc[findings.index, ["file", "row"]]
    return pd.concat([places, findings], axis=1)
