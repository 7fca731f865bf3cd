"""What counts as a copy of a text, for folds, cards and findings alike.

Copies are found in time that grows with the number of words.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from scipy.sparse.csgraph import connected_components

LEAST_WORDS = 8
"""Shorter texts, such as "Great product, thanks", repeat by chance."""
LIKENESS = 0.6
"""Near copies share this much of their word pairs (Jaccard). One word changed in ten gives 0.64."""

# MinHash: two texts as alike as LIKENESS agree on one of these bands 98 times in 100.
_BANDS = 16
# Hashes to a band. With fewer, unrelated texts would often share a bucket.
_BAND_WIDTH = 3
_TEXTS_PER_PIECE = 5_000
_PAIR_CODES = 2**31 - 1
_MIXER = np.uint64(0x9E3779B97F4A7C15)
# These scripts leave no spaces, so each character stands for a word.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
# Brackets and colons stay, as ":)" is not ":(".
_SPACING_AND_PUNCTUATION = r"[\s.,;!?'\"‘’“”…–—_-]+"
_REFERENCE_NUMBER = r"\S*\d{4}\S*"


def copy_hashes(texts: pd.Series) -> np.ndarray:
    """One hash for all texts that differ only in letter case, spacing or punctuation."""
    bare = (
        piece.str.casefold().str.replace(_SPACING_AND_PUNCTUATION, "", regex=True)
        for piece in _pieces(texts)
    )
    return np.concatenate([pd.util.hash_array(b.to_numpy(object), categorize=False) for b in bare])


def find_copies(texts: pd.Series) -> pd.DataFrame:
    """For each text, two group numbers, and whether it is `long` enough not to repeat by chance.

    Texts share `exact` if they share their `copy_hashes`. They share `near` if a chain of near
    copies joins them: texts that differ only in an order number or the like, or long ones with
    most word pairs alike.
    """
    exact = pd.factorize(copy_hashes(texts))[0]
    distinct = texts.iloc[np.unique(exact, return_index=True)[1]]
    is_long, pairs = _all_word_pairs(distinct)
    numberless = numberless_hashes(distinct)
    near = _join_alike(pd.factorize(numberless)[0], is_long, pairs)
    return pd.DataFrame({"exact": exact, "near": near[exact], "long": is_long[exact]}, texts.index)


class NearCopies:
    """Tells which of some texts are near copies of each other directly, and not by a chain."""

    def __init__(self, texts: pd.Series) -> None:
        self._long, self._pairs = _all_word_pairs(texts)
        self._rows = np.cumsum(self._long) - 1
        self._hashes = numberless_hashes(texts)

    def between(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        """For two arrays of positions among the texts, whether each pair are near copies."""
        alike = self._hashes[one] == self._hashes[other]
        asked = ~alike & self._long[one] & self._long[other]
        pairs = (self._pairs[self._rows[side[asked]]] for side in (one, other))
        alike[asked] = _likeness(*pairs) >= LIKENESS
        return alike


def numberless_hashes(texts: pd.Series) -> np.ndarray:
    """As `copy_hashes`, but blind to order numbers and the like too."""
    # Through Arrow: pandas would use `re`, whose time grows with the square of a word's length.
    bare = pc.replace_substring_regex(pa.array(texts, pa.large_string()), _REFERENCE_NUMBER, "")
    return copy_hashes(pd.Series(pd.array(bare, dtype="str")))


def _pieces(texts: pd.Series) -> Iterator[pd.Series]:
    starts = range(0, max(len(texts), 1), _TEXTS_PER_PIECE)
    return (texts.iloc[start : start + _TEXTS_PER_PIECE] for start in starts)


def _words(texts: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """A hash of every word, and the position of the text that it is in."""
    spaced = pc.replace_substring_regex(
        pa.chunked_array(pa.array(texts)).combine_chunks(), _UNSPACED, r" \0 "
    )
    split = pc.utf8_split_whitespace(spaced)
    typed = split.flatten().dictionary_encode()
    bare = pc.replace_substring_regex(pc.utf8_lower(typed.dictionary), r"[^\pL\pN\pM]", "")
    spellings, which = bare.to_numpy(zero_copy_only=False), typed.indices.to_numpy()
    real = (spellings != "")[which]
    hashes = pd.util.hash_array(spellings, categorize=False)
    return hashes[which[real]], pc.list_parent_indices(split).to_numpy()[real]


def _all_word_pairs(texts: pd.Series) -> tuple[np.ndarray, sparse.csr_array]:
    """`_word_pairs`, a piece at a time, so that memory stays small."""
    long, pairs = zip(*map(_word_pairs, _pieces(texts)), strict=True)
    return np.concatenate(long), sparse.vstack(pairs, format="csr")


def _word_pairs(texts: pd.Series) -> tuple[np.ndarray, sparse.csr_array]:
    """Which texts are long enough and, for each of those, a row that marks its word pairs."""
    words, owner = _words(texts)
    lengths = np.bincount(owner, minlength=len(texts))
    long = lengths >= LEAST_WORDS
    words, lengths = words[long[owner]], lengths[long]
    owner = np.repeat(np.arange(len(lengths)), lengths)
    within = owner[1:] == owner[:-1]
    codes = ((words[:-1] * _MIXER + words[1:]) % np.uint64(_PAIR_CODES)).astype(np.int32)
    marks = (np.ones(within.sum(), dtype=bool), (owner[1:][within].astype(np.int32), codes[within]))
    pairs = sparse.csr_array(marks, shape=(len(lengths), _PAIR_CODES))
    # SciPy 1.13 leaves this undone, and a product of unsorted rows takes memory for every column.
    pairs.sum_duplicates()
    return long, pairs


def _join_alike(groups: np.ndarray, long: np.ndarray, pairs: sparse.csr_array) -> np.ndarray:
    """Merges the groups of the `long` texts whose word `pairs` are alike."""
    if not long.any():
        return groups
    codes, shape = pairs.indices.astype(np.uint32), (len(groups), len(groups))
    multipliers = np.random.default_rng(0).integers(2**32, size=(_BANDS, _BAND_WIDTH), dtype="u4")
    for band in multipliers | 1:
        own, bucket = groups[long], np.zeros(pairs.shape[0], dtype=np.uint64)
        for multiplier in band:
            bucket = bucket * _MIXER + np.minimum.reduceat(codes * multiplier, pairs.indptr[:-1])
        # Each text is compared with the next in its bucket only, however full that is.
        order = np.argsort(bucket, kind="stable")
        one, other = order[:-1], order[1:]
        untried = (bucket[one] == bucket[other]) & (own[one] != own[other])
        one, other = one[untried], other[untried]
        alike = _likeness(pairs[one], pairs[other]) >= LIKENESS
        links = (np.ones(alike.sum()), (own[one[alike]], own[other[alike]]))
        groups = connected_components(sparse.csr_array(links, shape=shape))[1][groups]
    return groups


def _likeness(one: sparse.csr_array, other: sparse.csr_array) -> np.ndarray:
    shared = np.diff(one.multiply(other).indptr)
    return shared / (np.diff(one.indptr) + np.diff(other.indptr) - shared)
