"""The stage that searches an audit for every kind of finding."""

from starlint.core.findings.finding import Corpus
from starlint.core.findings.kinds import search
from starlint.core.progress import Progress, no_progress
from starlint.core.reviews import Export
from starlint.core.reviews.records import Reviews
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import CHECKS, FINDINGS, SCORES

from .stage import Job, stage

_REVIEWS_PER_SECOND = 10_000


@stage(
    "findings",
    "Running the other checks",
    lambda work, settings: 1 + work.reviews / _REVIEWS_PER_SECOND,
)
def find_all(job: Job, progress: Progress) -> None:
    """Searches the ranked audit for every kind of finding."""
    store_findings(job.audit, job.reviews, progress)


def store_findings(audit: AuditFolder, reviews: Reviews, progress: Progress = no_progress) -> None:
    """Writes `CHECKS` and `FINDINGS` for an `audit` whose `reviews` are ranked."""
    export = Export(reading=audit.reading, original=audit.original(), records=audit.records())
    scores = audit.results.read(SCORES)
    corpus = Corpus.of(export, reviews, scores, audit.settings.split, audit.id_column)
    found = search(corpus, progress)
    audit.results.write(CHECKS, found.checks)
    audit.results.write(FINDINGS, found.findings)
