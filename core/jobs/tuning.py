"""Fine-tunes the audited model on what the readers say of the reviews, and reads with it.

A user's own classifier takes the tuned model's place.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.models import linear
from starlint.core.models.audited import Tuning
from starlint.core.models.checkpoint import Checkpoint
from starlint.core.models.protocols import Arrays, TextFunction
from starlint.core.models.runtime import Runtime
from starlint.core.models.sampling import sampled_rows
from starlint.core.progress import Progress, no_progress, part
from starlint.core.reviews.records import Reviews
from starlint.core.settings import Effort, Settings
from starlint.core.store.activations import last_frozen
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import ACTIVATIONS, PREDICTIONS

if TYPE_CHECKING:
    from starlint.core.models.encoder import Encoder

_CURVE_REVIEWS = 100
_TEXTS_PER_CHUNK = 1024
# Of a model that is tuned whole, the activations of only this many top layers are stored.
_STORED_LAYERS = 3


@dataclass
class SharedEncoder:
    """One encoder for the frozen reading, the tuning and the tuned reading of the same `texts`.

    Its lower layers read each of them once. It is loaded only if the cache lacks something.
    """

    checkpoint: Checkpoint
    settings: Settings
    texts: list[str]
    frozen: Arrays = field(default_factory=dict)
    """The last layer's activations from before tuning, with a line for each of the `texts`."""
    _encoder: "Encoder | None" = None

    def load(self, progress: Progress = no_progress) -> "Encoder":
        """The texts always pass in the same batches, so a resumed job rounds as any other."""
        if self._encoder is None:
            layers = self.settings.budget.tuned_layers
            self._encoder = encoder = _load_encoder(self.checkpoint, layers, self.settings.layer)
            with encoder.in_bulk():
                encoder.keep(encoder.tokenize(self.texts), progress)
        return self._encoder

    def read_frozen(self, runtime: Runtime, progress: Progress) -> np.ndarray:
        """Fills `frozen`, and gives its activations."""
        layers = self.settings.budget.tuned_layers
        share = 0.75 if layers else 0
        encoder = partial(self.load, part(progress, 0, share))
        load = partial(_frozen_outputs, self.checkpoint, layers, load_encoder=encoder)
        rest = part(progress, share, 1)
        self.frozen = runtime.read_texts(load, pd.Series(self.texts), _TEXTS_PER_CHUNK, rest)
        return self.frozen[last_frozen(self.frozen)]


@dataclass(frozen=True)
class ModelOutputs:
    """What the audited model makes of some of the reviews. It can read more later."""

    load: partial[TextFunction]
    """Loads the model as a function that gives the `arrays`."""
    rows: np.ndarray
    """The positions of the reviews that were read, ascending. The arrays have a line for each."""
    arrays: Arrays
    """`lean`, `high`, and the activations: `tuned`, `tuned-LAYER` and `frozen-LAYER`."""
    backwards: bool = False
    """Whether a classifier's classes run against the file's scale."""

    @property
    def lean(self) -> np.ndarray:
        return -self.arrays["lean"] if self.backwards else self.arrays["lean"]

    @property
    def high(self) -> np.ndarray:
        return 1 - self.arrays["high"] if self.backwards else self.arrays["high"]

    @property
    def frozen_last(self) -> np.ndarray:
        return self.arrays[last_frozen(self.arrays)]


def tune(
    runtime: Runtime,
    shared: SharedEncoder,
    training: pd.Series,
    held_out: pd.Series,
    start: Arrays | None,
    progress: Progress,
) -> tuple[Arrays, pd.DataFrame]:
    """A tuned model's weights, and its learning curves.

    Args:
        runtime: For its cache.
        shared: The encoder.
        training: The leans to learn, indexed by their texts, the most useful first.
        held_out: The same for texts that are only measured.
        start: The weights of an earlier model to go on from.
        progress: Is told the share that is done.
    """
    held_out, settings = held_out[:_CURVE_REVIEWS], shared.settings
    examples = [(own.index.tolist(), own.to_numpy(copy=True)) for own in (training, held_out)]
    # Only what changes the result is in the cache's key.
    inputs = shared.checkpoint, settings.budget, settings.seed, *examples, start
    weights = runtime.cache.arrays(_tuned_weights, *inputs, shared=shared, progress=progress)
    return weights, pd.DataFrame.from_records(weights.pop("curves"))


