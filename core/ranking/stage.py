"""The stage that ranks an audit's reviews, and the same ranking for texts without an audit."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.models import stage as models
from starlint.core.models.audited import Tuning
from starlint.core.models.checkpoint import ModelUnavailable
from starlint.core.models.folds import assign_folds, why_untrainable
from starlint.core.models.languages import sampled_languages
from starlint.core.models.runtime import Runtime
from starlint.core.models.sampling import learning_rows, sampled_rows
from starlint.core.reviews.usable import Reviews
from starlint.core.settings import ENCODER, Settings
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import SCORES

from .cascade import first_rows, frozen_leans
from .judges import find_judges, model_reader
from .opinions import Opinions, consult, only_readable, read_frozen, read_words
from .plan import Workload, plan_queue
from .predictions import predicted_leans
from .reasons import score_reviews


@dataclass(frozen=True)
class Ranking:
    reviews: Reviews
    opinions: Opinions
    outputs: models.ModelOutputs | None
    """What the tuned models, or the user's own, make of the reviews that they have read."""
    left_out: str | None
    """Why no model could be trained."""

    def scores(self, surprise: pd.DataFrame | None = None) -> pd.DataFrame:
        ratings, scale = self.reviews.table["rating"], self.reviews.scale
        return score_reviews(ratings, scale, self.opinions.leans, surprise, self.opinions.backwards)


def rank_audit(runtime: Runtime, audit: AuditFolder, reviews: Reviews) -> Ranking:
    """Writes `SCORES`, first by the word model and then by all readers, and the tuned models."""
    settings, own = audit.settings, None
    if settings.predictions is not None:
        own = predicted_leans(audit.original(), settings.predictions, reviews)

    def show_first(leans: pd.DataFrame) -> None:
        if not audit.results.has(SCORES):
            audit.results.write(
                SCORES, score_reviews(reviews.table["rating"], reviews.scale, leans)
            )

    tunes = settings.budget.training_tokens and not settings.as_is
    reused = _earlier_tuning(runtime, audit) if tunes else None
    ranking = rank(runtime, reviews, settings, own, reused, show_first)
    if ranking.outputs:
        models.save_models(audit, ranking.outputs)
    # An audit that is run again keeps its surprise scores until the new ones are there.
    earlier = audit.results.find(SCORES)
    audit.results.write(SCORES, ranking.scores(None if earlier is None else earlier.sort_index()))
    return ranking


def rank(
    runtime: Runtime,
    reviews: Reviews,
    settings: Settings,
    own: np.ndarray | None = None,
    reused: Tuning | None = None,
    show_first: Callable[[pd.DataFrame], None] = lambda leans: None,
) -> Ranking:
    """Has cheap readers read every review, and the judges their suspects.

    `own` are the leans that the user's own model predicts, and `reused` are tuned models to keep.
    `show_first` gets the leans that need no download.
    """
    work, left_out = Workload.of(reviews), why_untrainable(reviews)
    runtime.tracker.plan(plan_queue(work, settings, reuses=reused is not None))
    folds = assign_folds(reviews.copy_groups, reviews.given, settings.seed)
    leans, outputs = pd.DataFrame(index=reviews.index), None
    if own is not None:
        leans["own"] = own
    if left_out:
        runtime.notes.append(left_out)
    else:
        leans["words"] = read_words(runtime, reviews, folds)
        show_first(leans)

    # A model that can't be had should stop the audit now, not after the fine-tuning.
    judges = find_judges(runtime, settings, sampled_languages(reviews.texts))
    if settings.budget.training_tokens and not left_out:
        learning = learning_rows(reviews, folds, settings)
        rows = first_rows(reviews, leans["words"].to_numpy(), learning)
        if settings.as_is:
            outputs = models.read_as_is(runtime, reviews, folds, settings, rows)
        else:
            outputs = models.tune_and_read(runtime, reviews, folds, settings, reused, rows)
        frozen = frozen_leans(outputs.frozen_last, rows, reviews, folds, learning)
        leans["frozen"] = _spread(frozen, rows, reviews, settings.model)
        leans["tuned"] = _spread(outputs.leans, rows, reviews, settings.model)
    elif settings.as_is:
        judges["as_is"] = model_reader(runtime, runtime.find(settings.model))
    elif reused:
        rows = np.flatnonzero(sampled_rows(len(reviews), settings.seed))
        tuned = models.tune_and_read(runtime, reviews, folds, settings, reused, rows).leans
        leans["tuned"] = _spread(tuned, rows, reviews, settings.model)
    elif work.reads_frozen(settings):
        leans["frozen"] = _read_frozen_if_at_hand(runtime, reviews, folds, settings.model)

    with runtime.tracker.stage("second_opinion") as progress:
        seconds = settings.budget.judge_seconds
        opinions = consult(judges, reviews, folds, leans, seconds, settings.seed, progress)
    runtime.notes.extend(opinions.notes)
    return Ranking(reviews, opinions, outputs, left_out)


def _spread(leans: np.ndarray, rows: np.ndarray, reviews: Reviews, model: str) -> np.ndarray:
    """A lean for every review, from those of `rows`: NaN where the model did not or can't read."""
    spread = np.full(len(reviews), np.nan)
    spread[rows] = leans
    return only_readable(spread, reviews, model)


def _read_frozen_if_at_hand(
    runtime: Runtime, reviews: Reviews, folds: np.ndarray, model: str
) -> np.ndarray:
    try:
        return read_frozen(runtime, reviews, folds, runtime.find(model))
    except ModelUnavailable:
        if model != ENCODER:
            raise
    runtime.notes.append(f"{model} could not be downloaded, so the ranking is weaker.")
    return np.full(len(reviews), np.nan)


def _earlier_tuning(runtime: Runtime, audit: AuditFolder) -> Tuning | None:
    """The audit's own models, if it has them, or else those of the audit that it follows."""
    if (tuning := models.reusable_tuning(runtime, audit, audit)) or not audit.after:
        return tuning
    with suppress(StarlintError):  # That audit may have been deleted since.
        tuning = models.reusable_tuning(runtime, audit, AuditFolder(audit.after))
    runtime.notes.append(
        "The tuned models of the earlier audit were kept."
        if tuning
        else "The earlier audit has no tuned models for this scale, model and effort, so none "
        "were kept."
    )
    return tuning
