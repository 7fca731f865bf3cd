"""Stages that read a rating from each text without fine-tuning anything."""

import math
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..model import linear
from ..model.checkpoint import Checkpoint, ModelUnavailable
from ..progress import Progress
from ..settings import STAR_MODEL, STAR_MODEL_STAND_IN
from ..triage import direction, ranking
from .run import Run

if TYPE_CHECKING:
    from ..model.pretrained import PretrainedModel

# However small its share, the second opinion reads this much: models trained on a small file
# are weak, and reading all of it is cheap.
_LEAST_TOKENS = 25_000
_TEXTS_PER_PIECE = 256


@dataclass(frozen=True)
class SecondOpinion:
    leans: np.ndarray
    """In the file's own direction, and NaN for the reviews that it did not read."""
    backwards: bool


def read_words(run: Run) -> np.ndarray:
    with run.tracker.stage("words"):
        inputs = (run.texts, run.leans, run.folds)
        return run.cache.arrays("words-1", inputs, lambda: {"leans": linear.word_leans(*inputs)})[
            "leans"
        ]


def read_frozen(run: Run, activations: np.ndarray) -> np.ndarray:
    inputs = (activations, run.leans, run.folds)
    found = run.cache.arrays("ridge-1", inputs, lambda: {"leans": linear.activation_leans(*inputs)})
    return found["leans"]


def second_opinion_size(run: Run) -> int:
    """How many reviews the pretrained model reads, when others have ranked them first."""
    share = math.ceil(run.settings.budget.second_opinion_share * len(run.leans))
    return min(len(run.leans), max(share, int(_LEAST_TOKENS / run.token_estimates.mean())))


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
    """Has the pretrained model read the suspects, or every review if nothing else has."""
    suspects = np.arange(len(run.leans))
    if not opinions.columns.empty:
        contradiction = ranking.contradiction(run.leans, ranking.blend(opinions))
        suspects = np.argsort(-contradiction, kind="stable")[: second_opinion_size(run)]
    # Suspects contradict their ratings by design, so the direction is judged on other reviews.
    witnesses = direction.witnesses(run.leans, run.settings.seed)
    read = np.union1d(suspects, witnesses)
    leans = np.full(len(run.leans), np.nan)
    with run.tracker.stage("second_opinion") as progress:
        leans[read] = _pretrained_leans(run, model, run.texts.iloc[read], progress)
    backwards = direction.runs_backwards(run.leans[witnesses], leans[witnesses])
    if backwards:
        run.notes.append(direction.backwards_note(run.audit.reading.scale))
    return SecondOpinion(-leans if backwards else leans, backwards)


def _pretrained_leans(
    run: Run, checkpoint: Checkpoint, texts: pd.Series, progress: Progress
) -> np.ndarray:
    @cache
    def model() -> "PretrainedModel":
        from ..model.pretrained import PretrainedModel

        return PretrainedModel(checkpoint)

    def read(piece: list[str], progress: Progress) -> dict[str, np.ndarray]:
        return {"leans": model().read_layers(piece, progress).lean}

    return run.cache.by_text(
        "pretrained-1", checkpoint.revision, texts, read, _TEXTS_PER_PIECE, progress
    )["leans"]
