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
_FILE_SAMPLE = 80  # texts
_LEAST_SHARE = 0.15  # of the sample, for a language to be one of the file's
_COMMONEST = 200  # words of a language, among which are its function words
_SUBJECT = 5  # times as common in the file as in its language, as "money" is for a bank
_BOUND = 0.3  # of the uses of both words are in one pair, as with "nhân viên", which is "staff"
_NEGATING = 10  # times as common in complaints as in praise
_EVERYDAY = 3e-6  # of all English text; about 15,000 words are this common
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
    def of(cls, passages: pd.Series, complains: np.ndarray, english: bool) -> Self:
        """Learns it from a file's `passages`, whether each `complains`, and if it is `english`."""
        words = passages.map(words_of)
        if english:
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


def strange_shares(texts: pd.Series, groups: np.ndarray) -> np.ndarray:
    """For each column of `groups`, the share of its `texts`' words that are no everyday English.

    One in each text is not counted, as it may be jargon or a slip. A language detector would take
    a short clause, or one that is half English, for English.
    """
    usual, words = general_frequencies("en", "small"), list(map(words_of, texts))
    strange = np.array([sum(usual.get(word, 0) < _EVERYDAY for word in each) for each in words])
    sizes = np.array(list(map(len, words)))
    return np.asarray((strange - 1).clip(0) @ groups / (sizes @ groups).clip(1))


def main_languages(texts: pd.Series) -> pd.Index:
    """Those of a good share of the first longer `texts`."""
    shares = _languages(texts).value_counts(normalize=True)
    return shares.index[shares >= _LEAST_SHARE]


def is_english(texts: pd.Series) -> bool:
    """By the first longer `texts`, or by their script if few are long enough to tell."""
    if len(languages := _languages(texts)) < 3:
        return 2 * sum(map(str.isascii, texts.head(_FILE_SAMPLE))) > min(len(texts), _FILE_SAMPLE)
    return bool((languages == "en").mean() > 0.4)


def _languages(texts: pd.Series) -> pd.Series:
    long = (text for text in texts if len(text.encode()) >= _TELLS_LANGUAGE)
    return languages_of(pd.Series(list(islice(long, _FILE_SAMPLE)), dtype="str"))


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
