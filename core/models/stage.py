"""The stage that fine-tunes two models, each on half of the reviews, and reads with them.

Model 0 is the audited model: the one whose curves are shown, which is attacked, and whose
activations are mapped. A user's own classifier takes the place of both.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.progress import Progress, no_progress, part
from starlint.core.reviews.copies import copy_hashes
from starlint.core.reviews.usable import Reviews
from starlint.core.settings import Effort, Settings
from starlint.core.store.activations import last_frozen
from starlint.core.store.cache import TextFunction
from starlint.core.store.files import Arrays
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import ACTIVATIONS, PREDICTIONS, WEIGHTS

from . import linear
from .audited import HALVES, Tuning, recorded_revision, save_tuning, stored_tuning
from .checkpoint import Checkpoint
from .runtime import Runtime
from .sampling import learning_rows, sampled_rows

if TYPE_CHECKING:
    from .encoder import Encoder
    from .tuning import Examples

_CURVE_REVIEWS = 200
_TEXTS_PER_CHUNK = 1024


@dataclass(frozen=True)
class HalfOutput:
    """What one of the two models makes of the reviews that were read, those it trained on too."""

    judged: np.ndarray
    """Whether the review is one that this model never trained on."""
    lean: np.ndarray
    high: np.ndarray
    activations: np.ndarray


@dataclass(frozen=True)
class ModelOutputs:
    """What the two models make of some of the reviews. They can read more later."""

    load: partial[TextFunction]
    """Loads the models as a function that gives the `arrays`."""
    judges: np.ndarray
    """For every review of the file, the number of the model that never trained on it."""
    rows: np.ndarray
    """The positions of the reviews that were read, ascending. The arrays have a line for each."""
    arrays: Arrays
    tuning: Tuning | None = None
    """None for a classifier that is taken as it is."""
    backwards: bool = False
    """Whether that classifier's classes run against the file's scale."""

    @property
    def halves(self) -> list[HalfOutput]:
        """A classifier has two halves too: surprise is measured against the other's activations."""
        halves = []
        for half in HALVES:
            suffix = f"-{half}" if self.tuning else ""
            lean, high, tuned = (self.arrays[name + suffix] for name in ("lean", "high", "tuned"))
            if self.backwards:
                lean, high = -lean, 1 - high
            halves.append(HalfOutput(self.judges[self.rows] == half, lean, high, tuned))
        return halves

    @property
    def leans(self) -> np.ndarray:
        """Each review's lean by the model that did not train on it."""
        first, second = self.halves
        return np.where(first.judged, first.lean, second.lean)

    @property
    def frozen(self) -> Arrays:
        """Activations from before fine-tuning, as `frozen-LAYER`."""
        return {name: lines for name, lines in self.arrays.items() if name.startswith("frozen-")}

    @property
    def frozen_last(self) -> np.ndarray:
        return self.arrays[last_frozen(self.arrays)]


def reusable_tuning(runtime: Runtime, audit: AuditFolder, earlier: AuditFolder) -> Tuning | None:
    """The models of `earlier`, if it finished its queue with them and they suit `audit`."""

    def recipe(some: AuditFolder) -> tuple[object, ...]:
        scale = some.reading.scale
        return some.settings.model, some.settings.effort, some.settings.as_is, scale.low, scale.high

    if recipe(audit) != recipe(earlier) or not (revision := recorded_revision(earlier)):
        return None
    is_same_model = revision == runtime.find(audit.settings.model).revision
    return stored_tuning(earlier) if is_same_model else None


def tune_and_read(
    runtime: Runtime,
    reviews: Reviews,
    folds: np.ndarray,
    settings: Settings,
    reused: Tuning | None,
    rows: np.ndarray,
) -> ModelOutputs:
    """Reads the reviews at `rows`."""
    checkpoint, budget, halves = runtime.find(settings.model), settings.budget, folds % 2
    if reused:
        halves, tuning, encoder = _unseen_halves(reviews, halves, reused), reused, None
    else:
        order = learning_rows(reviews, folds, settings)
        examples = reviews.texts.iloc[order], reviews.given[order], halves[order]
        trainer = _Trainer(checkpoint, budget, settings.layer, settings.seed, *examples)
        hashes = copy_hashes(reviews.texts)
        tuning = _tune(runtime, trainer, [np.unique(hashes[halves != half]) for half in HALVES])
        encoder = trainer.primed_encoder
    load = partial(_tuned_outputs, checkpoint, budget.tuned_layers, tuning.weights, settings.layer)
    arrays = _read(runtime, "activations", partial(load, loaded=encoder), reviews, rows)
    return ModelOutputs(load, halves, rows, arrays, tuning)


