"""Cuts reviews into passages, and passages into words, in any script."""

from itertools import pairwise

import pandas as pd
import regex

# Only a review's opening is read, so that one very long text can't take the whole budget.
_MOST_CHARACTERS = 3000
# A piece between commas that is shorter than this ("Sadly") stays with its neighbour.
_LEAST_CHARACTERS = 8
# A text without punctuation is cut into even pieces of at most this many words.
_MOST_WORDS = 24
_LONGEST_PASSAGE = 300
# The first letters of a word stand for its inflections and misspellings.
_STEM_LETTERS = 4

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTERS = rf"[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]+"
_MASK = r"\[[a-zA-Z -]{1,30}\](*SKIP)(*FAIL)"
WORD = regex.compile(rf"(?V1){_MASK}|{_LETTERS}(?:['’]{_LETTERS})?|[{_UNSPACED}]\p{{M}}*")
"""A word or, in a script without spaces, a character. A mask, as "[phone number]", is none."""
_SENTENCE_END = regex.compile(
    r"[.!?]+(?:\s|$)|\.{2,}|[\n。！？।؟;；]|(?<=\pL\pL)[.!?](?=\pL\pL)|\s[-–—]\s"
    r"|(?i:\b(?:but|however|although|though|except|nhưng|tuy nhiên|pero|mas|porém|mais|aber|jedoch"
    r"|però|maar|ama|fakat|ancak|tapi|lekin|но|однако)\b)|但是|可是|不过|しかし"
)
_COMMA = regex.compile(r",(?!\d)|[，、،]")
_TWO_LETTERS = regex.compile(r"\pL[\pL\pM]")


def passages_of(texts: pd.Series) -> pd.Series:
    """Each text's clauses, under its index. A clause mostly has one subject and one opinion."""
    return texts.map(_clauses).explode().dropna().astype("str")


def words_of(text: str) -> list[str]:
    return WORD.findall(text.lower().replace("’", "'"))


def terms_of(text: str) -> list[str]:
    """What the word models see: words, pairs of words, and stems, which end in a hyphen."""
    words = words_of(text)
    stems = [f"{word[:_STEM_LETTERS]}-" for word in words if len(word) >= _STEM_LETTERS]
    return [*words, *map(" ".join, pairwise(words)), *stems]


def _clauses(text: str) -> list[str]:
    found = []
    for sentence in _SENTENCE_END.split(text[:_MOST_CHARACTERS]):
        pieces: list[str] = []
        for piece in filter(None, (each.strip(" ,:-") for each in _COMMA.split(sentence))):
            if pieces and min(len(piece), len(pieces[-1])) < _LEAST_CHARACTERS:
                pieces[-1] += f", {piece}"
            else:
                pieces.append(piece)
        for words in map(str.split, pieces):
            count = -(-len(words) // _MOST_WORDS)
            for at in range(count):
                found.append(
                    " ".join(words[at * len(words) // count : (at + 1) * len(words) // count])
                )
    return [clause[:_LONGEST_PASSAGE] for clause in found if _TWO_LETTERS.search(clause)]
