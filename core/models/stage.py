"""Stages that fine-tune two models, each on half of the reviews, and read every review with them.

Model `h` trains on the other half and judges half `h`. Model 0 is the audited model: the one
whose curves are shown, which is attacked, and whose activations are mapped.
"""

import math
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from starlint.core.progress import Progress, part
from starlint.core.settings import Settings
from starlint.core.store.activations import last_frozen
from starlint.core.store.cache import digest
from starlint.core.store.files import Arrays

from .checkpoint import Checkpoint
from .cluster import Reader
from .lineage import HALVES, TUNING
from .run import Run

if TYPE_CHECKING:
    from .encoder import Encoder

_CURVE_REVIEWS = 200
_TEXTS_PER_PIECE = 1024


@dataclass(frozen=True)
class Half:
    """What one tuned model makes of every review, those it trained on too."""

    judged: np.ndarray
    """Whether the review is one that this model never trained on."""
    lean: np.ndarray
    high: np.ndarray
    activations: np.ndarray


@dataclass(frozen=True)
class Extraction:
    halves: list[Half]
    frozen_last: np.ndarray
    """The last layer's activations before fine-tuning."""

    @property
    def leans(self) -> np.ndarray:
        """Each review's lean by the model that did not train on it."""
        first, second = self.halves
        return np.where(first.judged, first.lean, second.lean)


def quarter_layers(depth: int) -> list[int]:
    """The layers whose activations before fine-tuning are kept, as `frozen-LAYER`."""
    return sorted({math.ceil(depth * quarter / 4) for quarter in (1, 2, 3, 4)})


def fine_tune(run: Run) -> list[Arrays]:
    """The weights of both models."""
    if run.lineage.inherited:
        run.notes.append(
            "An earlier export held nearly all of these reviews, so its tuned models were kept. "
            "To tune new ones, choose another seed."
        )
    with run.tracker.stage("fine_tuning") as progress:
        models = [
            run.cache.arrays(
                TUNING,
                (run.lineage.origin, half),
                partial(_tune, run, half, part(progress, half / 2, (half + 1) / 2)),
            )
            for half in HALVES
        ]
    run.audit.write_table("curves", pd.DataFrame.from_records(models[0].pop("curves")))
    for half, weights in zip(HALVES, models, strict=True):
        run.audit.write_arrays(f"weights-{half}", weights)
    return models


def extract(run: Run, weights: list[Arrays]) -> Extraction:
    def here() -> Reader:
        """With the encoder that still holds its trunk's output for the training texts."""
        return partial(_read, run.encoder, weights, run.settings.layer)

    elsewhere = partial(_reader, run.checkpoint, run.settings, weights)
    with run.tracker.stage("activations") as progress:
        found = run.read_texts(
            "activations-1",
            digest((run.encoder_key, weights, run.settings.layer)),
            run.texts,
            elsewhere if run.cluster else here,
            _TEXTS_PER_PIECE,
            progress,
        )
    if "encoder" in vars(run):
        run.encoder.forget()
    halves = [
        Half(run.folds % 2 == h, *(found.pop(f"{name}-{h}") for name in ("lean", "high", "tuned")))
        for h in HALVES
    ]
    run.audit.write_arrays("activations", {"tuned": halves[0].activations, **found})
    return Extraction(halves, found[last_frozen(found)])


def _tune(run: Run, half: int, progress: Progress) -> Arrays:
    from . import tuning

    encoder, budget = run.encoder, run.settings.budget.training_tokens
    order = np.random.default_rng(run.settings.seed).permutation(len(run.leans))
    judged = run.folds[order] % 2 == half

    def examples(rows: np.ndarray) -> tuning.Examples:
        return tuning.Examples(encoder.tokenize(run.texts.iloc[rows].tolist()), run.leans[rows])

    # No text is shorter than a token, so more rows than the budget's tokens can't fit.
    training = examples(order[~judged][:budget]).within(budget)
    held_out = examples(order[judged][: _CURVE_REVIEWS if half == 0 else 0])
    with encoder.in_bulk():
        model, curves = tuning.fine_tune(
            encoder, training, held_out, budget, run.settings.seed, progress
        )
    if not curves:
        return model.weights()
    return model.weights() | {"curves": pd.DataFrame(curves).to_records(index=False)}


def _reader(checkpoint: Checkpoint, settings: Settings, weights: list[Arrays]) -> Reader:
    from .encoder import Encoder

    encoder = Encoder(checkpoint.here(), settings.budget.tuned_layers)
    settings.check_layer(encoder.depth)
    return partial(_read, encoder, weights, settings.layer)


def _read(
    encoder: "Encoder",
    weights: list[Arrays],
    layer: int | None,
    texts: list[str],
    progress: Progress,
) -> Arrays:
    from .tuning import RatingModel

    models = [RatingModel(encoder).with_weights(half) for half in weights]
    quarters = quarter_layers(encoder.depth)
    with encoder.in_bulk():
        frozen, *tuned = encoder.activations(
            encoder.tokenize(texts),
            [encoder.frozen_top, *(model.top for model in models)],
            [*quarters, layer or encoder.depth],
            progress,
        )
    found = {f"frozen-{each}": frozen[:, at].astype(np.float16) for at, each in enumerate(quarters)}
    for half, model in enumerate(models):
        found[f"lean-{half}"], found[f"high-{half}"] = model.predict(tuned[half][:, -2])
        found[f"tuned-{half}"] = tuned[half][:, -1].astype(np.float16)
    return found
