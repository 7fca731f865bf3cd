"""Cuts a long review into windows that a judge can read, and joins their leans again."""

import math
import re
from collections.abc import Callable, Sequence

import numpy as np

from starlint.core.progress import Progress

# About 400 tokens in any script, which leaves room for the question in a model's 512.
WINDOW_BYTES = 1600
# Some 2,000 words. Of a longer text, a judge reads half of these windows at either end.
MOST_WINDOWS = 8
# A review's last word on its subject counts this many times.
_ENDING_WEIGHT = 2
# A shorter text is hardly more than its opening and its ending.
_LEAST_FOR_EDGES = 100
_EDGE_CHARACTERS = 160
_SENTENCE_GAP = re.compile(r"(?<=[.!?…])\s+|(?<=[。！？])")

Read = Callable[[Sequence[str], Progress], np.ndarray]


def windows(text: str) -> list[str]:
    """The `text` in pieces of like length, cut between sentences where one ends near the cut."""
    size = len(text.encode(errors="replace"))
    if size <= WINDOW_BYTES:
        return [text]
    count = math.ceil(size / (0.8 * WINDOW_BYTES))
    length = len(text) / count

    def cut(number: int) -> int:
        at = round(number * length)
        gap = _SENTENCE_GAP.search(text, at, at + int(length / 4)) if number else None
        return gap.end() if gap else at

    read = (n for n in range(count) if min(n, count - 1 - n) < MOST_WINDOWS // 2)
    return [text[cut(number) : cut(number + 1)] for number in read]


def read_whole(read: Read, texts: Sequence[str], progress: Progress) -> np.ndarray:
    """Each text's lean, from what `read` makes of its windows.

    A window weighs as the square of its lean, so that one verdict outweighs much small talk.
    """
    pieces = [windows(text) for text in texts]
    owners = np.repeat(np.arange(len(texts)), [len(own) for own in pieces])
    leans = np.asarray(read([window for own in pieces for window in own], progress), float)
    is_last = np.r_[owners[1:] != owners[:-1], True]
    weights = np.nan_to_num(leans**2 + 1e-6) * np.where(is_last, _ENDING_WEIGHT, 1)
    with np.errstate(invalid="ignore"):
        return np.bincount(owners, weights * np.nan_to_num(leans)) / np.bincount(owners, weights)


def read_edges(read: Read, texts: Sequence[str], progress: Progress) -> np.ndarray:
    """The mean lean of each text's first and last sentence; NaN for a short text.

    A judge that reads "good, but…" or a complaint that ended well goes by the faults, which take
    the most words. The writer's verdict stands at an edge.
    """
    sentences = [[part for part in _SENTENCE_GAP.split(text) if part] for text in texts]
    long = [n for n, own in enumerate(sentences) if own[1:] and len(texts[n]) > _LEAST_FOR_EDGES]
    edges = [sentences[n][0][:_EDGE_CHARACTERS] for n in long]
    edges += [sentences[n][-1][-_EDGE_CHARACTERS:] for n in long]
    leans = np.full(len(texts), np.nan)
    leans[long] = read(edges, progress).reshape(2, -1).mean(axis=0) if long else []
    return leans
