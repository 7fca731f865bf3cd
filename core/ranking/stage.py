"""Stages that read a rating from each text without fine-tuning anything."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from starlint.core.models import linear
from starlint.core.models.checkpoint import Checkpoint, ModelUnavailable
from starlint.core.models.cluster import Reader
from starlint.core.models.folds import MIN_TEXTS, assign_folds
from starlint.core.models.languages import reads
from starlint.core.models.run import Run
from starlint.core.progress import Progress
from starlint.core.reviews.languages import UNKNOWN, language_name
from starlint.core.settings import STAR_MODEL, STAR_MODEL_STAND_IN

from . import direction
from . import score as ranking

_TEXTS_PER_PIECE = 256


@dataclass(frozen=True)
class SecondOpinion:
    leans: np.ndarray
    """In the file's own direction, and NaN for the reviews that it did not read."""
    backwards: bool


def read_words(run: Run) -> np.ndarray:
    with run.tracker.stage("words"):
        # Folds of its own, so that the first queue waits for no model's download.
        inputs = (run.texts, run.leans, assign_folds(run.texts, run.leans, run.settings.seed))
        found = run.cache.arrays(
            "words-1", inputs, lambda: {"leans": linear.word_leans(*inputs, run.cluster)}
        )
    # It knows only the file's own words, so it reads no language that is rare there.
    rare = run.languages.map(run.languages.value_counts()) < MIN_TEXTS
    usual = run.languages.isin([UNKNOWN, *run.languages[run.languages != UNKNOWN].mode()])
    return np.where(rare & ~usual, np.nan, found["leans"])


def read_frozen(run: Run, activations: np.ndarray) -> np.ndarray:
    inputs = (activations, run.leans, run.folds)
    found = run.cache.arrays("ridge-1", inputs, lambda: {"leans": linear.activation_leans(*inputs)})
    return found["leans"]


def find_star_model(run: Run) -> Checkpoint:
    try:
        return run.find(run.settings.star_model)
    except ModelUnavailable as error:
        if run.settings.star_model != STAR_MODEL:
            raise
        try:
            stand_in = run.find(STAR_MODEL_STAND_IN)
        except ModelUnavailable:
            raise error from None
    run.notes.append(
        f"The star model {STAR_MODEL} could not be downloaded, so {STAR_MODEL_STAND_IN} gave the "
        "second opinion in its place. It reads English only."
    )
    return stand_in


def second_opinion(run: Run, model: Checkpoint, opinions: pd.DataFrame) -> SecondOpinion:
    """Has the pretrained model read the suspects, and every review that no other model has."""
    readable, so_far = reads(model.name, run.languages).to_numpy(), ranking.blend(opinions)
    ranked = np.argsort(-ranking.contradiction(run.leans, so_far), kind="stable")
    suspects = ranked[readable[ranked]][: run.workload.read_twice(run.settings)]
    suspects = np.union1d(suspects, np.flatnonzero(readable & np.isnan(so_far)))
    # Suspects contradict their ratings by design, so the direction is judged on other reviews.
    witnesses = direction.witnesses(run.leans * readable, run.settings.seed)
    read = np.union1d(suspects, witnesses)
    leans = np.full(len(run.leans), np.nan)
    with run.tracker.stage("second_opinion") as progress:
        if len(read):
            leans[read] = pretrained_leans(run, model, run.texts.iloc[read], progress)
    _name_unread(run, np.isnan(so_far) & np.isnan(leans))
    backwards = direction.runs_backwards(run.leans[witnesses], leans[witnesses])
    if backwards:
        run.notes.append(direction.backwards_note(run.audit.reading.scale))
    return SecondOpinion(-leans if backwards else leans, backwards)


def _name_unread(run: Run, unread: np.ndarray) -> None:
    counts = run.languages[unread].map(language_name).value_counts()
    if len(counts):
        listed = ", ".join(f"{language} ({count:,})" for language, count in counts.items())
        run.notes.append(
            f"No model in this audit reads these reviews' languages, so they were not judged and "
            f"end the queue: {listed}. To judge them, name a star model that reads them."
        )


def pretrained_leans(
    run: Run, checkpoint: Checkpoint, texts: pd.Series, progress: Progress
) -> np.ndarray:
    load = partial(_skimmer, checkpoint)
    inputs = checkpoint.revision
    return run.read_texts("pretrained-1", inputs, texts, load, _TEXTS_PER_PIECE, progress)["leans"]


def _skimmer(checkpoint: Checkpoint) -> Reader:
    from starlint.core.models.pretrained import PretrainedModel

    model = PretrainedModel(checkpoint.here())
    return lambda texts, progress: {"leans": model.skim(texts, progress)}
