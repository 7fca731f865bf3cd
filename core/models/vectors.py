"""Reads texts with an encoder as it comes, and gives a vector for each."""

from collections.abc import Callable

import numpy as np

from starlint.core.progress import Progress

from .checkpoint import Checkpoint
from .protocols import Arrays, TextFunction

_MOST_CLAUSE_TOKENS = 48  # hold all but the longest clauses


def embeddings(checkpoint: Checkpoint) -> TextFunction:
    """Loads the encoder, and gives the function from texts to its last layer's `activations`."""
    read = _pooled(checkpoint.here())
    return lambda texts, progress: {"activations": read(texts, progress).astype(np.float16)}


def sentence_vectors(checkpoint: Checkpoint) -> TextFunction:
    """Loads the encoder, and gives the function from short texts to their unit `vectors`."""
    read = _pooled(checkpoint, _MOST_CLAUSE_TOKENS)

    def unit_vectors(texts: list[str], progress: Progress) -> Arrays:
        found = read(texts, progress)
        return {"vectors": (found / np.linalg.norm(found, axis=1, keepdims=True)).astype("float16")}

    return unit_vectors


def _pooled(
    checkpoint: Checkpoint, limit: int | None = None
) -> Callable[[list[str], Progress], np.ndarray]:
    # A cached audit never imports torch.
    from .encoder import Encoder
    from .int8 import Int8Encoder, on_processor
    from .tokens import MAX_TOKENS, tokenize

    most = limit or MAX_TOKENS
    if on_processor() and (int8 := Int8Encoder.of(checkpoint)):

        def in_int8(texts: list[str], progress: Progress) -> np.ndarray:
            prefixed = [checkpoint.facts.prefix + text for text in texts]
            tokens = tokenize(int8.tokenizer, prefixed, most)
            return np.array(int8.read(tokens, progress, keep=lambda states: states.mean(axis=0)))

        return in_int8
    encoder = Encoder(checkpoint, tuned_layers=None)

    def in_torch(texts: list[str], progress: Progress) -> np.ndarray:
        with encoder.in_bulk():
            tokens = encoder.tokenize(texts, most)
            return encoder.activations(tokens, [encoder.frozen_top], progress=progress)[0, :, 0]

    return in_torch
