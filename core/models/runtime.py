"""What every stage may use besides its inputs: the cache, progress, a cluster and notes."""

from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import pandas as pd

from starlint.core.progress import Progress
from starlint.core.store.cache import Cache, TextFunction
from starlint.core.store.files import Arrays
from starlint.core.store.tracker import Tracker

from .checkpoint import Checkpoint, find_checkpoint
from .cluster import Cluster


@dataclass(frozen=True)
class Runtime:
    cache: Cache
    tracker: Tracker
    cluster: Cluster | None = None
    notes: list[str] = field(default_factory=list)
    """What the user should know: steps left out, stand-ins, a scale that runs backwards."""
    revisions: dict[str, str] = field(default_factory=dict)
    """The revision of each model that was used."""
    own_reader: Any = None
    """The caller's own judge, which is an object that no folder can hold."""

    def find(self, model: str, revision: str | None = None) -> Checkpoint:
        checkpoint = find_checkpoint(model, revision, self.tracker.announce)
        self.revisions[model] = checkpoint.revision
        return checkpoint

    def read_texts(
        self, load: partial[TextFunction], texts: pd.Series, chunk_size: int, progress: Progress
    ) -> Arrays:
        """As `Cache.by_text`, with a model that is loaded on a miss: here, or on the cluster.

        A cluster's workers get `load` without its keywords, which are this process's own.
        """
        if self.cluster:
            # Workers keep their model for as long as they are sent the same object.
            sent = partial(load.func, *load.args) if load.keywords else load
            read = partial(self.cluster.read, sent, chunk_size, gpu=True)
            chunk_size *= self.cluster.shards_per_round
            return self.cache.by_text(load, read, texts, chunk_size, progress)
        model = cache(load)
        return self.cache.by_text(load, lambda *chunk: model()(*chunk), texts, chunk_size, progress)
