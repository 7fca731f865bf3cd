"""The attacks that search: where each takes its candidates from, and how close they must be."""

import zlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from string import ascii_lowercase

import numpy as np

from starlint.core.models.checkpoint import find_checkpoint

from .candidates import MaskedModel, WordVectors
from .catalogue import MASKED_MODEL, SENTENCE_ENCODER, AttackOptions
from .search import Ranking, Recipe
from .synonyms import CANDIDATES, Closeness, Meanings, Source, Synonyms
from .wordnet import load_wordnet
from .words import Word


@dataclass(frozen=True)
class _Limits:
    """Least cosines. The sentence encoder's were set by reading swaps in public reviews."""

    word: float | None
    definition: float
    passage: float | None
    shortest_checked: int = 15
    """As in TextFooler and BAE: one swap moves a shorter review's vector, whatever it means."""


def textfooler(seed: int, options: AttackOptions) -> Recipe:
    source = _nearest_vectors(options.vectors, least_cosine=0.5)
    return _recipe("delete", _Limits(None if source else 0.6, 0.44, 0.7), source)


def tf_adj(seed: int, options: AttackOptions) -> Recipe:
    source = _nearest_vectors(options.vectors, least_cosine=0.9)
    limits = _Limits(None if source else 0.72, 0.65, 0.85, shortest_checked=0)
    return _recipe("delete", limits, source)


def pwws(seed: int, options: AttackOptions) -> Recipe:
    return _recipe("pwws", _Limits(0.58, 0.44, None))


def bae(seed: int, options: AttackOptions) -> Recipe:
    model = MaskedModel(find_checkpoint(MASKED_MODEL))
    return _recipe(
        "delete",
        _Limits(0.6, 0.44, 0.85),
        lambda known: model.guesses([word for word, _ in known], CANDIDATES),
    )


def _nearest_vectors(path: str | None, least_cosine: float) -> Source | None:
    """Candidates from the user's vectors, which then judge closeness at the published cosine."""
    if not path:
        return None
    vectors = WordVectors(Path(path))
    return lambda known: [
        vectors.nearest(word.typed.lower(), CANDIDATES, least_cosine) for word, _ in known
    ]


def _recipe(ranking: Ranking, limits: _Limits, source: Source | None = None) -> Recipe:
    """A recipe that filters the candidates of `source`, or else those of WordNet."""
    meanings = Meanings(find_checkpoint(SENTENCE_ENCODER))
    synonyms = Synonyms(load_wordnet(), meanings)
    least = Closeness(limits.word, limits.definition)

    def similar(pairs: list[tuple[str, str]]) -> list[bool]:
        return (meanings.similarities(pairs) >= limits.passage).tolist()

    return Recipe(
        partial(synonyms.propose, source or synonyms.near_sense, least),
        ranking,
        similar if limits.passage else None,
        shortest_checked=limits.shortest_checked,
    )


# Shorter words can't be read with a letter wrong or missing.
_LEAST_LETTERS_TO_LOSE_ONE = 5
# A slip is at most two edits, so these stay within DeepWordBug's edit distance of 30.
_MOST_WORDS = 15


def deepwordbug(seed: int, options: AttackOptions) -> Recipe:
    """Four slips: a letter swapped with the next, replaced, left out or put in."""
    return Recipe(partial(_misspellings, seed), "mask", most_words=_MOST_WORDS)


def _misspellings(seed: int, words: list[Word]) -> list[list[str]]:
    return [_misspell(word, seed) for word in words]


def _misspell(word: Word, seed: int) -> list[str]:
    """Up to four slips in a word. The first letter stays, as people lean on it."""
    typed = word.typed
    random = np.random.default_rng([seed, word.start, zlib.crc32(typed.encode())])
    swap, replace, delete, insert = random.integers(1, len(typed) - 1, 4)
    wrong, extra = random.choice(list(ascii_lowercase), 2)
    slips = [
        typed[:swap] + typed[swap + 1] + typed[swap] + typed[swap + 2 :],
        typed[:insert] + extra + typed[insert:],
    ]
    if len(typed) >= _LEAST_LETTERS_TO_LOSE_ONE:
        slips += [
            typed[:delete] + typed[delete + 1 :],
            typed[:replace] + wrong + typed[replace + 1 :],
        ]
    return [slip for slip in dict.fromkeys(slips) if slip.lower() != typed.lower()]
