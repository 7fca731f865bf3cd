"""What the stages of one job share."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..errors import StarlintError
from ..model.checkpoint import Checkpoint, find_checkpoint
from ..model.folds import assign_folds, copy_groups
from ..workspace.cache import Cache
from ..workspace.folder import AuditFolder
from ..workspace.home import cache_folder
from ..workspace.tracker import Tracker

if TYPE_CHECKING:
    from ..model.encoder import Encoder

# With fewer different texts than these, a model trained on the export only adds noise.
MIN_TEXTS, MIN_TEXTS_PER_SIDE = 100, 20


class Run:
    """Every array that stages pass on has a line for each of `reviews`, in that order."""

    def __init__(self, audit: AuditFolder, tracker: Tracker) -> None:
        self.audit, self.tracker, self.settings = audit, tracker, audit.settings
        self.cache = Cache(cache_folder())
        self.reviews = audit.reviews()
        self.texts = self.reviews["model_text"]
        self.leans = audit.reading.scale.lean(self.reviews["rating"].to_numpy())
        self.notes: list[str] = []
        """What the user should know: steps left out, stand-ins, a scale that runs backwards."""
        self.models: dict[str, str] = {}
        """The revision of each model that was used."""

    @cached_property
    def folds(self) -> np.ndarray:
        return assign_folds(self.texts, self.leans, self.settings.seed)

    @cached_property
    def token_estimates(self) -> np.ndarray:
        """Roughly how many tokens of each review a model reads, without loading a tokenizer."""
        return np.minimum(self.texts.str.len().to_numpy() / 4.2 + 3, 128)

    @cached_property
    def why_untrainable(self) -> str | None:
        groups = copy_groups(self.texts)
        low, high = (len(np.unique(groups[side])) for side in (self.leans < 0, self.leans > 0))
        if groups.max() + 1 >= MIN_TEXTS and min(low, high) >= MIN_TEXTS_PER_SIDE:
            return None
        return (
            f"Training needs {MIN_TEXTS} different texts, with {MIN_TEXTS_PER_SIDE} on each side "
            f"of the scale; this file has {groups.max() + 1:,}, with {low:,} rated low and "
            f"{high:,} rated high. The pretrained model ranked it alone: fine-tuning, DSA, RDE, "
            "attacks and the map were left out."
        )

    def find(self, model: str) -> Checkpoint:
        checkpoint = find_checkpoint(model)
        self.models[model] = checkpoint.revision
        return checkpoint

    @cached_property
    def checkpoint(self) -> Checkpoint:
        return self.find(self.settings.model)

    @property
    def encoder_key(self) -> list[object]:
        """All that decides what `encoder` computes, for cache keys."""
        return [self.checkpoint.revision, self.settings.budget.tuned_layers]

    @cached_property
    def encoder(self) -> "Encoder":
        from ..model.encoder import Encoder

        encoder = Encoder(self.checkpoint, self.settings.budget.tuned_layers)
        self.check_layer(encoder.depth)
        return encoder

    def check_layer(self, depth: int) -> None:
        if (self.settings.layer or 0) > depth:
            raise StarlintError(
                f"The model {self.settings.model} has {depth} layers, so there is no layer "
                f"{self.settings.layer}. Choose one from 1 to {depth}."
            )
