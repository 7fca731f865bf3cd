"""Cuts passages into words, in any script."""

from itertools import pairwise

import regex

# The first letters of a word stand for its inflections and misspellings.
_STEM_LETTERS = 4

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# A mark alone is no word: an emoji ends in one.
_LETTERS = rf"[\p{{L}}--[{_UNSPACED}]][[\p{{L}}\p{{M}}]--[{_UNSPACED}]]*"
_MASK = r"\[[a-zA-Z -]{1,30}\](*SKIP)(*FAIL)"
WORD = regex.compile(rf"(?V1){_MASK}|{_LETTERS}(?:['’]{_LETTERS})?|[{_UNSPACED}]\p{{M}}*")
"""A word or, in a script without spaces, a character. A mask, as "[phone number]", is none."""
CANNOT = r"\b(?:can'?t|can ?not|unable|not able|could ?n'?o?t|won'?t|will not|doesn'?t)\b"
"""The wordings that a name has as "Can't"."""


def words_of(text: str) -> list[str]:
    return WORD.findall(text.lower().replace("’", "'"))


def stem_of(word: str) -> str:
    return word[:_STEM_LETTERS]


def terms_of(text: str) -> list[str]:
    """What the word models see: words, pairs of words, and stems, which end in a hyphen."""
    words = words_of(text)
    stems = [f"{word[:_STEM_LETTERS]}-" for word in words if len(word) >= _STEM_LETTERS]
    return [*words, *map(" ".join, pairwise(words)), *stems]
