"""Finds reviews in another language than most of the file."""

import numpy as np
import pandas as pd

from starlint.core.reviews.languages import UNKNOWN, language_name

from .corpus import Corpus
from .finding import Kind, flag

_RARE = 1e-6
"""A word with a smaller share of a language is hardly a word of it."""
_LEAST_RARE_SHARE = 0.3
# A text that is too short for the detector is tried in the languages that the file is known to
# have, and must be this much likelier in one of them (as a log of odds).
_LEAST_REVIEWS, _MOST_LANGUAGES, _LEAST_EVIDENCE = 3, 5, 6


def _find(corpus: Corpus) -> pd.DataFrame:
    """The score is the share of a text's words that are rare in the file's language."""
    words, languages = corpus.words, corpus.reviews.languages
    spelled = ~words.words.str.contains(r"\d").to_numpy()
    rare = words.total(spelled & (corpus.general < _RARE)) / words.total(spelled).clip(1)
    others = languages[~languages.isin([corpus.language, UNKNOWN])].value_counts()
    # English strays into files of every language.
    at_home = np.maximum(corpus.general, words.frequencies_in("en") / 10).clip(_RARE / 10)
    best = np.where(languages == UNKNOWN, _LEAST_EVIDENCE, np.inf)
    for language in others.index[others >= _LEAST_REVIEWS][:_MOST_LANGUAGES]:
        evidence = words.total(np.log(words.frequencies_in(language).clip(_RARE / 10) / at_home))
        languages, best = languages.mask(evidence > best, language), np.maximum(evidence, best)
    found = ~languages.isin([corpus.language, UNKNOWN]).to_numpy()
    if corpus.language == "en":  # The detector takes terse English for other languages.
        found &= rare >= _LEAST_RARE_SHARE
    languages, usual = languages[found], language_name(corpus.language)
    reasons = {
        code: f"Reads as {language_name(code)}; most reviews are in {usual}."
        for code in others.index
    }
    return flag(languages.index, rare[found], languages.map(reasons), languages)


OTHER_LANGUAGE = Kind(
    "other_language",
    "Other language",
    "Written in another language than most of the file.",
    "Is this in another language?",
    _find,
)
