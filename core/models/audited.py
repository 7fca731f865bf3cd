"""The models that an audit has tuned, or takes as they are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from starlint.core.progress import Progress, no_progress

from .checkpoint import Checkpoint
from .protocols import Arrays, LayeredVictim, Predictions, ResultCache, TextFunction, Victim

_TEXTS_PER_CHUNK = 200


@dataclass(frozen=True)
class Tuning:
    """A tuned model."""

    weights: Arrays
    trained_on: np.ndarray
    """The `copy_hashes` of the texts that it may have trained on."""
    verdicts: np.ndarray
    """The same for the texts that had a person's verdict then."""
    curves: pd.DataFrame | None


@dataclass(frozen=True)
class AuditedModel:
    """All that decides what a model computes. It is loaded on first use."""

    checkpoint: Checkpoint
    layer: int | None = None
    weights: Arrays | None = None
    """None for a classifier that is taken as it is."""
    tuned_layers: int | None = None
    backwards: bool = False

    @cached_property
    def victim(self) -> LayeredVictim:
        from .encoder import Encoder
        from .pretrained import PretrainedModel
        from .tuning import TunedModel

        if self.weights is None:
            return PretrainedModel(self.checkpoint, self.layer, self.backwards)
        encoder = Encoder(self.checkpoint, self.tuned_layers, self.weights)
        return TunedModel(encoder, self.weights, self.layer)

    @cached_property
    def rough(self) -> Victim | None:
        """A classifier in low precision. A tuned model has none, as its trunk is so already."""
        from .pretrained import RoughClassifier

        return RoughClassifier(self.checkpoint, self.backwards) if self.weights is None else None


@dataclass(frozen=True)
class CachedModel:
    """An audited model that is loaded only for the texts whose outputs are not in the cache."""

    cache: ResultCache
    model: AuditedModel
    is_rough: bool = False

    @property
    def rough(self) -> "CachedModel | None":
        """The same for `AuditedModel.rough`."""
        return replace(self, is_rough=True) if self.model.weights is None else None

    def read(self, texts: Sequence[str]) -> Predictions:
        return self._read(texts, every_layer=False)

    def read_layers(self, texts: Sequence[str]) -> Predictions:
        return self._read(texts, every_layer=True)

    def _read(self, texts: Sequence[str], every_layer: bool) -> Predictions:
        load = partial(_predictions, self.model, every_layer, self.is_rough)
        outputs = self.cache.by_text(load, load(), pd.Series(texts), _TEXTS_PER_CHUNK, no_progress)
        return Predictions(**outputs)


def _predictions(model: AuditedModel, every_layer: bool, rough: bool) -> TextFunction:
    def read(texts: list[str], progress: Progress) -> Arrays:
        if not every_layer:
            return vars(((rough and model.rough) or model.victim).read(texts))
        outputs = model.victim.read_layers(texts)
        return vars(outputs) | {"activations": outputs.activations.astype(np.float16)}

    return read
