"""Judges whether two words or passages mean the same, with a sentence encoder."""

from collections.abc import Sequence

import numpy as np

from starlint.core.models.checkpoint import Checkpoint
from starlint.core.models.encoder import Encoder

_PRAISE = "good great excellent wonderful pleasant delicious friendly perfect lovely recommended"
_BLAME = "bad poor terrible awful unpleasant disgusting rude broken disappointing mediocre"


class Meanings:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._encoder = Encoder(checkpoint, tuned_layers=None)
        self._words: dict[str, np.ndarray] = {}
        praise, blame = (self.of_words(seeds.split()).mean(axis=0) for seeds in (_PRAISE, _BLAME))
        self._neutral = (praise + blame) / 2
        self._axis = 2 * (praise - blame) / np.sum((praise - blame) ** 2)

    def of_words(self, words: Sequence[str]) -> np.ndarray:
        """The words' unit vectors. They are kept, since reviews repeat their words."""
        if new := [word for word in dict.fromkeys(words) if word not in self._words]:
            self._words.update(zip(new, self._encode(new), strict=True))
        return np.array([self._words[word] for word in words])

    def tones(self, words: Sequence[str]) -> np.ndarray:
        """Each word's tone: about 1 for praise, and -1 for blame."""
        return (self.of_words(words) - self._neutral) @ self._axis

    def similarities(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        vectors = self._encode([text for pair in pairs for text in pair])
        return np.sum(vectors[::2] * vectors[1::2], axis=1)

    def _encode(self, texts: Sequence[str]) -> np.ndarray:
        encoder = self._encoder
        vectors = encoder.activations(encoder.tokenize(texts), [encoder.frozen_top])[0, :, 0]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
