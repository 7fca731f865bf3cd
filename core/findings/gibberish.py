"""Finds texts with no opinion to read: key mashing and filler."""

import re
from functools import cache
from itertools import islice
from string import ascii_lowercase

import numpy as np
import pandas as pd

from starlint.core.reviews.languages import general_frequencies

from .finding import Corpus, Kind, flag
from .words import matching

_FILLER = (
    r"(?:bla+h*|yadd?a|foo|test[e]?|testing|deneme)+\d*|placeholder|filler|dummy|tbd|todo|abcd?|xyz|"
    r"abcde\w*|qwert\w*|azert\w*|asdf\w*|x{3,}|lorem|ipsum|dolor|amet|consectetur|adipiscing|elit|"
    r"eiusmod|tempor|incididunt|aliqua|veniam|nostrud|ullamco|consequat|aute|irure|voluptate|"
    r"excepteur|occaecat|cupidatat|laborum|vestibulum|pellentesque|curabitur|nulla"
)
# Beside filler, these say nothing either.
_BESIDE_FILLER = """
    this that the and for only just here goes some more your you not please ignore disregard
    delete insert type write enter review comment text title message post entry content word
    words sample example random something stuff whatever etc one two three four five bar baz
    check hello sit sed non est qui sunt magna enim minim labore dolore cum
""".split()  # noqa: SIM905
_LAUGHTER = r"(?:a*(?:[hj]+[aeiu]+){2,}h*|(?:rs)+|k+|m+|z+|(?:lo)+l|(?:xo)+|h+m+|g+r+|p+f+t*|a+h+)"
# Emoji, faces and marks such as "10/10" or "A+" are opinions.
_WORDLESS_OPINION = r"\p{So}|[:;=]-?[()DP/|]|<3|\d ?(?:/ ?\d|%|\*)|[Aa]\+|\+1"
_REAL = 3e-6
"""A word with this share of the language is no accident of mashing."""
_LEAST_SPREAD = 5
"""Nor is one that this many of the file's other reviews use, such as a brand."""
_LEAST_SLANG = 2
"""One that this many use may be slang, such as "tq", and counts neither way."""
_MOST_REAL_SHARE = 0.2
_LEAST_EVIDENCE = 8
"""The log of the odds of mashing against spelling, summed over a text's unknown words. Below
this, half of the texts in real app reviews were slang or names."""
_SPELLINGS = ("en", "es", "de", "fr", "tr", "id", "fi", "pl")  # languages that spell differently
_WORDS_EACH = 15_000  # of the commonest, from which their spelling is learnt
_LETTERS = 60  # of one word, at most
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")


def _find(corpus: Corpus) -> pd.DataFrame:
    table, texts = corpus.words, corpus.reviews.texts
    words, lengths = table.words, table.words.str.len().to_numpy()
    filler = matching(words, f"^(?:{_FILLER})$")
    latin = words.str.fullmatch(r"[a-z0-9']+").to_numpy()
    lettered = words.str.contains(r"\pL").to_numpy()
    frequency = np.maximum(corpus.general, table.frequencies_in("en"))
    real = ~filler & lettered & (~latin | (frequency >= _REAL) & (lengths >= 3))
    real |= matching(words, f"^(?:ok|no|{_LAUGHTER})$")
    # The others are looked at only in texts that have few real words.
    count = table.total(lettered)
    few = table.total(real & ~words.isin(_BESIDE_FILLER).to_numpy()) <= 2 * _MOST_REAL_SHARE * count
    used = table.spread(~few)
    real |= ~filler & lettered & (lengths >= 3) & (used >= _LEAST_SPREAD)
    unknown = latin & lettered & ~real & (table.spread(few) > 0)
    real[unknown] = [_is_drawn_out(word[:_LETTERS], corpus.language) for word in words[unknown]]
    unknown &= ~real & ((frequency < _REAL / 10) & (used < _LEAST_SLANG) | filler)
    mashing = np.zeros(len(words))
    mashing[unknown] = [_mashing_evidence(word) for word in words[unknown]]

    evidence, fillers = table.total(mashing), table.total(filler)
    mashed = (table.total(real) <= _MOST_REAL_SHARE * count) & (evidence > _LEAST_EVIDENCE)
    telling = table.total(real & ~words.isin(_BESIDE_FILLER).to_numpy())
    filled = (fillers > 0) & (telling <= _MOST_REAL_SHARE * count * (fillers > 1))
    filled &= table.total(filler | words.isin(_BESIDE_FILLER).to_numpy()) >= count / 4
    # A short number may be a mark, such as 10.
    wordless = (count == 0) & ~matching(texts, r"^(?:\W*\pN{1,3}(?:[.,]\d)?\W*|[!?]+)$")
    faults = {
        "Filler text, with no opinion in it.": filled,
        "Reads as keys pressed at random.": mashed,
        "Only digits or punctuation.": wordless,
    }
    reasons = pd.Series(np.select(list(faults.values()), range(1, len(faults) + 1)), texts.index)
    found = reasons.index[reasons > 0]
    found = found[~matching(texts[found], _WORDLESS_OPINION)]
    score = np.where(filled | wordless, 0.9, 1 - np.exp(-evidence.clip(0) / _LEAST_EVIDENCE))
    return flag(
        found, pd.Series(score, texts.index), reasons[found].map(dict(enumerate(faults, 1)))
    )


