"""Why the tuned model reads a review as it does, measured by showing it changed copies."""

import re
import zlib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from starlint.core.models.protocols import Victim
from starlint.core.reviews.text import add_typos

# Typos in each misspelt version of a review.
TYPOS = 3
# Misspelt versions of each review.
TRIES = 5
_MOST_PASSAGES = 6
# Of a long text a model reads about this many characters at either end, and nothing between.
_READ_AT_EACH_END = 1100
_SENTENCE_END = r"[.!?…]+[\"'”’)]*\s+|[。！？]+"
_CLAUSE_END = r"[,;:–—]\s+|[，；]|\s+(?=but\b)"
# A passage is marked if it moves the lean this far, and half as far as the strongest does.
_LEAST_EFFECT = 0.08

Span = tuple[int, int]


def passages(text: str) -> list[Span]:
    """Where the sentences that the model reads lie, or the clauses if there is one sentence.

    The shortest neighbours are joined until few are left, since each costs a reading of the text.
    """
    spans = _split(text, _SENTENCE_END)
    if len(spans) == 1:
        spans = _split(text, _CLAUSE_END)
    unread = (_READ_AT_EACH_END, len(text) - _READ_AT_EACH_END)
    spans = [(start, end) for start, end in spans if start < unread[0] or end > unread[1]]
    while len(spans) > _MOST_PASSAGES:
        joined = [(end != start, last - first) for (first, end), (start, last) in pairwise(spans)]
        at = joined.index(min(joined))
        spans[at : at + 2] = [(spans[at][0], spans[at + 1][1])]
    return spans


def readings_needed(text: str) -> int:
    """How many times its own length the model reads to measure a text."""
    return 1 + len(passages(text)) + TRIES


def measure(model: Victim, texts: Sequence[str], seed: int) -> pd.DataFrame:
    """For each text: its `lean`, its `passages` with their `effects`, and its `typo_leans`.

    A passage's effect is the mean of two things: how much the lean falls when it is taken out,
    and its lean when read alone. The first is near nothing where several say the same.
    """
    variants = [_variants(text, seed) for text in texts]
    distinct = list(dict.fromkeys(v for kinds in variants for kind in kinds for v in kind if v))
    # With nothing left to read, a text leans neither way.
    lean = {"": 0.0} | dict(zip(distinct, model.read(distinct).lean.tolist(), strict=True))
    return pd.DataFrame(
        {
            "lean": lean[whole],
            "passages": alone,
            "effects": [
                (lean[whole] - lean[rest] + lean[passage]) / 2
                for passage, rest in zip(alone, without, strict=True)
            ],
            "typo_leans": [lean[misspelt] for misspelt in typos],
        }
        for (whole,), alone, without, typos in variants
    )


def survived(typo_leans: Sequence[float], suggested_lean: float) -> int:
    """In how many tries the model still read the text on the suggested side of the scale."""
    return int((np.asarray(typo_leans) * suggested_lean > 0).sum())


def marked_passages(
    text: str, measured: Sequence[str], effects: Sequence[float]
) -> list[tuple[str, float]]:
    """The text as typed, in pieces, each with its effect if that is among the strong, else 0.

    At most half of the passages are strong: marking all would point at nothing. The model reads
    a cleaned text, so a passage that markup ran through may stay unmarked.
    """
    sizes = np.abs(np.asarray(effects, float))
    strongest = np.argsort(-sizes, kind="stable")[: len(sizes) // 2]
    strong = strongest[sizes[strongest] >= max(_LEAST_EFFECT, sizes.max(initial=0) / 2)]
    pieces, done = [], 0
    for at, (passage, effect) in enumerate(zip(measured, effects, strict=True)):
        # Cleaning evens out the spaces, and gives a title a full stop.
        words = (re.escape(word.rstrip(".")) + r"\.*" for word in passage.split())
        found = re.compile(r"\s+".join(words)).search(text, done)
        if found:
            pieces += [
                (text[done : found.start()], 0.0),
                (found[0], float(effect) * (at in strong)),
            ]
            done = found.end()
    return [piece for piece in [*pieces, (text[done:], 0.0)] if piece[0]]


def _split(text: str, ending: str) -> list[Span]:
    cuts = sorted({0, len(text), *(found.end() for found in re.finditer(ending, text))})
    return list(pairwise(cuts))


def _variants(text: str, seed: int) -> tuple[list[str], list[str], list[str], list[str]]:
    """The text itself, each passage alone, the text without each, and the text with typos."""
    spans = passages(text)
    random = np.random.RandomState([seed, zlib.crc32(text.encode())])
    # Typos in the unread middle of a long text would be survived for nothing.
    read = "".join(text[start:end] for start, end in spans)
    return (
        [text],
        [text[start:end].strip() for start, end in spans],
        [(text[:start] + text[end:]).strip() for start, end in spans],
        [add_typos(read, TYPOS, random) for _ in range(TRIES)],
    )
