"""Which words each review uses, and how common those words are in the language at large."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from starlint.core.reviews.languages import general_frequencies

_TEXTS_PER_PIECE = 20_000
_TYPICAL_SPREAD = 0.003  # the least share of the texts that have a typical word
_TYPICAL_RATE = 8  # times its frequency in the language at large


@dataclass(frozen=True)
class WordTable:
    words: pd.Series
    """In lower case. Digits count as letters, and an apostrophe within a word stays."""
    used: sparse.csr_array
    """Texts × words: 1 where the text has the word, however often."""

    @classmethod
    def of(cls, texts: pd.Series) -> Self:
        columns: dict[str, int] = {}
        pieces = [
            _mark(texts.iloc[start : start + _TEXTS_PER_PIECE], columns)
            for start in range(0, len(texts), _TEXTS_PER_PIECE)
        ]
        for piece in pieces:
            piece.resize(piece.shape[0], len(columns))
        return cls(pd.Series(list(columns), dtype="str"), sparse.vstack(pieces, format="csr"))

    def spread(self, among: np.ndarray | None = None) -> np.ndarray:
        """How many texts hold each word, of all or of those marked in `among`."""
        marks = np.ones(self.used.shape[0]) if among is None else among
        return (self.used.T @ np.asarray(marks, dtype=np.float32)).astype(float)

    def frequencies_in(self, language: str) -> np.ndarray:
        listed = general_frequencies(language)
        return np.array([listed.get(word, 0.0) for word in self.words.tolist()])

    def total(self, values: np.ndarray | pd.Series) -> np.ndarray:
        """For each text, the sum of the values of its different words."""
        return self.used @ np.asarray(values, dtype=np.float32)


def _mark(texts: pd.Series, columns: dict[str, int]) -> sparse.csr_array:
    """Adds the words that are new to `columns`."""
    text = pc.utf8_lower(pa.chunked_array(pa.array(texts)).combine_chunks())
    text = pc.replace_substring_regex(pc.replace_substring(text, "’", "'"), r"[^\pL\pN\pM' ]+", " ")
    split = pc.utf8_split_whitespace(text)
    typed = pc.utf8_trim(split.flatten(), "'").dictionary_encode()
    spellings = typed.dictionary.to_pylist()
    places = [columns.setdefault(word, len(columns)) if word else -1 for word in spellings]
    column = np.array(places, dtype=np.int32)[typed.indices.to_numpy()]
    row, real = pc.list_parent_indices(split).to_numpy().astype(np.int32), column >= 0
    marks = (np.ones(real.sum(), dtype=bool), (row[real], column[real]))
    return sparse.csr_array(marks, shape=(len(texts), len(columns))).astype(np.float32)


def typical_words(spread: np.ndarray, texts: int, general: np.ndarray) -> np.ndarray:
    """Which words mark the subject of some texts: many have them, far more than in general."""
    common = spread >= max(3, _TYPICAL_SPREAD * texts)
    return common & (general > 0) & (spread > _TYPICAL_RATE * general * spread.sum())


def matching(texts: pd.Series, pattern: str) -> np.ndarray:
    """Which texts hold an RE2 pattern. pandas would hand some to `re`, 100 times slower."""
    found = pc.match_substring_regex(pa.array(texts, pa.large_string()), pattern)
    return found.to_numpy(zero_copy_only=False)