def _is_drawn_out(word: str, language: str) -> bool:
    """Whether it is a word with letters repeated for emphasis, as "goooood" is."""
    shorter = {re.sub(r"(.)\1+", times, word) for times in (r"\1", r"\1\1")}
    shorter.add(re.sub(r"(.)\1+", r"\1\1", re.sub(r"(.)\1+$", r"\1", word)))
    listed = general_frequencies(language) or general_frequencies("en")
    return any(
        listed.get(short, 0) >= _REAL and (len(set(short)) > 2 or short in ("ok", "no", "wow"))
        for short in shorter - {word}
    )


def _mashing_evidence(word: str) -> float:
    """The log of how much likelier a word is as random keys than as a spelling."""
    letters = re.sub("[^a-z]", "", word[:_LETTERS])
    # A letter that is held down is emphasis, unless there is no other.
    codes = _codes(re.sub(r"(.)\1{2,}", r"\1", letters) if len(set(letters)) > 1 else letters)
    spelled = _spelling_model()[codes[:-2], codes[1:-1], codes[2:]].sum()
    return float(_keyboard_model()[codes[1:-1], codes[2:]].sum() - spelled)


def _codes(letters: str) -> np.ndarray:
    """Letters as 1 to 26, with 0 for the edges of words."""
    padded = np.frombuffer(f"  {letters} ".encode(), dtype=np.uint8).astype(int)
    return (padded - ord("a") + 1).clip(0)


@cache
def _spelling_model() -> np.ndarray:
    """The log chance of a letter after two others, in the common words of several languages."""
    listed = (islice(general_frequencies(code, "small"), _WORDS_EACH) for code in _SPELLINGS)
    codes = _codes("  ".join(w for some in listed for w in some if w.isascii() and w.isalpha()))
    counts = np.full((27, 27, 27), 0.05)
    np.add.at(counts, (codes[:-2], codes[1:-1], codes[2:]), 1)
    counts[:, 0, 0] = 0.05  # the padding between words
    return np.log(counts / counts.sum(axis=2, keepdims=True))


@cache
def _keyboard_model() -> np.ndarray:
    """The log chance of a key after another: any key, one in the same row, or one close by."""
    keys = {key: (y, x + y / 2) for y, row in enumerate(_KEY_ROWS) for x, key in enumerate(row)}
    places = np.array([keys[letter] for letter in ascii_lowercase])
    gaps = places[:, None] - places[None]
    habits = (np.ones((26, 26)), gaps[..., 0] == 0, np.linalg.norm(gaps, axis=2) < 1.2)
    chances = np.full((27, 27), 1 / 26)
    chances[1:, 1:] = sum(habit / habit.sum(axis=1, keepdims=True) for habit in habits) * 0.85 / 3
    chances[:, 0] = 0.15
    return np.log(chances)


GIBBERISH = Kind(
    "gibberish",
    "Gibberish",
    "No opinion to read: key mashing, or filler such as “lorem ipsum”. Slang, emoji and other "
    "scripts don't count.",
    "Is this text without any opinion?",
    _find,
)