def read_as_is(
    runtime: Runtime, reviews: Reviews, folds: np.ndarray, settings: Settings, rows: np.ndarray
) -> ModelOutputs:
    load = partial(_classifier_outputs, runtime.find(settings.model), settings.layer)
    arrays = _read(runtime, "activations", load, reviews, rows)
    # The classifier's classes, or the file's scale, may run from best to worst.
    learning = np.isin(rows, learning_rows(reviews, folds, settings))
    backwards = np.cov(arrays["lean"][learning], reviews.given[rows][learning])[0, 1] < 0
    return ModelOutputs(load, folds % 2, rows, arrays, backwards=bool(backwards))


def read_the_rest(
    runtime: Runtime, reviews: Reviews, outputs: ModelOutputs, seed: int
) -> ModelOutputs:
    """With the `sampled_rows` that the queue did not wait for."""
    rest = np.setdiff1d(np.flatnonzero(sampled_rows(len(reviews), seed)), outputs.rows)
    if not len(rest):
        return outputs
    more = _read(runtime, "other_activations", outputs.load, reviews, rest)
    rows, order = np.unique(np.r_[outputs.rows, rest], return_index=True)
    arrays = {name: np.r_[lines, more.pop(name)][order] for name, lines in outputs.arrays.items()}
    return replace(outputs, rows=rows, arrays=arrays)


def _read(
    runtime: Runtime, stage: str, load: partial[TextFunction], reviews: Reviews, rows: np.ndarray
) -> Arrays:
    with runtime.tracker.stage(stage) as progress:
        return runtime.read_texts(load, reviews.texts.iloc[rows], _TEXTS_PER_CHUNK, progress)


def save_models(audit: AuditFolder, outputs: ModelOutputs) -> None:
    if outputs.tuning:
        save_tuning(audit, outputs.tuning)
    else:
        for half in HALVES:
            audit.results.write(WEIGHTS.of(half), {"backwards": np.array(outputs.backwards)})


def save_outputs(
    runtime: Runtime, audit: AuditFolder, reviews: Reviews, outputs: ModelOutputs
) -> None:
    """Stores the audited model's activations, and its predictions beside a frozen ridge head's.

    The head is fitted on the audited model's half, so the two compare on the same footing.
    """
    audited, given = outputs.halves[0], reviews.given[outputs.rows]
    sampled = sampled_rows(len(reviews), audit.settings.seed)[outputs.rows]
    audit.results.write(ACTIVATIONS, {"tuned": audited.activations, **outputs.frozen})
    head = runtime.cache.arrays(_baseline, outputs.frozen_last, given, ~audited.judged & sampled)
    predictions = {"held_out": audited.judged, "sampled": sampled, "given": given}
    predictions |= {"lean": audited.lean, "high": audited.high, "frozen_lean": head["leans"]}
    audit.results.write(PREDICTIONS, pd.DataFrame(predictions, index=reviews.index[outputs.rows]))


def _baseline(frozen: np.ndarray, given: np.ndarray, training: np.ndarray) -> Arrays:
    head = linear.ridge().fit(frozen[training].astype(float), given[training])
    return {"leans": head.predict(frozen)}


def _unseen_halves(reviews: Reviews, halves: np.ndarray, tuning: Tuning) -> np.ndarray:
    """A text that one model trained on goes, with its near copies, to the other model."""
    hashes, groups = copy_hashes(reviews.texts), reviews.copy_groups
    seen = [np.isin(hashes, trained_on) for trained_on in tuning.trained_on]
    near = [np.isin(groups, groups[own]) for own in seen]
    return np.select([*seen, *near], [1, 0, 1, 0], halves)


