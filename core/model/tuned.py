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
        self._layer = layer or 0

    def read(self, texts: Sequence[str]) -> Predictions:
        tokens = self._encoder.tokenize(texts)
        (found,) = self._encoder.activations(tokens, [self._model.top], (0, self._layer))
        lean, high = self._model.predict(found[:, 0])
        return Predictions(lean, high, found[:, 1])
