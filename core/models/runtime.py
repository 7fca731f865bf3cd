"""What every stage may use besides its inputs: the cache, progress, a cluster and notes."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import pandas as pd

from starlint.core.progress import Progress, Tracker

from .checkpoint import Checkpoint, find_checkpoint
from .devices import Value, current_choice
from .protocols import Arrays, ResultCache, TextFunction, Workers


@dataclass(frozen=True)
class Runtime:
    """What one job's stages share."""

    cache: ResultCache
    tracker: Tracker
    cluster: Workers | None = None
    notes: list[str] = field(default_factory=list)
    """What the user should know: steps left out, stand-ins, a scale that runs backwards."""
    revisions: dict[str, str] = field(default_factory=dict)
    """The revision of each model that was used."""
    own_reader: Any = None
    """The caller's own judge, which is an object that no folder can hold."""

    def run(self, task: Callable[["Runtime"], Value]) -> Value:
        """`task(runtime)`, which resumes on the processor if the GPU runs out of memory."""
        return current_choice().run(lambda: task(replace(self, tracker=copy(self.tracker))))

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