@dataclass(frozen=True)
class _Trainer:
    checkpoint: Checkpoint
    budget: Effort
    layer: int | None
    seed: int
    texts: pd.Series
    given: np.ndarray
    halves: np.ndarray

    @cached_property
    def _encoder(self) -> "Encoder":
        return _load_encoder(self.checkpoint, self.budget.tuned_layers, self.layer)

    @cached_property
    def _examples(self) -> list["Examples"]:
        """Each model's training examples: the first of its half that fit into the budget."""
        from .tuning import Examples

        return [
            Examples(self._encoder.tokenize(self.texts[own].tolist()), self.given[own]).within(
                self.budget.training_tokens
            )
            for own in (self.halves != half for half in HALVES)
        ]

    def primed_encoder(self, progress: Progress = no_progress) -> "Encoder":
        """The encoder, holding its trunk's output for both models' training texts.

        They always pass in the same batches, so a resumed job rounds as an unbroken one does.
        """
        encoder = self._encoder
        with encoder.in_bulk():
            encoder.keep([ids for own in self._examples for ids in own.tokens], progress)
        return encoder

    def tune(self, half: int, progress: Progress) -> Arrays:
        from .tuning import fine_tune

        priming = 0.6 if half == 0 else 0
        encoder, other = self.primed_encoder(part(progress, 0, priming)), self._examples[1 - half]
        held_out = other[range(min(len(other.leans), _CURVE_REVIEWS if half == 0 else 0))]
        budget, seed = self.budget.training_tokens, self.seed
        with encoder.in_bulk():
            model, curves = fine_tune(
                encoder, self._examples[half], held_out, budget, seed, part(progress, priming, 1)
            )
        if not curves:
            return model.weights()
        return model.weights() | {"curves": pd.DataFrame(curves).to_records(index=False)}


def _tune(runtime: Runtime, trainer: _Trainer, trained_on: list[np.ndarray]) -> Tuning:
    with runtime.tracker.stage("fine_tuning") as progress:
        weights = [
            runtime.cache.arrays(trainer.tune, half, progress=part(progress, *share))
            for half, share in zip(HALVES, [(0, 0.7), (0.7, 1)], strict=True)
        ]
    return Tuning(weights, trained_on, pd.DataFrame.from_records(weights[0].pop("curves")))


def _quarter_layers(depth: int) -> list[int]:
    """The layers whose activations before fine-tuning are kept."""
    return sorted({math.ceil(depth * quarter / 4) for quarter in (1, 2, 3, 4)})


def _load_encoder(
    checkpoint: Checkpoint, tuned_layers: int | None, layer: int | None, bare: bool = False
) -> "Encoder":
    from .encoder import Encoder

    encoder = Encoder(checkpoint.here(), tuned_layers, bare)
    _check_layer(checkpoint, layer, encoder.depth)
    return encoder


def _check_layer(checkpoint: Checkpoint, layer: int | None, depth: int) -> None:
    if (layer or 0) > depth:
        raise StarlintError(
            f"The model {checkpoint.name} has {depth} layers, so there is no layer {layer}. "
            f"Choose one from 1 to {depth}."
        )


def _tuned_outputs(
    checkpoint: Checkpoint,
    tuned_layers: int | None,
    weights: list[Arrays],
    layer: int | None,
    loaded: Callable[[], "Encoder"] | None = None,
) -> TextFunction:
    from .tuning import RatingModel

    bare = "prefixed" not in weights[0]
    encoder = loaded() if loaded else _load_encoder(checkpoint, tuned_layers, layer, bare)
    models = [RatingModel(encoder).with_weights(own) for own in weights]
    quarters = _quarter_layers(encoder.depth)

    def read(texts: list[str], progress: Progress) -> Arrays:
        with encoder.in_bulk():
            frozen, *tuned = encoder.activations(
                encoder.tokenize(texts),
                [encoder.frozen_top, *(model.top for model in models)],
                [*quarters, layer or encoder.depth],
                progress,
            )
        arrays = {f"frozen-{n}": frozen[:, at].astype(np.float16) for at, n in enumerate(quarters)}
        for half, model in enumerate(models):
            arrays[f"lean-{half}"], arrays[f"high-{half}"] = model.predict(tuned[half][:, -2])
            arrays[f"tuned-{half}"] = tuned[half][:, -1].astype(np.float16)
        return arrays

    return read


def _classifier_outputs(checkpoint: Checkpoint, layer: int | None) -> TextFunction:
    from .pretrained import PretrainedModel

    model = PretrainedModel(checkpoint.here())
    _check_layer(checkpoint, layer, model.depth)
    layers = {f"frozen-{number}": number for number in _quarter_layers(model.depth)}

    def read(texts: list[str], progress: Progress) -> Arrays:
        outputs = model.read_layers(texts, progress)
        return {"lean": outputs.lean, "high": outputs.high} | {
            name: outputs.at_layer(number).activations.astype(np.float16)
            for name, number in (layers | {"tuned": layer}).items()
        }

    return read
