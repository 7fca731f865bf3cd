"""The interfaces around a model: what it gives, and what it needs of a cache or a cluster."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np
import pandas as pd

from starlint.core.progress import Progress

Arrays = dict[str, np.ndarray]
TextFunction = Callable[[list[str], Progress], Arrays]
"""Gives arrays with a line for each text."""
Loader = Callable[[], TextFunction]
"""Loads a model. It may be sent to another machine, so it holds only what loading needs."""


class ResultCache(Protocol):
    """Computes a call once. The key is the function's code and its positional arguments."""

    mended: int
    """How many entries were damaged, and so computed again."""

    def arrays(self, compute: Callable[..., Arrays], *arguments: Any, **keywords: Any) -> Arrays:
        """The arrays that `compute(*arguments, **keywords)` gives."""
        ...

    def table(
        self, compute: Callable[..., pd.DataFrame], *arguments: Any, **keywords: Any
    ) -> pd.DataFrame:
        """The table that `compute(*arguments, **keywords)` gives."""
        ...

    def by_text(
        self,
        model: partial[Any],
        compute: TextFunction,
        texts: pd.Series,
        chunk_size: int,
        progress: Progress,
    ) -> Arrays:
        """`compute` on the distinct `texts`, stored in chunks under the call that is `model`."""
        ...


class Workers(Protocol):
    """Machines that share the reading of texts."""

    shards_per_round: int
    """How many shards keep all of them busy."""

    def read(
        self, load: Loader, shard_size: int, texts: list[str], progress: Progress, gpu: bool = False
    ) -> Arrays:
        """As `load()(texts, progress)`, in shards of `shard_size` texts."""
        ...


@dataclass(frozen=True)
class Predictions:
    """What a model makes of some texts, with a line for each."""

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
    """A model that an attack can query."""

    def read(self, texts: Sequence[str]) -> Predictions: ...


class LayeredVictim(Victim, Protocol):
    """A `Victim` that shows every layer to a detector."""

    def read_layers(self, texts: Sequence[str]) -> Predictions:
        """As `read`, with the activations of every layer: texts × layers × width."""
        ...
