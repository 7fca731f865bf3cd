"""The stage that measures, for the top of the queue, what drives the model's reading."""

import pandas as pd

from starlint.core.models.audited import AuditedModel
from starlint.core.progress import Progress
from starlint.core.ranking.evidence import measure, readings_needed
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import EVIDENCE, SCORES

from .audited import audited_model
from .stage import Job, has_model, stage

_TOKEN_BUDGET = 100_000
# Auditors read on past the last suspect, so this many more are measured.
_BEYOND_SUSPECTS = 20
_REVIEWS_PER_PIECE = 10


@stage(
    "evidence",
    "Gathering evidence on the suspects",
    lambda work, settings: 5 + min(work.reviews, 20_000) / 800,
    when=has_model,
)
def gather_evidence(job: Job, progress: Progress, reviews: list[int] | None = None) -> None:
    """Writes `EVIDENCE` for the top of the queue, or adds `reviews` to it."""
    runtime, audit = job.runtime, job.audit
    chosen = _within_budget(job, _top_of_queue(audit) if reviews is None else reviews)
    found = [None if reviews is None else audit.results.find(EVIDENCE)]
    model, texts, pieces = audited_model(runtime, audit), chosen.unique().tolist(), []
    for start in range(0, len(texts), _REVIEWS_PER_PIECE):
        piece = texts[start : start + _REVIEWS_PER_PIECE]
        measured = runtime.cache.table(_evidence, model, piece, audit.settings.seed)
        pieces.append(measured.set_axis(piece))
        progress((start + len(piece)) / len(texts))
    if pieces:
        found.append(pd.concat(pieces).loc[chosen].set_axis(chosen.index))
        evidence = pd.concat(found)
        audit.results.write(EVIDENCE, evidence[~evidence.index.duplicated(keep="last")])


def _evidence(model: AuditedModel, texts: list[str], seed: int) -> pd.DataFrame:
    return measure(model.rough or model.victim, texts, seed)


def _top_of_queue(audit: AuditFolder) -> list[int]:
    scores = audit.results.read(SCORES)
    return scores.index[: scores["suspect"].sum() + _BEYOND_SUSPECTS].tolist()


def _within_budget(job: Job, wanted: list[int]) -> pd.Series:
    """The texts of the first of `wanted`."""
    texts = job.reviews.texts.loc[wanted]
    tokens = job.reviews.tokens[job.reviews.index.get_indexer(texts.index)]
    return texts[
        (tokens * texts.map(readings_needed) * ~texts.duplicated()).cumsum() <= _TOKEN_BUDGET
    ]
