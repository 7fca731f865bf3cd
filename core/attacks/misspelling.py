"""DeepWordBug's four slips: a letter swapped with the next, replaced, left out or put in."""

import zlib
from functools import partial
from string import ascii_lowercase

import numpy as np

from .catalogue import AttackOptions
from .search import Recipe
from .words import Word

# Shorter words can't be read with a letter wrong or missing.
_LEAST_LETTERS_TO_LOSE_ONE = 5
# A slip is at most two edits, so these stay within DeepWordBug's edit distance of 30.
_MOST_WORDS = 15


def deepwordbug(seed: int, options: AttackOptions) -> Recipe:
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
