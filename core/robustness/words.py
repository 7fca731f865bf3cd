"""The words of a text that an attack may change, and the text with some of them swapped."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

_WORD = re.compile(r"\w+(?:['’-]\w+)*")
_ARTICLE = re.compile(r"\b(an?)(\s+)$", re.IGNORECASE)
_VOWEL_SOUND = re.compile(r"(?!eu|one|uni[^mn]|us[eu]|uti)[aeiou]|hon[eo]|hour", re.IGNORECASE)
# Negations as people type them in a hurry. Those with an apostrophe are never swapped anyway.
_HASTY = ("cant", "wont", "dont", "didnt", "doesnt", "isnt", "wasnt", "werent", "wouldnt")
_HELPING = ("did", "does", "just", "got", "having", "went")
_STOP_WORDS = ENGLISH_STOP_WORDS | {*_HASTY, *_HELPING}
# A model reads 64 tokens at each end of a long text. Words between those have no effect.
_WORDS_AT_EACH_END = 50


@dataclass(frozen=True)
class Word:
    """A word at its place in `text`."""

    text: str
    start: int
    end: int

    @property
    def typed(self) -> str:
        return self.text[self.start : self.end]

    @property
    def before(self) -> str:
        """The word before it, in lower case; empty if punctuation comes between them."""
        match = re.search(r"([\w'’]+) +$", self.text[max(0, self.start - 40) : self.start])
        return match[1].lower() if match else ""

    @property
    def after(self) -> str:
        match = re.match(r" +([\w'’]+)", self.text[self.end : self.end + 40])
        return match[1].lower() if match else ""

    @property
    def is_name(self) -> bool:
        """Whether it has a capital in the middle of a sentence."""
        return self.typed.istitle() and bool(self.before)

    def surroundings(self, words: int) -> tuple[int, int]:
        """Where the text starts and ends that holds this many words on each side of it."""
        reach = 20 * words
        start = max(0, self.start - reach)
        earlier = [start + match.start() for match in _WORD.finditer(self.text[start : self.start])]
        later = [match.end() for match in _WORD.finditer(self.text, self.end, self.end + reach)]
        return (
            earlier[-words] if len(earlier) > words else start,
            later[words - 1] if len(later) > words else min(len(self.text), self.end + reach),
        )


def is_stop_word(word: str) -> bool:
    return word.lower() in _STOP_WORDS


def changeable_words(text: str) -> list[Word]:
    """Words of three letters or more that are no stop words, nearest to either end first."""
    matches = list(_WORD.finditer(text))
    depths = sorted((min(at, len(matches) - 1 - at), at) for at in range(len(matches)))
    return [
        Word(text, *matches[at].span())
        for depth, at in depths
        if depth < _WORDS_AT_EACH_END
        and len(typed := matches[at][0]) > 2
        and typed.isalpha()
        and not is_stop_word(typed)
    ]


def swapped(text: str, swaps: Mapping[Word, str], span: tuple[int, int] | None = None) -> str:
    """`text`, or that span of it, with the swaps made. Capitals and "a" or "an" follow suit."""
    done, end = span or (0, len(text))
    pieces = []
    for word in sorted(swaps, key=lambda word: word.start):
        if done <= word.start and word.end <= end:
            new = _cased_like(word.typed, swaps[word])
            pieces += [_with_article(text[done : word.start], word.typed, new), new]
            done = word.end
    return "".join([*pieces, text[done:end]])


def _cased_like(old: str, new: str) -> str:
    if old.isupper():
        return new.upper()
    return new[:1].upper() + new[1:] if old[0].isupper() else new


def _with_article(lead: str, old: str, new: str) -> str:
    needs_an = bool(_VOWEL_SOUND.match(new))
    if not new[:1].isalpha() or needs_an == bool(_VOWEL_SOUND.match(old)):
        return lead
    return _ARTICLE.sub(lambda match: match[1][0] + ("n" if needs_an else "") + match[2], lead)
