"""What an attack or a detector needs from a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np


@dataclass(frozen=True)
class Predictions:
    lean: np.ndarray
    """The rating that each text suggests, from -1 (lowest) to 1 (highest)."""
    high: np.ndarray
    """The probability that its rating lies above the middle of the scale."""
    activations: np.ndarray

    @property
    def side(self) -> np.ndarray:
        """The predicted class: True for the high side."""
        return self.high > 0.5

    def at_layer(self, layer: int | None) -> "Predictions":
        """From the activations of every layer, those of one: counted from 1, or the last."""
        return Predictions(self.lean, self.high, self.activations[:, (layer or 0) - 1].copy())


class Victim(Protocol):
    def read(self, texts: Sequence[str]) -> Predictions: ...


class LayeredVictim(Victim, Protocol):
    def read_layers(self, texts: Sequence[str]) -> Predictions:
        """As `read`, with the activations of every layer: texts × layers × width."""
        ...
