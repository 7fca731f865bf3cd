"""Finds reviews in another language than most of the file."""

import numpy as np
import pandas as pd

from starlint.core.reviews.languages import UNKNOWN, language_name

from .finding import Corpus, Kind, flag
from .words import WordTable, matching

_RARE = 1e-6
"""A word with a smaller share of a language is hardly a word of it."""
_LEAST_RARE_SHARE = 0.3
# A text that is too short for the detector is tried in the languages that the file is known to
# have, and must be this much likelier in one of them (as a log of odds).
_LEAST_EVIDENCE = 6
_LEAST_REVIEWS = 3  # for the file to be known to have a language
_MOST_LANGUAGES = 5  # Each loads a word list.
# Not those that leave no spaces, nor Korean, whose words take endings that the lists cut off.
_OTHER_SCRIPT = r"^[^\PL\p{Latin}\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Hangul}]"
_LEAST_KNOWN = 0.15  # of a text's letters


def _find(corpus: Corpus) -> pd.DataFrame:
    """The score is the share of a text's words that are rare in the file's language."""
    words, languages = corpus.words, corpus.reviews.languages
    spelled = ~words.words.str.contains(r"\d").to_numpy()
    rare = words.total(spelled & (corpus.general < _RARE)) / words.total(spelled).clip(1)
    others = languages[~languages.isin([corpus.language, UNKNOWN])].value_counts()
    # English strays into files of every language.
    at_home = np.maximum(corpus.general, words.frequencies_in("en") / 10).clip(_RARE / 10)
    known = np.zeros(len(words.words), dtype=bool)
    best = np.where(languages == UNKNOWN, _LEAST_EVIDENCE, np.inf)
    for language in others.index[others >= _LEAST_REVIEWS][:_MOST_LANGUAGES]:
        abroad = words.frequencies_in(language)
        known |= abroad >= _RARE
        evidence = words.total(np.log(abroad.clip(_RARE / 10) / at_home))
        languages, best = languages.mask(evidence > best, language), np.maximum(evidence, best)
    found = ~languages.isin([corpus.language, UNKNOWN]).to_numpy() & ~_is_mashed(words, known)
    if corpus.language == "en":  # The detector takes terse English for other languages.
        found &= rare >= _LEAST_RARE_SHARE
    languages, usual = languages[found], language_name(corpus.language)
    reasons = {
        code: f"Reads as {language_name(code)}; most reviews are in {usual}."
        for code in others.index
    }
    return flag(languages.index, rare[found], languages.map(reasons), languages)


def _is_mashed(words: WordTable, known: np.ndarray) -> np.ndarray:
    """Which texts are stray keys in another script, to which the detector gives a language too.

    Where most of the file's words in that script are `known`, they have hardly any such word.
    Elsewhere they have under three letters.
    """
    other = matching(words.words, _OTHER_SCRIPT)
    letters = np.where(other, words.words.str.len(), 0)
    # Unicode keeps a script's letters together, mostly in one block of 128.
    blocks = np.zeros(len(other), dtype=int)
    blocks[other] = [ord(word[0]) // 128 for word in words.words[other]]
    listed = other & (pd.Series(known).groupby(blocks).transform("mean").to_numpy() >= 0.5)
    unknown = words.total(letters * known) < _LEAST_KNOWN * words.total(letters * listed)
    return unknown | (words.total(other) > 0) & (words.total(words.words.str.len()) < 3)


OTHER_LANGUAGE = Kind(
    "other_language",
    "Other language",
    "Written in another language than most of the file.",
    "Is this in another language?",
    _find,
)
