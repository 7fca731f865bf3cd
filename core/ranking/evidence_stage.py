"""The stage that measures, for the top of the queue, what drives the model's reading."""

from functools import cache, partial

import pandas as pd

from starlint.core.models.audited import audited_key, audited_model, audited_predictions
from starlint.core.models.run import Run
from starlint.core.store.tracker import Step

from .evidence import measure, readings_needed

_TOKEN_BUDGET = 100_000
# Auditors read on past the last suspect, so this many more are measured.
_BEYOND_SUSPECTS = 20
_REVIEWS_PER_PIECE = 10
_TOKENS_PER_SECOND = 2500


def gather(run: Run, reviews: list[int] | None = None) -> None:
    """Writes the table `evidence` for the top of the queue, or adds `reviews` to it."""
    audited_predictions(run)  # Says why, if there is no tuned model.
    chosen = _within_budget(run, _top_of_queue(run) if reviews is None else reviews)
    run.tracker.plan(
        {"evidence": Step("Gathering evidence", 5 + chosen["tokens"].sum() / _TOKENS_PER_SECOND)}
    )
    model, model_key = cache(partial(audited_model, run)), cache(partial(audited_key, run))

    def measure_piece(half: int, texts: list[str]) -> pd.DataFrame:
        inputs = (model_key(half), texts, run.settings.seed)
        return run.cache.table(
            "evidence-1", inputs, lambda: measure(model(half), texts, run.settings.seed)
        ).set_axis(texts)

    found = [None if reviews is None else run.audit.table("evidence")]
    with run.tracker.stage("evidence") as progress:
        done = 0
        for half, judged in chosen.groupby("half"):
            texts = judged["text"].unique().tolist()
            pieces = []
            for start in range(0, len(texts), _REVIEWS_PER_PIECE):
                pieces.append(measure_piece(half, texts[start : start + _REVIEWS_PER_PIECE]))
                done += len(pieces[-1])
                progress(done / chosen["text"].nunique())
            found.append(pd.concat(pieces).loc[judged["text"]].set_axis(judged.index))
    if len(chosen):
        evidence = pd.concat(found)
        run.audit.write_table("evidence", evidence[~evidence.index.duplicated(keep="last")])


def _top_of_queue(run: Run) -> list[int]:
    scores = run.audit.table("scores")
    assert scores is not None
    return scores.index[: scores["suspect"].sum() + _BEYOND_SUSPECTS].tolist()


def _within_budget(run: Run, reviews: list[int]) -> pd.DataFrame:
    """The first of `reviews`, each with the `half` whose model did not train on it."""
    half = (~audited_predictions(run)["held_out"]).astype(int)
    every = pd.DataFrame({"text": run.texts, "half": half, "tokens": run.token_estimates})
    chosen = every.loc[reviews]
    chosen["tokens"] *= chosen["text"].map(readings_needed) * ~chosen["text"].duplicated()
    return chosen[chosen["tokens"].cumsum() <= _TOKEN_BUDGET]
