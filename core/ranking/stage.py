"""The stage that gathers every reader's leans."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from starlint.core.models import linear
from starlint.core.models.checkpoint import Checkpoint, ModelUnavailable
from starlint.core.models.cluster import Cluster
from starlint.core.models.folds import MIN_TEXTS
from starlint.core.models.languages import reads
from starlint.core.models.runtime import Runtime
from starlint.core.models.stage import ModelOutputs
from starlint.core.progress import Progress
from starlint.core.reviews.languages import UNKNOWN, language_name
from starlint.core.reviews.usable import Reviews
from starlint.core.settings import STAR_MODEL, STAR_MODEL_STAND_IN, Settings
from starlint.core.store.cache import TextFunction
from starlint.core.store.files import Arrays

from . import direction
from . import score as ranking
from .plan import Workload

_TEXTS_PER_PIECE = 256


@dataclass(frozen=True)
class SecondOpinion:
    leans: np.ndarray
    """In the file's own direction, and NaN for the reviews that it did not read."""
    backwards: bool


def read_words(runtime: Runtime, reviews: Reviews, folds: np.ndarray) -> np.ndarray:
    with runtime.tracker.stage("words"):
        inputs = (reviews.texts, reviews.given, folds)
        found = runtime.cache.arrays(_word_leans, *inputs, cluster=runtime.cluster)
    # It knows only the file's own words, so it reads no language that is rare there.
    rare = reviews.languages.map(reviews.languages.value_counts()) < MIN_TEXTS
    usual = reviews.languages.isin(
        [UNKNOWN, *reviews.languages[reviews.languages != UNKNOWN].mode()]
    )
    return np.where(rare & ~usual, np.nan, found["leans"])


def _word_leans(
    texts: pd.Series, given: np.ndarray, folds: np.ndarray, cluster: Cluster | None
) -> Arrays:
    return {"leans": linear.word_leans(texts, given, folds, cluster)}


def read_outputs(
    runtime: Runtime, reviews: Reviews, folds: np.ndarray, settings: Settings, outputs: ModelOutputs
) -> pd.DataFrame:
    """The leans of the tuned models, and of a ridge head on the encoder before tuning."""
    frozen = runtime.cache.arrays(_frozen_leans, outputs.frozen_last, reviews.given, folds)
    leans = pd.DataFrame({"frozen": frozen["leans"], "tuned": outputs.leans}, reviews.index)
    return leans[reads(settings.model, reviews.languages)]


def _frozen_leans(activations: np.ndarray, given: np.ndarray, folds: np.ndarray) -> Arrays:
    return {"leans": linear.activation_leans(activations, given, folds)}


def find_star_model(runtime: Runtime, settings: Settings) -> Checkpoint:
    try:
        return runtime.find(settings.star_model)
    except ModelUnavailable as error:
        if settings.star_model != STAR_MODEL:
            raise
        try:
            stand_in = runtime.find(STAR_MODEL_STAND_IN)
        except ModelUnavailable:
            raise error from None
    runtime.notes.append(
        f"The star model {STAR_MODEL} could not be downloaded, so {STAR_MODEL_STAND_IN} gave the "
        "second opinion in its place. It reads English only."
    )
    return stand_in


def second_opinion(
    runtime: Runtime,
    reviews: Reviews,
    settings: Settings,
    model: Checkpoint,
    opinions: pd.DataFrame,
) -> SecondOpinion:
    """Has the pretrained model read the suspects, and every review that no other model has."""
    readable, so_far = reads(model.name, reviews.languages).to_numpy(), ranking.blend(opinions)
    ranked = np.argsort(-ranking.contradiction(reviews.given, so_far), kind="stable")
    suspects = ranked[readable[ranked]][: Workload.of(reviews).read_twice(settings)]
    suspects = np.union1d(suspects, np.flatnonzero(readable & np.isnan(so_far)))
    # Suspects contradict their ratings by design, so the direction is judged on other reviews.
    witnesses = direction.witnesses(reviews.given * readable, settings.seed)
    read = np.union1d(suspects, witnesses)
    leans = np.full(len(reviews.given), np.nan)
    with runtime.tracker.stage("second_opinion") as progress:
        if len(read):
            leans[read] = pretrained_leans(runtime, model, reviews.texts.iloc[read], progress)
    _name_unread(runtime, reviews, np.isnan(so_far) & np.isnan(leans))
    backwards = direction.runs_backwards(reviews.given[witnesses], leans[witnesses])
    if backwards:
        runtime.notes.append(direction.backwards_note(reviews.scale))
    return SecondOpinion(-leans if backwards else leans, backwards)


def _name_unread(runtime: Runtime, reviews: Reviews, unread: np.ndarray) -> None:
    counts = reviews.languages[unread].map(language_name).value_counts()
    if len(counts):
        listed = ", ".join(f"{language} ({count:,})" for language, count in counts.items())
        runtime.notes.append(
            f"No model in this audit reads these reviews' languages, so they were not judged and "
            f"end the queue: {listed}. To judge them, name a star model that reads them."
        )


def pretrained_leans(
    runtime: Runtime, checkpoint: Checkpoint, texts: pd.Series, progress: Progress
) -> np.ndarray:
    load = partial(_skimmer, checkpoint)
    return runtime.read_texts(load, texts, _TEXTS_PER_PIECE, progress)["leans"]


def _skimmer(checkpoint: Checkpoint) -> TextFunction:
    from starlint.core.models.pretrained import PretrainedModel

    model = PretrainedModel(checkpoint.here())
    return lambda texts, progress: {"leans": model.skim(texts, progress)}
