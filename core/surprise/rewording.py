"""Undoes what an attacker may have done: mends spelling, and drops the rarest words."""

import re
from collections import Counter
from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
# The commonest words are enough to mend with, and bound the time of each look-up.
_SPELLINGS = 20_000


class Vocabulary:
    """The words of the reference reviews. An attacker's words are seldom among the common ones."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._counts = Counter(word for text in texts for word in _WORD.findall(text.lower()))
        self._commonest_first = [word for word, _ in self._counts.most_common(_SPELLINGS)]

    def respelled(self, text: str) -> str:
        """Each unknown word becomes the commonest known one that is a single slip away."""
        return _WORD.sub(lambda word: self._mended(word[0]), text)

    def masked(self, text: str, count: int) -> list[str]:
        """Versions of the text that each lack one of its `count` rarest words."""
        words = sorted(_WORD.finditer(text), key=lambda word: self._counts[word[0].lower()])
        return [
            text[: word.start()] + text[word.end() :].removeprefix(" ") for word in words[:count]
        ]

    def _mended(self, word: str) -> str:
        if word.lower() in self._counts:
            return word
        near = process.extractOne(
            word.lower(), self._commonest_first, scorer=OSA.distance, score_cutoff=1
        )
        return word if near is None else near[0]