def _tuned_weights(
    checkpoint: Checkpoint,
    budget: Effort,
    seed: int,
    training: tuple[list[str], np.ndarray],
    held_out: tuple[list[str], np.ndarray],
    start: Arrays | None,
    shared: SharedEncoder,
    progress: Progress,
) -> Arrays:
    from starlint.core.models.tuning import Examples, fine_tune

    encoder, tokens = shared.load(), budget.training_tokens
    taught, tested = (Examples(encoder.tokenize(own[0]), own[1]) for own in (training, held_out))
    lessons = dict(zip(*training, strict=True))
    lines = {text: line for line, text in enumerate(shared.texts) if text in lessons}
    points = shared.frozen[last_frozen(shared.frozen)][[*lines.values()]].astype(np.float32)
    frozen = (points, np.array([lessons[text] for text in lines])) if len(lines) > 1 else None
    with encoder.in_bulk():
        inputs = taught.within(tokens), tested, tokens, seed
        model, curves = fine_tune(encoder, *inputs, progress, start, frozen)
    return model.weights() | {"curves": pd.DataFrame(curves).to_records(index=False)}


def read_tuned(
    runtime: Runtime,
    reviews: Reviews,
    settings: Settings,
    tuning: Tuning,
    shared: SharedEncoder | None,
    rows: np.ndarray,
    progress: Progress,
) -> ModelOutputs:
    """What the tuned model makes of the `reviews` at `rows`, with the `shared` encoder if any."""
    checkpoint, layers = runtime.find(settings.model), settings.budget.tuned_layers
    load = partial(_tuned_outputs, checkpoint, layers, tuning.weights, settings.layer)
    arrays = _read(runtime, partial(load, shared=shared), reviews, rows, progress)
    return ModelOutputs(load, rows, arrays)


def read_as_is(
    runtime: Runtime,
    reviews: Reviews,
    settings: Settings,
    learning: np.ndarray,
    rows: np.ndarray,
    progress: Progress,
) -> ModelOutputs:
    """What the user's own classifier makes of the `reviews` at `rows`.

    Its classes, or the file's scale, may run from best to worst. The `learning` rows show that.
    """
    load = partial(_classifier_outputs, runtime.find(settings.model), settings.layer)
    arrays, usual = _read(runtime, load, reviews, rows, progress), np.isin(rows, learning)
    backwards = np.cov(arrays["lean"][usual], reviews.given[rows][usual])[0, 1] < 0
    return ModelOutputs(load, rows, arrays, bool(backwards))


def read_the_rest(
    runtime: Runtime, reviews: Reviews, outputs: ModelOutputs, seed: int, progress: Progress
) -> ModelOutputs:
    """With the `sampled_rows` that the queue did not wait for."""
    rest = np.setdiff1d(np.flatnonzero(sampled_rows(len(reviews), seed)), outputs.rows)
    if not len(rest):
        return outputs
    more = _read(runtime, outputs.load, reviews, rest, progress)
    rows, order = np.unique(np.r_[outputs.rows, rest], return_index=True)
    arrays = {name: np.r_[lines, more.pop(name)][order] for name, lines in outputs.arrays.items()}
    return replace(outputs, rows=rows, arrays=arrays)


def _read(
    runtime: Runtime,
    load: partial[TextFunction],
    reviews: Reviews,
    rows: np.ndarray,
    progress: Progress,
) -> Arrays:
    return runtime.read_texts(load, reviews.texts.iloc[rows], _TEXTS_PER_CHUNK, progress)


def save_outputs(
    runtime: Runtime,
    audit: AuditFolder,
    reviews: Reviews,
    outputs: ModelOutputs,
    held_out: np.ndarray,
) -> None:
    """Stores the audited model's activations, and its predictions beside a frozen ridge head's.

    That head is not fitted on the `held_out` reviews either, so the two can be compared on them.
    """
    given, held_out = reviews.given[outputs.rows], held_out[outputs.rows]
    sampled = sampled_rows(len(reviews), audit.settings.seed)[outputs.rows]
    layers = {name: lines for name, lines in outputs.arrays.items() if lines.ndim == 2}
    audit.results.write(ACTIVATIONS, layers)
    head = runtime.cache.arrays(_baseline, outputs.frozen_last, given, ~held_out & sampled)
    predictions = {"held_out": held_out, "sampled": sampled, "given": given}
    predictions |= {"lean": outputs.lean, "high": outputs.high, "frozen_lean": head["leans"]}
    audit.results.write(PREDICTIONS, pd.DataFrame(predictions, index=reviews.index[outputs.rows]))


