"""Finds copied and near-copied texts, in time that grows with the number of words."""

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
_BANDS, _BAND_WIDTH = 16, 3
_TEXTS_PER_PIECE = 5_000
_PAIR_CODES = 2**31 - 1
_MIXER = np.uint64(0x9E3779B97F4A7C15)
# These scripts leave no spaces, so each character stands for a word.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"


def find_copies(texts: pd.Series) -> pd.DataFrame:
    """For each text that is long enough, two group numbers.

    Texts share `exact` if they differ only in letter case, spacing and punctuation, and `near`
    if a chain of near copies joins them.
    """
    starts = range(0, len(texts), _TEXTS_PER_PIECE)
    pieces = [_fingerprints(texts.iloc[at : at + _TEXTS_PER_PIECE]) for at in starts]
    prints = pd.concat([piece[0] for piece in pieces])
    if prints.empty:
        return pd.DataFrame({"exact": [], "near": []}, index=prints.index, dtype=int)
    pairs = sparse.vstack([piece[1] for piece in pieces], format="csr")
    _, first, exact = np.unique(prints.to_numpy(), return_index=True, return_inverse=True)
    near = _near_groups(pairs[first])
    return pd.DataFrame({"exact": exact, "near": near[exact]}, index=prints.index)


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


def _fingerprints(texts: pd.Series) -> tuple[pd.Series, sparse.csr_array]:
    """For the texts that are long enough: a hash of each, and a row that marks its word pairs."""
    words, owner = _words(texts)
    lengths = np.bincount(owner, minlength=len(texts))
    long = lengths >= LEAST_WORDS
    words, lengths = words[long[owner]], lengths[long]
    owner, starts = np.repeat(np.arange(len(lengths)), lengths), np.cumsum(lengths) - lengths
    place = (np.arange(len(words)) - starts[owner]).astype(np.uint64)
    prints = np.add.reduceat(pd.util.hash_array(words + place), starts)
    within = owner[1:] == owner[:-1]
    codes = ((words[:-1] * _MIXER + words[1:]) % np.uint64(_PAIR_CODES)).astype(np.int32)
    marks = (np.ones(within.sum(), dtype=bool), (owner[1:][within].astype(np.int32), codes[within]))
    pairs = sparse.csr_array(marks, shape=(len(lengths), _PAIR_CODES))
    return pd.Series(prints, index=texts.index[long]), pairs


def _near_groups(pairs: sparse.csr_array) -> np.ndarray:
    count, codes = pairs.shape[0], pairs.indices.astype(np.uint32)
    multipliers = np.random.default_rng(0).integers(2**32, size=(_BANDS, _BAND_WIDTH), dtype="u4")
    groups = np.arange(count)
    for band in multipliers | 1:
        bucket = np.zeros(count, dtype=np.uint64)
        for multiplier in band:
            bucket = bucket * _MIXER + np.minimum.reduceat(codes * multiplier, pairs.indptr[:-1])
        # Each text is compared with the next in its bucket only, however full that is.
        order = np.argsort(bucket, kind="stable")
        one, other = order[:-1], order[1:]
        untried = (bucket[one] == bucket[other]) & (groups[one] != groups[other])
        one, other = one[untried], other[untried]
        alike = _likeness(pairs[one], pairs[other]) >= LIKENESS
        links = (np.ones(alike.sum()), (groups[one[alike]], groups[other[alike]]))
        groups = connected_components(sparse.csr_array(links, shape=(count, count)))[1][groups]
    return groups


def _likeness(one: sparse.csr_array, other: sparse.csr_array) -> np.ndarray:
    shared = np.diff(one.multiply(other).indptr)
    return shared / (np.diff(one.indptr) + np.diff(other.indptr) - shared)
