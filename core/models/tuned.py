"""A fine-tuned model, put together to read any text."""

from collections.abc import Sequence

import numpy as np

from .encoder import Encoder
from .tuning import RatingModel
from .victim import Predictions


class TunedModel:
    def __init__(self, encoder: Encoder, weights: dict[str, np.ndarray], layer: int | None) -> None:
        """Its activations are those of `layer`, or of the last."""
        self._encoder = encoder
        self._model = RatingModel(encoder).with_weights(weights)
        self._layer = layer

    def read(self, texts: Sequence[str]) -> Predictions:
        return self.read_layers(texts).at_layer(self._layer)

    def read_layers(self, texts: Sequence[str]) -> Predictions:
        tokens, layers = self._encoder.tokenize(texts), range(1, self._encoder.depth + 1)
        (found,) = self._encoder.activations(tokens, [self._model.top], layers)
        return Predictions(*self._model.predict(found[:, -1]), found)
