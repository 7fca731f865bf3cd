"""The words that a masked language model expects in a word's place."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModelForMaskedLM

from starlint.core.models.checkpoint import Checkpoint
from starlint.core.models.loading import load
from starlint.core.models.precision import LowPrecision
from starlint.core.models.tokens import batch_budget, by_length, padded

from .words import Word

_WINDOW = 6


class MaskedModel:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._model, self._tokenizer = load(checkpoint, AutoModelForMaskedLM)
        self._low_precision = LowPrecision()

    def guesses(self, words: Sequence[Word], count: int) -> list[list[str]]:
        """The likeliest tokens for each word's place."""
        passages = [self._passage(word) for word in words]
        guesses: list[list[str]] = [[] for _ in words]
        for positions in by_length(passages, batch_budget(self._model.device)):
            logits = self._logits([passages[at] for at in positions])
            for at, ids in zip(positions, logits.topk(count).indices.tolist(), strict=True):
                guesses[at] = self._tokenizer.convert_ids_to_tokens(ids)
        return guesses

    def _passage(self, word: Word) -> tuple[int, ...]:
        """The passage and then its masked copy: with the copy alone, any opposite would fit."""
        start, end = word.surroundings(_WINDOW)
        text, mask = word.text, self._tokenizer.mask_token
        # A review may itself hold the mask's spelling.
        left, right = (
            side.replace(mask, "") for side in (text[start : word.start], text[word.end : end])
        )
        pair = (f"{left}{word.typed[:40]}{right}", f"{left}{mask}{right}")
        return tuple(self._tokenizer(*pair)["input_ids"])

    @torch.no_grad()
    def _logits(self, batch: list[tuple[int, ...]]) -> torch.Tensor:
        inputs = padded(batch, self._tokenizer.pad_token_id, self._model.device)
        places = [ids.index(self._tokenizer.mask_token_id) for ids in batch]

        # Scoring the vocabulary at every place would cost half as much again.
        def keep_masked(module: Any, arguments: Any, output: Any) -> None:
            output.last_hidden_state = output.last_hidden_state[range(len(batch)), places]

        with self._model.base_model.register_forward_hook(keep_masked), self._low_precision:
            return self._model(**inputs).logits
