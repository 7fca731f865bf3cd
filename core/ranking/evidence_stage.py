"""The stage that measures, for the top of the queue, what drives the model's reading."""

import pandas as pd

from starlint.core.models.audited import AuditedModel, audited_model, audited_predictions
from starlint.core.models.runtime import Runtime
from starlint.core.reviews.usable import Reviews
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import EVIDENCE, SCORES
from starlint.core.store.tracker import Step

from .evidence import measure, readings_needed

_TOKEN_BUDGET = 100_000
# Auditors read on past the last suspect, so this many more are measured.
_BEYOND_SUSPECTS = 20
_REVIEWS_PER_PIECE = 10
_TOKENS_PER_SECOND = 2500


def gather_evidence(runtime: Runtime, audit: AuditFolder, reviews: list[int] | None = None) -> None:
    """Writes `EVIDENCE` for the top of the queue, or adds `reviews` to it."""
    chosen = _within_budget(audit, _top_of_queue(audit) if reviews is None else reviews)
    runtime.tracker.plan(
        {"evidence": Step("Gathering evidence", 5 + chosen["tokens"].sum() / _TOKENS_PER_SECOND)}
    )
    found = [None if reviews is None else audit.results.find(EVIDENCE)]
    with runtime.tracker.stage("evidence") as progress:
        done = 0
        for half, judged in chosen.groupby("half"):
            texts = judged["text"].unique().tolist()
            model, pieces = audited_model(runtime, audit, half), []
            for start in range(0, len(texts), _REVIEWS_PER_PIECE):
                piece = texts[start : start + _REVIEWS_PER_PIECE]
                measured = runtime.cache.table(_evidence, model, piece, audit.settings.seed)
                pieces.append(measured.set_axis(piece))
                done += len(pieces[-1])
                progress(done / chosen["text"].nunique())
            found.append(pd.concat(pieces).loc[judged["text"]].set_axis(judged.index))
    if len(chosen):
        evidence = pd.concat(found)
        audit.results.write(EVIDENCE, evidence[~evidence.index.duplicated(keep="last")])


def _evidence(model: AuditedModel, texts: list[str], seed: int) -> pd.DataFrame:
    return measure(model.bulk, texts, seed)


def _top_of_queue(audit: AuditFolder) -> list[int]:
    scores = audit.results.read(SCORES)
    return scores.index[: scores["suspect"].sum() + _BEYOND_SUSPECTS].tolist()


def _within_budget(audit: AuditFolder, wanted: list[int]) -> pd.DataFrame:
    """The first of `wanted`, each with the `half` whose model did not train on it."""
    reviews = Reviews(audit.reviews(), audit.scale)
    half = (~audited_predictions(audit)["held_out"]).astype(int)
    half = half.reindex(reviews.index, fill_value=0)  # Neither trained on what neither has read.
    every = pd.DataFrame({"text": reviews.texts, "half": half, "tokens": reviews.tokens})
    chosen = every.loc[wanted]
    chosen["tokens"] *= chosen["text"].map(readings_needed) * ~chosen["text"].duplicated()
    return chosen[chosen["tokens"].cumsum() <= _TOKEN_BUDGET]
