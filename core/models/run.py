"""What the stages of one job share."""

from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from starlint.core.plan import Workload, estimate_tokens
from starlint.core.progress import Progress
from starlint.core.reviews.languages import languages_of
from starlint.core.store.cache import Cache
from starlint.core.store.files import Arrays
from starlint.core.store.folder import AuditFolder
from starlint.core.store.home import cache_folder
from starlint.core.store.tracker import Tracker

from .checkpoint import Checkpoint, find_checkpoint
from .cluster import Cluster, Loader
from .folds import assign_folds, why_untrainable
from .lineage import Lineage, find_lineage

if TYPE_CHECKING:
    from .encoder import Encoder


class Run:
    """Every array that stages pass on has a line for each of `reviews`, in that order."""

    def __init__(
        self, audit: AuditFolder, tracker: Tracker, cluster: Cluster | None = None
    ) -> None:
        self.cluster = cluster
        self.audit, self.tracker, self.settings = audit, tracker, audit.settings
        self.cache = Cache(cache_folder(), audit.path)
        self.reviews = audit.reviews()
        self.texts = self.reviews["model_text"]
        self.leans = audit.reading.scale.lean(self.reviews["rating"].to_numpy())
        self.notes: list[str] = []
        """What the user should know: steps left out, stand-ins, a scale that runs backwards."""
        self.models: dict[str, str] = {}
        """The revision of each model that was used."""

    @cached_property
    def folds(self) -> np.ndarray:
        if self.settings.budget.training_tokens and not self.settings.as_is:
            return self.lineage.folds
        return assign_folds(self.texts, self.leans, self.settings.seed)

    @cached_property
    def lineage(self) -> Lineage:
        seed = self.settings.seed
        recipe = (self.encoder_key, self.settings.budget.training_tokens, seed)
        return find_lineage(self.cache, recipe, self.texts, self.leans, seed)

    @cached_property
    def token_estimates(self) -> np.ndarray:
        return estimate_tokens(self.texts)

    @cached_property
    def why_untrainable(self) -> str | None:
        return why_untrainable(self.texts, self.leans)

    @cached_property
    def workload(self) -> Workload:
        return Workload(len(self.leans), self.token_estimates.sum(), not self.why_untrainable)

    @cached_property
    def languages(self) -> pd.Series:
        return languages_of(self.texts)

    def read_texts(
        self,
        stage: str,
        inputs: object,
        texts: pd.Series,
        load: Loader,
        piece_size: int,
        progress: Progress,
    ) -> Arrays:
        """As `Cache.by_text`, with a reader that is loaded on a miss: here, or on the cluster."""
        if self.cluster:
            read = partial(self.cluster.read, load, piece_size)
            piece_size *= self.cluster.shards_per_round
            return self.cache.by_text(stage, inputs, texts, read, piece_size, progress)
        reader = cache(load)
        return self.cache.by_text(
            stage, inputs, texts, lambda *piece: reader()(*piece), piece_size, progress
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
        from .encoder import Encoder

        encoder = Encoder(self.checkpoint, self.settings.budget.tuned_layers)
        self.settings.check_layer(encoder.depth)
        return encoder
