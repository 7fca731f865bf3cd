"""The models that an audit has tuned, or takes as they are, and how they are stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.progress import Progress, no_progress
from starlint.core.reviews.copies import copy_hashes
from starlint.core.store.cache import Cache, TextFunction
from starlint.core.store.files import Arrays
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import CURVES, PREDICTIONS, WEIGHTS

from .checkpoint import Checkpoint, ModelUnavailable
from .runtime import Runtime
from .victim import LayeredVictim, Predictions, Victim

HALVES = (0, 1)
_TRAINED_ON = "trained_on"
_TEXTS_PER_CHUNK = 200


@dataclass(frozen=True)
class Tuning:
    """Two tuned models. Model `h` judges half `h` of the reviews, and trained on the other."""

    weights: list[Arrays]
    trained_on: list[np.ndarray]
    """For each model, the `copy_hashes` of the texts that it may have trained on."""
    curves: pd.DataFrame | None


def save_tuning(audit: AuditFolder, tuning: Tuning) -> None:
    if tuning.curves is not None:
        audit.results.write(CURVES, tuning.curves)
    for half, weights, hashes in zip(HALVES, tuning.weights, tuning.trained_on, strict=True):
        audit.results.write(WEIGHTS.of(half), weights | {_TRAINED_ON: hashes})


def stored_tuning(audit: AuditFolder) -> Tuning | None:
    if audit.settings.as_is or not all(audit.results.has(WEIGHTS.of(half)) for half in HALVES):
        return None
    weights = [audit.results.read(WEIGHTS.of(half)) for half in HALVES]
    if _TRAINED_ON in weights[0]:
        trained_on = [each.pop(_TRAINED_ON) for each in weights]
    else:  # Format 1 tells it by the predictions.
        hashes = copy_hashes(audit.reviews()["model_text"])
        held_out = audit.results.read(PREDICTIONS)["held_out"].to_numpy()
        trained_on = [hashes[~held_out], hashes[held_out]]
    return Tuning(weights, trained_on, audit.results.find(CURVES))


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
        from .tuned import TunedModel

        if self.weights is None:
            return PretrainedModel(self.checkpoint, self.layer, self.backwards)
        encoder = Encoder(self.checkpoint, self.tuned_layers, bare="prefixed" not in self.weights)
        return TunedModel(encoder, self.weights, self.layer)

    @cached_property
    def rough(self) -> Victim | None:
        """The victim in low precision, where that is quicker."""
        from .rough import rough_victim

        return rough_victim(self.victim)

    @cached_property
    def bulk(self) -> Victim:
        """The victim in bf16 where that is quicker, which is close enough to show."""
        from .rough import rough_victim

        return rough_victim(self.victim, int8=False) or self.victim


@dataclass(frozen=True)
class CachedModel:
    """An audited model that is loaded only for the texts whose outputs are not in the cache."""

    cache: Cache
    model: AuditedModel
    rough: bool = False
    """Whether `read` may use low precision."""

    def read(self, texts: Sequence[str]) -> Predictions:
        return self._read(texts, every_layer=False)

    def read_layers(self, texts: Sequence[str]) -> Predictions:
        return self._read(texts, every_layer=True)

    def _read(self, texts: Sequence[str], every_layer: bool) -> Predictions:
        load = partial(_predictions, self.model, every_layer, self.rough)
        outputs = self.cache.by_text(load, load(), pd.Series(texts), _TEXTS_PER_CHUNK, no_progress)
        return Predictions(**outputs)


def _predictions(model: AuditedModel, every_layer: bool, rough: bool) -> TextFunction:
    def read(texts: list[str], progress: Progress) -> Arrays:
        if not every_layer:
            return vars(((rough and model.rough) or model.victim).read(texts))
        outputs = model.victim.read_layers(texts)
        return vars(outputs) | {"activations": outputs.activations.astype(np.float16)}

    return read


def audited_predictions(audit: AuditFolder) -> pd.DataFrame:
    predictions = audit.results.find(PREDICTIONS)
    if predictions is None:
        raise StarlintError(
            (audit.summary() or {}).get("left_out")
            or "This audit has no tuned model yet. Run it to the end at standard effort first."
        )
    return predictions


def audited_model(runtime: Runtime, audit: AuditFolder, half: int = 0) -> AuditedModel:
    """With `half` 1, its twin, which judges the reviews that the audited model trained on."""
    audited_predictions(audit)  # Says why, if there is no tuned model.
    settings, recorded = audit.settings, recorded_revision(audit)
    checkpoint = runtime.find(settings.model, recorded)
    if recorded not in (None, checkpoint.revision):
        raise ModelUnavailable(
            f"This audit was made with revision {recorded} of {settings.model}, and the model here "
            f"has {checkpoint.revision}. Put that revision back, or run the audit again."
        )
    weights = audit.results.read(WEIGHTS.of(half))
    if settings.as_is:
        return AuditedModel(checkpoint, settings.layer, backwards=bool(weights["backwards"]))
    weights.pop(_TRAINED_ON, None)
    return AuditedModel(checkpoint, settings.layer, weights, settings.budget.tuned_layers)


def recorded_revision(audit: AuditFolder) -> str | None:
    return (audit.summary() or {}).get("models", {}).get(audit.settings.model)