def _baseline(frozen: np.ndarray, given: np.ndarray, training: np.ndarray) -> Arrays:
    head = linear.ridge().fit(frozen[training].astype(float), given[training])
    return {"leans": head.predict(frozen)}


def _load_encoder(
    checkpoint: Checkpoint,
    tuned_layers: int | None,
    layer: int | None,
    weights: Arrays | None = None,
) -> "Encoder":
    from starlint.core.models.encoder import Encoder

    encoder = Encoder(checkpoint.here(), tuned_layers, weights)
    _check_layer(checkpoint, layer, encoder.depth)
    return encoder


def _check_layer(checkpoint: Checkpoint, layer: int | None, depth: int) -> None:
    if (layer or 0) > depth:
        raise StarlintError(
            f"The model {checkpoint.name} has {depth} layers, so there is no layer {layer}. "
            f"Choose one from 1 to {depth}."
        )


def _frozen_outputs(
    checkpoint: Checkpoint,
    tuned_layers: int | None,
    load_encoder: Callable[[], "Encoder"] | None = None,
) -> TextFunction:
    encoder = load_encoder() if load_encoder else _load_encoder(checkpoint, tuned_layers, None)
    last = [encoder.depth]

    def read(texts: list[str], progress: Progress) -> Arrays:
        with encoder.in_bulk():
            tokens = encoder.tokenize(texts)
            (found,) = encoder.activations(tokens, [encoder.frozen_top], last, progress)
        return _by_layer("frozen", last, found)

    return read


def _tuned_outputs(
    checkpoint: Checkpoint,
    tuned_layers: int | None,
    weights: Arrays,
    layer: int | None,
    shared: SharedEncoder | None = None,
) -> TextFunction:
    from starlint.core.models.tuning import RatingModel

    encoder = shared.load() if shared else _load_encoder(checkpoint, tuned_layers, layer, weights)
    model, depth = RatingModel(encoder).with_weights(weights), encoder.depth
    shown = layer or depth
    below = list(range(depth - min(len(model.top), _STORED_LAYERS) + 1, shown))
    known = {text: line for line, text in enumerate(shared.texts if shared else ())}

    def read(texts: list[str], progress: Progress) -> Arrays:
        is_known = shared and all(text in known for text in texts)
        tops = [model.top] if is_known else [model.top, encoder.frozen_top]
        with encoder.in_bulk():
            layers = [*below, shown, depth]
            found = encoder.activations(encoder.tokenize(texts), tops, layers, progress)
        if shared and is_known:
            lines = [known[text] for text in texts]
            arrays = {name: frozen[lines] for name, frozen in shared.frozen.items()}
        else:
            arrays = _by_layer("frozen", [depth], found[1, :, -1:])
        arrays["lean"], arrays["high"] = model.predict(found[0, :, -1])
        arrays["tuned"] = found[0, :, len(below)].astype(np.float16)
        return arrays | _by_layer("tuned", below, found[0])

    return read


def _by_layer(name: str, layers: list[int], activations: np.ndarray) -> Arrays:
    return {f"{name}-{n}": activations[:, at].astype(np.float16) for at, n in enumerate(layers)}


def _classifier_outputs(checkpoint: Checkpoint, layer: int | None) -> TextFunction:
    from starlint.core.models.pretrained import PretrainedModel

    model = PretrainedModel(checkpoint.here())
    _check_layer(checkpoint, layer, model.depth)
    quarters = sorted({math.ceil(model.depth * quarter / 4) for quarter in (1, 2, 3, 4)})
    layers = {f"frozen-{number}": number for number in quarters}

    def read(texts: list[str], progress: Progress) -> Arrays:
        outputs = model.read_layers(texts, progress)
        return {"lean": outputs.lean, "high": outputs.high} | {
            name: outputs.at_layer(number).activations.astype(np.float16)
            for name, number in (layers | {"tuned": layer}).items()
        }

    return read
