"""An audit's activations from before fine-tuning, which keep each review's subject."""

from collections.abc import Iterable

import numpy as np

from .folder import AuditFolder
from .results import ACTIVATIONS


def last_frozen(names: Iterable[str]) -> str:
    """Of the stored arrays' names, the `frozen-LAYER` with the highest layer."""
    frozen = (name for name in names if name.startswith("frozen-"))
    return max(frozen, key=lambda name: int(name.removeprefix("frozen-")))


def frozen_activations(audit: AuditFolder) -> np.ndarray:
    """The last layer's, with a line for each review. The audit must have a tuned model."""
    return audit.results.array(ACTIVATIONS, last_frozen(audit.results.array_keys(ACTIVATIONS)))
