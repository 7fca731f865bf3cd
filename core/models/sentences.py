"""Reads short texts with a sentence encoder."""

import numpy as np

from starlint.core.progress import Progress

from .checkpoint import Checkpoint
from .protocols import Arrays, TextFunction

_MOST_TOKENS = 48  # hold all but the longest clauses


def sentence_vectors(checkpoint: Checkpoint) -> TextFunction:
    """Loads the encoder, and gives the function from texts to their unit `vectors`."""
    from .encoder import Encoder  # A cached audit never imports torch.

    encoder = Encoder(checkpoint, tuned_layers=None)

    def read(texts: list[str], progress: Progress) -> Arrays:
        with encoder.in_bulk():
            tokens = encoder.tokenize(texts, _MOST_TOKENS)
            found = encoder.activations(tokens, [encoder.frozen_top], progress=progress)[0, :, 0]
        return {"vectors": (found / np.linalg.norm(found, axis=1, keepdims=True)).astype("float16")}

    return read
