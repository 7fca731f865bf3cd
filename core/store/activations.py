"""Reads what the audited model made of the reviews: its predictions and its activations."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError

from .folder import AuditFolder
from .results import ACTIVATIONS, PREDICTIONS


def audited_predictions(audit: AuditFolder) -> pd.DataFrame:
    """The stored `PREDICTIONS`, or an error that says why the `audit` has no tuned model."""
    predictions = audit.results.find(PREDICTIONS)
    if predictions is None:
        raise StarlintError(
            (audit.summary() or {}).get("left_out")
            or "This audit has no tuned model yet. Run it to the end at standard effort first."
        )
    return predictions


def last_frozen(names: Iterable[str]) -> str:
    """Of the stored arrays' names, the `frozen-LAYER` with the highest layer."""
    frozen = (name for name in names if name.startswith("frozen-"))
    return max(frozen, key=lambda name: int(name.removeprefix("frozen-")))


def encoded_reviews(audit: AuditFolder) -> pd.Index:
    """The review of each line of the activations: every review, unless the file is very large."""
    return audit.results.read(PREDICTIONS).index


def frozen_activations(audit: AuditFolder) -> np.ndarray:
    """The last layer's, for the `encoded_reviews`. The audit must have a tuned model."""
    return audit.results.array(ACTIVATIONS, last_frozen(audit.results.array_keys(ACTIVATIONS)))
