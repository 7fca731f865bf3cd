"""Turns texts into token ids, and token ids into batches with little padding."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from starlint.core.progress import Progress, no_progress

Tokens = tuple[int, ...]

# As many as BERT has positions for.
MAX_TOKENS = 512
# No token is longer than this on average, so cutting text first never costs a kept token.
_CHARACTERS_PER_TOKEN = 16
_MOST_PADDING = 0.08


def excerpt(tokens: Sequence[int], limit: int) -> Tokens:
    """The beginning and the end, where a review states its verdict, markers included."""
    if len(tokens) <= limit:
        return tuple(tokens)
    return (*tokens[: limit // 2], *tokens[limit // 2 - limit :])


def tokenize(tokenizer: Any, texts: Sequence[str], limit: int = MAX_TOKENS) -> list[Tokens]:
    """Each of the `texts` as the `tokenizer`'s ids, cut to an `excerpt` of `limit` tokens."""
    limit = min(limit, tokenizer.model_max_length)
    reach = limit * _CHARACTERS_PER_TOKEN // 2
    short = [t if len(t) <= 2 * reach else f"{t[:reach]} {t[-reach:]}" for t in texts]
    encoded = tokenizer(short, verbose=False)["input_ids"] if short else []
    # A tokenizer without markers gives nothing for an empty text, which no model can read.
    return [excerpt(ids or [0], limit) for ids in encoded]


def by_length(tokens: Sequence[Tokens], budget: int) -> Iterator[list[int]]:
    """Positions in `tokens`, shortest first, in batches of at most `budget` padded tokens.

    A batch also ends where its padding would cost more than beginning another does.
    """
    batch: list[int] = []
    filled = 0
    for position in np.argsort([len(ids) for ids in tokens], kind="stable").tolist():
        length = len(tokens[position])
        padding = len(batch) * length - filled
        if batch and ((len(batch) + 1) * length > budget or padding > _MOST_PADDING * budget):
            yield batch
            batch, filled = [], 0
        batch.append(position)
        filled += length
    if batch:
        yield batch


def batch_budget(device: torch.device) -> int:
    """Tokens in a batch: on a CPU, few enough for the activations to stay in its cache."""
    return 1024 if device.type == "cpu" else 16384


def in_batches(
    tokens: Sequence[Tokens], device: torch.device, progress: Progress = no_progress
) -> Iterator[tuple[list[int], list[Tokens]]]:
    """Each length-sorted batch with its positions in `tokens`, reporting progress on the way."""
    done, total = 0, sum(map(len, tokens))
    for positions in by_length(tokens, batch_budget(device)):
        batch = [tokens[position] for position in positions]
        yield positions, batch
        done += sum(map(len, batch))
        progress(done / total)


def padded(tokens: Sequence[Tokens], pad: int, device: torch.device) -> dict[str, torch.Tensor]:
    """A model's inputs on `device`: the `tokens`, filled with the id `pad`, and their mask."""
    rows = [torch.tensor(ids) for ids in tokens]
    ids = pad_sequence(rows, batch_first=True, padding_value=pad)
    mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
    return {"input_ids": ids.to(device), "attention_mask": mask.to(device)}
