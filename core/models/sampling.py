"""Chooses which reviews a model learns from and which it reads: folds and samples."""

import math

import numpy as np
import pandas as pd

from starlint.core.reviews.records import Reviews
from starlint.core.settings import Settings

# Activations are held in memory. Past this many reviews, a sample and the suspects get them.
MOST_ENCODED = 100_000


def learning_rows(reviews: Reviews, settings: Settings) -> np.ndarray:
    """The positions of the reviews that models learn from, the most useful first.

    The order is random, but favours the rarer side and short texts, which teach more for their
    cost, and puts copies last.
    """
    classes = reviews.sides.astype(int) + 1
    counts = np.bincount(classes, minlength=3).astype(float)
    counts[1] = max(counts[1], (counts[0] + counts[2]) / 2)
    weights = 1 / (counts[classes] * reviews.tokens)
    lots = np.random.default_rng(settings.seed).exponential(size=len(reviews)) / weights
    order = np.lexsort((lots, reviews.texts.duplicated().to_numpy()))
    within = reviews.tokens[order].cumsum() <= settings.budget.learning_tokens
    return order[within][:MOST_ENCODED]


def sampled_rows(reviews: int, seed: int) -> np.ndarray:
    """Whether each review is among those that stand for the file: all, unless it is very large."""
    if reviews <= MOST_ENCODED:
        return np.ones(reviews, bool)
    return np.random.default_rng(seed).permutation(reviews) < MOST_ENCODED // 2


FOLDS = 10
HELD_OUT_FOLDS = 2
"""The tuned model never trains on this many of the `FOLDS`, so that it can be tested on them."""
# Texts that begin or end alike for this many characters may be one template…
_TEMPLATE_CHARACTERS = 16
# …if this many different ones do…
_LEAST_TEMPLATE = 5
# …and no more than this share of the file. The others could not teach a reader without them.
_MOST_TEMPLATE_SHARE = 0.2
# With fewer different texts than these, a model trained on the export only adds noise.
MIN_TEXTS = 100
MIN_TEXTS_PER_SIDE = 20


def assign_folds(groups: np.ndarray, leans: np.ndarray, seed: int) -> np.ndarray:
    """Deals the groups of copies out in order of rating, so each fold has its share of each."""
    mean_leans = np.bincount(groups, weights=leans) / np.bincount(groups)
    shuffled = np.random.default_rng(seed).permutation(len(mean_leans))
    turn = np.empty_like(shuffled)
    turn[np.lexsort((shuffled, mean_leans))] = np.arange(len(turn))
    return turn[groups] % FOLDS


def reader_folds(reviews: Reviews, seed: int) -> np.ndarray:
    """The folds of the readers that learn from the ratings.

    Copies share one, and so do texts that open or end alike. Otherwise the reviews of a template
    would teach each other's readers that their common words go with their common rating.
    """
    _, first, groups = np.unique(reviews.copy_groups, return_index=True, return_inverse=True)
    texts, joined = reviews.texts.iloc[first].str, np.arange(len(first))
    for edge in (texts.slice(-_TEMPLATE_CHARACTERS), texts.slice(0, _TEMPLATE_CHARACTERS)):
        alike = pd.factorize(edge.str.lower())[0]
        sizes = np.bincount(alike)[alike]
        is_template = (sizes >= _LEAST_TEMPLATE) & (sizes <= _MOST_TEMPLATE_SHARE * len(first))
        joined = np.where(is_template, joined.max() + 1 + alike, joined)
    return assign_folds(pd.factorize(joined[groups])[0], reviews.given, seed)


def held_out_rows(reviews: Reviews, seed: int, seen: np.ndarray | None = None) -> np.ndarray:
    """Whether each review is kept from the tuning, with its copies.

    None of them is among those that the model has `seen` in an earlier audit.
    """
    unseen = np.ones(len(reviews), bool) if seen is None else ~seen
    folds = math.ceil(HELD_OUT_FOLDS * len(reviews) / max(unseen.sum(), 1))
    return unseen & (assign_folds(reviews.copy_groups, reviews.given, seed) < folds)


def why_untrainable(reviews: Reviews) -> str | None:
    """The note for the user if these `reviews` are too few to train on, or else None."""
    groups = reviews.copy_groups
    low, high = (len(np.unique(groups[reviews.sides == side])) for side in (-1, 1))
    if groups.max() + 1 >= MIN_TEXTS and min(low, high) >= MIN_TEXTS_PER_SIDE:
        return None
    return (
        f"Training needs {MIN_TEXTS} different texts, with {MIN_TEXTS_PER_SIDE} on each side "
        f"of the scale; this file has {groups.max() + 1:,}, with {low:,} rated low and "
        f"{high:,} rated high. The judge ranked it alone: fine-tuning, DSA, RDE, "
        "detectors and the map were left out, and attacks run only when asked for."
    )
