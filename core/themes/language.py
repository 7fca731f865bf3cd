"""Tells a file's function words, such as "the" and "mit", from those that can name a subject."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Self

import numpy as np
import pandas as pd
import regex
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from starlint.core.reviews.languages import general_frequencies, languages_of

from .words import words_of

_TELLS_LANGUAGE = 50  # characters
_FEW_TEXTS = 8  # are enough to tell whether a keyword's passages are English
_FILE_SAMPLE = 80  # texts
_LEAST_SHARE = 0.15  # of the sample, for a language to be one of the file's
_COMMONEST = 200  # words of a language, among which are its function words
_SUBJECT = 5  # times as common in the file as in its language, as "money" is for a bank
_BOUND = 0.3  # of the uses of both words are in one pair, as with "nhân viên", which is "staff"
_NEGATING = 10  # times as common in complaints as in praise
_ENGLISH_NEGATION = regex.compile(r"not?|never|too|cannot|unable|\w+n't|(?:ca|wo|do|does|did|is)nt")
_ENGLISH_FILLERS = ENGLISH_STOP_WORDS | {*"please pls plz im just really quite bit".split()}  # noqa: SIM905


@dataclass(frozen=True)
class Language:
    """The words of one file that say nothing of a subject.

    Attributes:
        is_english: Whether the file mostly is.
        fillers: The function words that a name can do without.
        negations: Those that it can't.
    """

    is_english: bool
    fillers: frozenset[str]
    negations: frozenset[str]

    @classmethod
    def of(cls, passages: pd.Series, complains: np.ndarray) -> Self:
        """Learns it from a file's `passages`, and whether each `complains`."""
        words = passages.map(words_of)
        if is_english(passages, _FILE_SAMPLE):
            used = set(words.explode().dropna())
            negations = frozenset(filter(_ENGLISH_NEGATION.fullmatch, used))
            fillers = _ENGLISH_FILLERS | {word for word in used if "'" in word}
            return cls(True, fillers - negations, negations)
        found = _function_words(words, main_languages(passages))
        bad, good = (Counter(words[tone].explode()) for tone in (complains, ~complains))
        least = _NEGATING * bad.total()
        praising = good.total()
        negations = frozenset(
            word for word in found if bad[word] * praising >= least * (good[word] + 1)
        )
        return cls(False, found - negations, negations)

    def is_function_word(self, word: str) -> bool:
        return word in self.fillers or word in self.negations


def is_english(texts: pd.Series, sample: int = _FEW_TEXTS) -> bool:
    """By a `sample` of the longer `texts`, or by their script if few are long enough to tell."""
    if len(languages := _languages(texts, sample)) < 3:
        return 2 * sum(map(str.isascii, texts.head(sample))) > min(len(texts), sample)
    return bool((languages == "en").mean() > 0.4)


def main_languages(texts: pd.Series) -> pd.Index:
    """Those of a good share of the first longer `texts`."""
    shares = _languages(texts, _FILE_SAMPLE).value_counts(normalize=True)
    return shares.index[shares >= _LEAST_SHARE]


def _languages(texts: pd.Series, sample: int) -> pd.Series:
    long = texts[texts.str.encode("utf-8").str.len() >= _TELLS_LANGUAGE]
    return languages_of(long.head(sample).reset_index(drop=True))


def _function_words(words: pd.Series, languages: pd.Index) -> frozenset[str]:
    """The commonest words of these `languages`, but for this file's subjects."""
    counts = Counter(word for passage in words for word in passage)
    pairs = Counter(pair for passage in words for pair in pairwise(passage))
    bound = {
        word
        for pair, count in pairs.items()
        if count >= _BOUND * max(counts[pair[0]], counts[pair[1]], 1 / _BOUND**2)
        for word in pair
    }
    found, total = set(), counts.total()
    for language in languages:
        commonest = islice(general_frequencies(language, "small").items(), _COMMONEST)
        found |= {word for word, usual in commonest if counts[word] < _SUBJECT * usual * total}
    return frozenset(found - bound)
