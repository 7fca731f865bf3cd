"""Lets next month's export of a shop keep the models that were tuned on this month's.

Tuning again would change every activation, and so mean reading every review again.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from starlint.core.reviews.copies import copy_hashes
from starlint.core.store.cache import Cache, digest
from starlint.core.store.files import Arrays

from .folds import FOLDS, assign_folds

TUNING = "tuning-2"
HALVES = (0, 1)
# Each file must hold this share of the other's reviews, and hardly a rating may have changed.
_LEAST_SHARED, _MOST_CHANGED = 0.85, 0.005


@dataclass(frozen=True)
class Lineage:
    folds: np.ndarray
    origin: str
    """A digest of the reviews and settings that the models are tuned with."""
    inherited: bool


def find_lineage(
    cache: Cache, recipe: object, texts: pd.Series, leans: np.ndarray, seed: int
) -> Lineage:
    """`recipe` is all that decides the tuned models, apart from the reviews."""
    own, hashes = digest(recipe, texts, leans), copy_hashes(texts)

    def decide() -> Arrays:
        earlier = _closest(cache, recipe, hashes, leans)
        folds = assign_folds(texts, leans, seed) if earlier is None else _extend(earlier, hashes)
        origin = np.array(own) if earlier is None else earlier["origin"]
        kept = {"hashes": hashes, "leans": leans, "founder": np.array(earlier is None)}
        return kept | {"folds": folds, "origin": origin}

    found = cache.arrays("lineage-1", own, decide, family=recipe)
    return Lineage(found["folds"], str(found["origin"]), not found["founder"])


def _closest(cache: Cache, recipe: object, hashes: np.ndarray, leans: np.ndarray) -> Arrays | None:
    best, most = None, _LEAST_SHARED
    now = pd.MultiIndex.from_arrays([hashes, leans])
    for earlier in cache.family("lineage-1", recipe):
        tuned = all(cache.holds(TUNING, (str(earlier["origin"]), half)) for half in HALVES)
        if not (earlier["founder"] and tuned):
            continue
        before = pd.MultiIndex.from_arrays([earlier["hashes"], earlier["leans"]])
        # A much-copied text may turn up with a new rating; a change takes the old one away.
        changed = np.isin(earlier["hashes"], hashes) & ~before.isin(now)
        shared = min(now.isin(before).mean(), before.isin(now).mean())
        if shared >= most and changed.mean() <= _MOST_CHANGED:
            best, most = earlier, shared
    return best


def _extend(earlier: Arrays, hashes: np.ndarray) -> np.ndarray:
    """A known text keeps its fold, so it is still judged by the model that never saw it."""
    known, first = np.unique(earlier["hashes"], return_index=True)
    place = pd.Index(known).get_indexer(hashes)
    return np.where(place >= 0, earlier["folds"][first][place], (hashes % FOLDS).astype(int))
