"""The stage that reads the newest reviews for the reasons to answer them."""

from starlint.core.analysis.urgency import reason_probabilities
from starlint.core.progress import Progress
from starlint.core.settings import Settings
from starlint.core.store.results import REPLY_REASONS
from starlint.core.themes.clauses import passages_of

from .stage import Job, Workload, stage
from .themes import leaning_reviews, sentence_reader

# Complaints get the themes' budget. Few other reviews need an answer, so they get this share more.
_OTHERS_SHARE = 1 / 3
_TOKENS_PER_SECOND = 25_000


def _seconds(work: Workload, settings: Settings) -> float:
    return 1 + min(work.tokens / 2, settings.budget.theme_tokens) / _TOKENS_PER_SECOND


@stage("replies", "Finding the urgent reviews", _seconds)
def find_reasons(job: Job, progress: Progress) -> None:
    """Writes `REPLY_REASONS` for as many reviews as the budget allows, from the newest back."""
    audit, others = job.audit, job.reviews.table[["date"]].assign(tokens=job.reviews.tokens)
    reviews = leaning_reviews(job).join(others).sort_index()
    reviews = reviews.sort_values("date", ascending=False, kind="stable")
    shares = reviews["complaint"].map({True: 1, False: _OTHERS_SHARE})
    spent = reviews.groupby("complaint")["tokens"].cumsum()
    read = reviews["text"][spent <= shares * audit.settings.budget.theme_tokens]
    found = reason_probabilities(passages_of(read), sentence_reader(job, progress))
    audit.results.write(REPLY_REASONS, found.reindex(read.index, fill_value=0))
