"""Sources of candidates besides WordNet: a masked language model, and a user's word vectors."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForMaskedLM

from starlint.core.errors import StarlintError
from starlint.core.models.checkpoint import Checkpoint
from starlint.core.models.loading import load_model, load_tokenizer
from starlint.core.models.precision import half_precision
from starlint.core.models.tokens import batch_budget, by_length, padded

from .words import Word

# The masked model sees this many words on each side.
_WINDOW = 6


class MaskedModel:
    """The words that a masked language model expects in a word's place."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._model = load_model(checkpoint, AutoModelForMaskedLM)
        self._tokenizer = load_tokenizer(checkpoint)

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

        hook = self._model.base_model.register_forward_hook(keep_masked)
        with hook, half_precision(self._model.device):
            return self._model(**inputs).logits


# Such files list the commonest words first, and the rest are seldom words at all.
MAX_WORDS = 200_000


class WordVectors:
    """A text file with a word and its numbers on each line, as GloVe and word2vec write."""

    def __init__(self, path: Path) -> None:
        rows: dict[str, np.ndarray] = {}
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            for number, line in enumerate(islice(file, MAX_WORDS), start=1):
                fields = line.split()
                # word2vec's first line gives the table's size.
                is_size = number == 1 and len(fields) == 2 and "".join(fields).isdigit()
                if fields and fields[0].isalpha() and not is_size:
                    width = len(next(iter(rows.values()), fields[1:]))
                    rows.setdefault(fields[0].lower(), _vector(fields[1:], width, path, number))
        if len(rows) < 2:
            raise _unreadable(path, "it has fewer than two words")
        self._words, self._places = list(rows), {word: at for at, word in enumerate(rows)}
        self._matrix = np.stack(list(rows.values()))

    def nearest(self, word: str, count: int, least_cosine: float) -> list[str]:
        if word not in self._places:
            return []
        cosines = self._matrix @ self._matrix[self._places[word]]
        cosines[self._places[word]] = -np.inf
        close = np.flatnonzero(cosines >= least_cosine)
        return [self._words[at] for at in close[np.argsort(-cosines[close])[:count]]]


def _vector(fields: list[str], width: int, path: Path, line: int) -> np.ndarray:
    try:
        vector = np.array(fields, dtype=np.float32)
    except ValueError:
        raise _unreadable(path, f"line {line} has more than numbers after its word") from None
    if len(vector) != width or width < 2 or not np.isfinite(vector).all():
        raise _unreadable(path, f"line {line} has too few or too many numbers")
    return vector / (np.linalg.norm(vector) or 1)


def _unreadable(path: Path, cause: str) -> StarlintError:
    return StarlintError(
        f"{path} is not a file of word vectors: {cause}. Give an unzipped text file with a word "
        "and its numbers on each line, separated by spaces."
    )
