"""A sentiment classifier used as it comes. It has seen none of the export's ratings."""

import re
from collections.abc import Sequence

import numpy as np
import torch
from scipy.special import softmax
from torch.nn.utils.rnn import pad_sequence
from torch.utils.hooks import RemovableHandle
from transformers import AutoModelForSequenceClassification

from starlint.core.progress import Progress, no_progress

from .checkpoint import Checkpoint, ModelUnavailable
from .int8 import Int8Encoder, on_processor
from .loading import layer_stack, load_model, load_tokenizer, pooling
from .precision import half_precision
from .protocols import Predictions
from .tokens import Tokens, in_batches, padded, tokenize

_TONES = {
    r"neutral|mixed|^neu$": 0,
    r"^neg|negativ|bad|poor|dissatisf|unsatisf|unhappy|dislike|complain|not.?recommend": -1,
    r"^pos|positiv|good|satisf|happy|like|praise|recommend": 1,
}
_STRONGLY = r"very|strong|extreme"


def class_leans(labels: Sequence[str]) -> np.ndarray:
    """Each class's lean, from -1 to 1, by names such as "negative" or "4 stars".

    Classes whose names say nothing, as "LABEL_0" does, are taken to run from worst to best.
    """
    for value_of in (_tone, _number):
        values = [value_of(label.lower()) for label in labels]
        if None not in values and len(set(values)) == len(labels):
            return _spread(np.argsort(np.argsort(np.array(values))))
    return _spread(np.arange(len(labels)))


def _spread(ranks: np.ndarray) -> np.ndarray:
    return np.linspace(-1, 1, len(ranks)).round(6)[ranks]


def _tone(label: str) -> int | None:
    tone = next((tone for words, tone in _TONES.items() if re.search(words, label)), None)
    return 2 * tone if tone and re.search(_STRONGLY, label) else tone


def _number(label: str) -> float | None:
    number = re.search(r"-?\d+(?:\.\d+)?", label)
    return float(number[0]) if number else None


class _Classifier:
    """Its classes are ordered by their names, or else taken to run from worst to best.

    `backwards` turns that order round.
    """

    def __init__(self, checkpoint: Checkpoint, backwards: bool) -> None:
        self._model = load_model(checkpoint, AutoModelForSequenceClassification)
        self._tokenizer, config = load_tokenizer(checkpoint), self._model.config
        if not checkpoint.classifies or config.num_labels < 2:
            raise ModelUnavailable(
                f"The model {checkpoint.name} is not a sentiment classifier. Choose one with two "
                "or more classes that run from worst to best."
            )
        # A GPT finds each text's last token by the padding after it.
        config.pad_token_id = self._tokenizer.pad_token_id or config.pad_token_id or 0
        self._pool = pooling(self._model)
        self._class_leans = class_leans(checkpoint.labels) * (-1 if backwards else 1)

    def _predictions(self, logits: np.ndarray, activations: np.ndarray) -> Predictions:
        """The lean is the expected rating. A middle class counts half for each side."""
        shares = softmax(logits, axis=1)
        high = shares @ np.heaviside(self._class_leans, 0.5)
        return Predictions(shares @ self._class_leans, high, activations)


class PretrainedModel(_Classifier):
    """A classifier in full precision. Its activations are those of `layer`, or of the last."""

    def __init__(
        self, checkpoint: Checkpoint, layer: int | None = None, backwards: bool = False
    ) -> None:
        super().__init__(checkpoint, backwards)
        self.depth: int = self._model.config.num_hidden_layers
        self._layer = layer

    def read(self, texts: Sequence[str]) -> Predictions:
        return self.read_layers(texts).at_layer(self._layer)

    @torch.inference_mode()
    def read_layers(self, texts: Sequence[str], progress: Progress = no_progress) -> Predictions:
        tokens, config = tokenize(self._tokenizer, texts), self._model.config
        logits = np.empty((len(tokens), config.num_labels))
        activations = np.empty((len(tokens), self.depth, config.hidden_size), dtype=np.float32)
        for positions, batch in in_batches(tokens, self._model.device, progress):
            inputs = padded(batch, config.pad_token_id, self._model.device)
            output = self._model(**inputs, output_hidden_states=True)
            pooled = [
                self._pool(layer, inputs["attention_mask"]) for layer in output.hidden_states[1:]
            ]
            activations[positions] = torch.stack(pooled, dim=1).float().cpu().numpy()
            logits[positions] = output.logits.float().cpu().numpy()
        return self._predictions(logits, activations)


class RoughClassifier(_Classifier):
    """A classifier in the quickest arithmetic that the device has. It gives no activations.

    Its log-odds are a little off, so it never decides an attack's success.
    """

    def __init__(self, checkpoint: Checkpoint, backwards: bool = False) -> None:
        super().__init__(checkpoint, backwards)
        self._int8 = Int8Encoder.of(checkpoint) if on_processor() else None
        if self._int8:  # Without its layers, the model passes its embeddings on to its head.
            self._model.set_submodule(layer_stack(self._model)[0], torch.nn.ModuleList())

    def leans(self, texts: Sequence[str], progress: Progress = no_progress) -> np.ndarray:
        return self.read(texts, progress).lean

    @torch.inference_mode()
    def read(self, texts: Sequence[str], progress: Progress = no_progress) -> Predictions:
        tokens, device = tokenize(self._tokenizer, texts), self._model.device
        logits = np.empty((len(tokens), len(self._class_leans)))
        for positions, batch in in_batches(tokens, device, progress):
            with self._after_int8(batch) if self._int8 else half_precision(device):
                output = self._model(**padded(batch, self._model.config.pad_token_id, device))
            logits[positions] = output.logits.float().cpu().numpy()
        return self._predictions(logits, np.empty((len(tokens), 0)))

    def _after_int8(self, batch: list[Tokens]) -> RemovableHandle:
        """Within this context, the `batch`'s last states stand in for its embeddings."""
        assert self._int8
        states = pad_sequence([*map(torch.from_numpy, self._int8.read(batch))], batch_first=True)
        return self._model.base_model.embeddings.register_forward_hook(lambda *_: states)
