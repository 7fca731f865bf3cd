"""Names that a theme could have, made from the words of its passages."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

_NAME_WORDS, _LONGEST_NAME = range(2, 6), 60
_MOST_CLAUSES, _MOST_PHRASES, _PHRASE_WORDS, _PHRASE_SHARE = 12, 10, 4, 0.08
_STEM_LETTERS, _STOP_WORD_WEIGHT = 4, 0.4
_CLAUSE_BREAK = r"[,;:()]|\s(?:and|because|so|-)\s"
_NEGATION = re.compile(r"not?|cannot|unable|\w+n['’]t|(?:ca|wo|do|does|did|is)nt")
_LOOSE_END = re.compile(r"(?:\s+(?:is|are|was|were|the|an?|just))+$", re.IGNORECASE)
_OPENING = re.compile(
    r"^(?:(?:and|but|so|also|sadly|unfortunately|now|then|still|just|an?|to|the|this|my|our|your|"
    r"(?:there )?(?:is|was|are)|ha(?:ve|d)|tr(?:ied|ying)|"
    r"(?:i|we|they|you|it)(?:['’]?(?:m|s|re|ve)| (?:am|is|are|was|were))?)\s+)+",
    re.IGNORECASE,
)


def possible_names(passages: pd.Series) -> list[str]:
    """The first passages' short clauses, and the phrases that many passages share.

    A clause names a fault ("card never came"), and a phrase may name only a subject ("fees").
    """
    clauses = (clause for text in passages for clause in (text, *re.split(_CLAUSE_BREAK, text)))
    names = [name for name in dict.fromkeys(map(_as_name, clauses)) if content_words(name)]
    short = [name for name in names if len(name.split()) in _NAME_WORDS][:_MOST_CLAUSES]
    found = list(dict.fromkeys(short + _shared_phrases(passages)))
    cut = (" ".join(name.split()[: _NAME_WORDS[-1]]) for name in names[:_MOST_CLAUSES])
    return found or [name[:_LONGEST_NAME] for name in cut]


def unshared_words(names: Sequence[str], passages: pd.Series) -> np.ndarray:
    """For each name, how many of its words the average passage lacks. Stop words count for less."""
    uses = Counter(stem for text in passages for stem in set(map(_stem, _words(text))))

    def unshared(word: str) -> float:
        telling = content_words(word) or word == "never" or _NEGATION.fullmatch(word)
        weight = 1 if telling else _STOP_WORD_WEIGHT
        return weight * (1 - uses[_stem(word)] / len(passages))

    return np.array([sum(map(unshared, _words(name))) for name in names])


def content_words(text: str) -> list[str]:
    words = dict.fromkeys(re.findall(r"[^\W\d_]{3,}", text.lower()))
    return [word for word in words if word not in ENGLISH_STOP_WORDS]


def _shared_phrases(passages: pd.Series) -> list[str]:
    uses = Counter(phrase for text in passages for phrase in _phrases(text))
    least = max(2, _PHRASE_SHARE * len(passages))
    names = (_as_name(phrase) for phrase, count in uses.most_common() if count >= least)
    # "Cancelling" names a subject, where "Cancel" reads as a command.
    gerunds = {re.sub(r"(.)\1?ing$", r"\1", n): n for n in map(_as_name, uses) if n.endswith("ing")}
    short = (gerunds.get(name, name) for name in names if len(name) <= _LONGEST_NAME)
    return list(dict.fromkeys(short))[:_MOST_PHRASES]


def _phrases(text: str) -> list[str]:
    """Each run of a few words that ends in a content word."""
    words = _words(text)
    ends = (at + 1 for at, word in enumerate(words) if content_words(word) == [word])
    runs = (words[start:end] for end in ends for start in range(max(end - _PHRASE_WORDS, 0), end))
    return list(dict.fromkeys(map(" ".join, runs)))


def _as_name(clause: str) -> str:
    words = " ".join(re.sub(r'[!?.,;:()"“”*\U0001f000-\U0001faff☀-➿]', " ", clause).split())
    name = _OPENING.sub("", words.lower() if words.isupper() else words)
    name = _LOOSE_END.sub("", name)
    return name[:1].upper() + name[1:]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s!?.,;:()\"“”*/-]+", text.lower())


def _stem(word: str) -> str:
    return "not" if _NEGATION.fullmatch(word) else word[:_STEM_LETTERS]
