"""A sentiment classifier used as it comes. It has seen none of the export's ratings."""

import re
from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification

from starlint.core.progress import Progress, no_progress

from .checkpoint import Checkpoint, ModelUnavailable
from .loading import load, pooling
from .precision import LowPrecision
from .protocols import Predictions
from .tokens import in_batches, padded, tokenize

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


class PretrainedModel:
    """Its classes are ordered by their names, or else taken to run from worst to best.

    `backwards` turns that order round. Its activations are those of `layer`, or of the last.
    """

    def __init__(
        self, checkpoint: Checkpoint, layer: int | None = None, backwards: bool = False
    ) -> None:
        self._model, self._tokenizer = load(checkpoint, AutoModelForSequenceClassification)
        config = self._model.config
        if not checkpoint.classifies or config.num_labels < 2:
            raise ModelUnavailable(
                f"The model {checkpoint.name} is not a sentiment classifier. Choose one with two "
                "or more classes that run from worst to best."
            )
        # A GPT finds each text's last token by the padding after it.
        config.pad_token_id = self._tokenizer.pad_token_id or config.pad_token_id or 0
        self.depth: int = config.num_hidden_layers
        self._layer, self._pool = layer, pooling(self._model)
        self._low_precision = LowPrecision()
        self._class_leans = class_leans(checkpoint.labels) * (-1 if backwards else 1)

    def read(self, texts: Sequence[str]) -> Predictions:
        return self.read_layers(texts).at_layer(self._layer)

    def skim(self, texts: Sequence[str], progress: Progress = no_progress) -> np.ndarray:
        """Each text's lean, by the quickest arithmetic that the device has."""
        with self._low_precision:
            return self.read_layers(texts, progress).lean

    @torch.inference_mode()
    def read_layers(self, texts: Sequence[str], progress: Progress = no_progress) -> Predictions:
        """The lean is the expected rating. A middle class counts half for each side."""
        tokens, config, device = (
            tokenize(self._tokenizer, texts),
            self._model.config,
            self._model.device,
        )
        shares = np.empty((len(tokens), config.num_labels))
        activations = np.empty((len(tokens), self.depth, config.hidden_size), dtype=np.float32)
        for positions, batch in in_batches(tokens, device, progress):
            inputs = padded(batch, config.pad_token_id, device)
            output = self._model(**inputs, output_hidden_states=True)
            pooled = [
                self._pool(layer, inputs["attention_mask"]) for layer in output.hidden_states[1:]
            ]
            activations[positions] = torch.stack(pooled, dim=1).float().cpu().numpy()
            shares[positions] = output.logits.float().softmax(dim=1).cpu().numpy()
        high = shares @ np.heaviside(self._class_leans, 0.5)
        return Predictions(shares @ self._class_leans, high, activations)
