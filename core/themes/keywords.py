"""Finds the words that say what a file's passages are about, and groups those that go together.

A keyword is a word, or a pair of words, from which a passage's vector can be predicted: passages
with "refund" resemble each other, and those with "really" don't.
"""

from collections import Counter
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from wordfreq import zipf_frequency

from .language import strange_shares
from .linear import unit
from .reading import PassageReader, Passages
from .words import WORD

MOST_KEYWORDS = 160
"""With more, the themes gain only stray words."""
LEAST_COHESION = 0.17
"""The mean cosine among a keyword's passages. Below it lie words such as "use" and "thing"."""
GENERAL = 0.5
"""From this cosine with a general remark on, a word or a passage has no subject."""
CONTEXT_WEIGHT = 0.4
"""What the rest of a keyword's reviews adds to its meaning. It brings "withdraw" near to "ATM"."""
_A_REMARK = 0.75  # the cosine from which a word, read alone, is one of the general remarks
_ALONE_WEIGHT = 0.5  # of the keyword as the encoder reads it alone, beside 2 for its passages
_IN_A_TERM = 0.6  # of a word's uses are in one pair, for the pair to stand for it
_UNKNOWN_WORD = 1.0  # on Zipf's scale: once in a hundred million English words
_FOREIGN = 0.18  # of its passages' words are strange; Hindi in Latin letters has 0.3, jargon 0.1
_LEAST_REVIEWS = 4  # that use a keyword
_BY_CHANCE = 0.7  # over its uses, the further cohesion that a rare keyword must show
_LEAST_SHARE = 1 / 600  # of the passages, so that a large file has no more candidates
_LARGE = 0.05  # of the passages; a group this large could be a theme of its own
_COMMON = 0.03  # of the passages
_ONLY_KEYWORD = 0.33  # of a common keyword's passages must have no other, if it is loose
_LOOSE = 0.26  # a cohesion
_WISHFUL = 0.3  # of a keyword's passages are wishes, if it is part of their wording, as "option" is
_WISH_WEIGHT = 0.5  # and it has this weight in their word model, which a subject has not
_MISSPELT = 0.8  # how alike the spellings of "fraud" and "froud" are
_MISSPELT_SHORT = 0.66  # and those of "app" and "aap"
_RARE_WORD = 3.5  # on Zipf's scale
_PENALTY = 3  # passages' worth of doubt about a keyword's own vector
_TITLED = 0.2  # of a word's uses within a sentence; the brands of four files have 0.22 to 0.6
_TITLED_NOUNS = 0.15  # of all words; more means that the language capitalises its nouns
_IN_CAPITALS = 0.4  # of a word's uses, for it to be an acronym
_LEAST_ACRONYMS = 50  # uses, to tell whether an acronym is as common in praise as in complaints


@dataclass(frozen=True)
class Keywords:
    """The keywords of some passages.

    Attributes:
        words: The most telling first.
        uses: Passages × keywords: whether the one has the other.
        vectors: Each keyword's meaning in this file.
    """

    words: np.ndarray
    uses: np.ndarray
    vectors: np.ndarray

    def __getitem__(self, which: np.ndarray) -> Self:
        return type(self)(self.words[which], self.uses[:, which], self.vectors[which])

    @property
    def passages(self) -> np.ndarray:
        """Whether each passage has any of them."""
        return np.asarray(self.uses.any(axis=1))

    def grouped(self, always: float, at_need: float | None = None, most: int = 0) -> list[Self]:
        """Joins the keywords by average linkage, and gives the most used group first.

        Args:
            always: The cosine from which two groups are joined.
            at_need: The same for a rare keyword, while there are too many groups. The larger both
                are, the nearer to `always` they must come.
            most: How many groups are not too many.
        """
        sizes, groups = self.uses.mean(axis=0), np.arange(len(self.words))
        alike = self.vectors @ self.vectors.T
        singulars = np.array([word.removesuffix("s") for word in self.words])
        alike[singulars[:, None] == singulars] = 1  # Or "room" and "rooms" could be two themes.
        np.fill_diagonal(alike, -np.inf)
        while len(groups):
            least = always if at_need is None or len(set(groups)) <= most else at_need
            smaller = np.minimum(np.minimum.outer(sizes, sizes) / _LARGE, 1)
            margins = alike - least - (always - least) * smaller
            if margins.max() <= 0:
                break
            kept, joined = pair = sorted(divmod(int(margins.argmax()), len(groups)))
            alike[kept] = alike[:, kept] = np.average(alike[pair], 0, np.sqrt(sizes[pair]))
            alike[joined] = alike[:, joined] = -np.inf
            sizes[kept] += sizes[joined]
            groups[groups == joined] = kept
        found = [self[groups == group] for group in np.unique(groups)]
        return sorted(found, key=lambda group: -group.passages.sum())


def find_keywords(reader: PassageReader, passages: Passages, brands: set[str]) -> Keywords:
    """The keywords of `passages` of one kind, without moods, `brands` and stray languages."""
    has = (passages.terms > 0).astype(np.float32).tocsc()
    columns = _candidates(has, reader, passages.texts.index)
    columns = columns[_are_whole(reader.vocabulary[columns], has[:, columns].sum(axis=0))]
    terms, has = reader.vocabulary[columns], has[:, columns]
    found, catch_alls = _choose(reader, passages, brands, terms, has)
    if len(catch_alls):  # Without "money" and "add", there is a place for "add money".
        left = ~np.isin(terms, catch_alls)
        found = _choose(reader, passages, brands, terms[left], has[:, left])[0]
    if not reader.language.is_english:
        return found
    # Texts that an English encoder can't read resemble each other, whatever they are about.
    readable = strange_shares(passages.texts, found.uses) < _FOREIGN
    # A word that English lacks is a name or a slip.
    known = [zipf_frequency(word, "en") >= _UNKNOWN_WORD for word in found.words]
    return found[readable & np.array(known, bool)]


def _choose(
    reader: PassageReader,
    passages: Passages,
    brands: set[str],
    terms: np.ndarray,
    has: sparse.csc_array,
) -> tuple[Keywords, np.ndarray]:
    """The keywords among `terms`, and the catch-alls that were left out.

    For a bank, "money" comes with most faults, and would make the largest theme of them all.
    """
    origin = passages.origin
    vectors, general = unit(passages.vectors - origin), unit(reader.general - origin)
    chosen = _most_telling(has, vectors)
    words, uses = terms[chosen], has[:, chosen].toarray()
    counts, sums = uses.sum(axis=0), uses.T @ vectors
    cohesion = ((sums**2).sum(axis=1) - counts) / (counts * (counts - 1))
    # A subject that fills much of the file has drawn the origin towards itself.
    cohesion /= 1 - np.minimum(counts / len(vectors), 0.5)
    # By regression, so that "opening" does not take on the meaning of the "app" beside it.
    own = unit(np.linalg.solve(uses.T @ uses + _PENALTY * np.eye(len(chosen)), sums))
    alone = reader.embed(words.tolist()) if len(words) else sums
    is_general = (own @ general.T).max(axis=1) >= GENERAL
    is_general |= (alone @ reader.general.T).max(axis=1) >= _A_REMARK
    is_wording = reader.wishing.weights[reader.columns(words.tolist())] >= _WISH_WEIGHT
    is_wording &= (passages.wishes > 0) @ uses >= _WISHFUL * counts
    kept = (cohesion >= LEAST_COHESION + _BY_CHANCE / counts) & ~is_general & ~is_wording
    for at in np.flatnonzero(kept):
        commoner = words[is_general & (counts > 2 * counts[at])].tolist()
        is_misspelt = any(_is_slip(word, commoner, reader) for word in words[at].split())
        kept[at] = not is_misspelt and brands.isdisjoint(words[at].split())
    accompanied = uses[uses[:, kept].sum(axis=1) == 1].sum(axis=0) < _ONLY_KEYWORD * counts
    is_catch_all = accompanied & (counts >= _COMMON * len(uses)) & (cohesion < _LOOSE)
    alone = unit(alone - alone.sum(axis=0) / (len(words) + _PENALTY))
    meanings = unit(own + unit(sums) + _ALONE_WEIGHT * alone)
    context = unit(uses.T @ _other_passages(vectors, passages.texts.index))
    found = Keywords(words, uses > 0, unit(meanings + CONTEXT_WEIGHT * context))
    return found[kept & ~is_catch_all], words[is_catch_all & ~is_general]


def _is_slip(word: str, others: list[str], reader: PassageReader) -> bool:
    """Whether it is a misspelling of one of the `others`. One of three letters must be rare."""
    is_rare = reader.language.is_english and zipf_frequency(word, "en") < _RARE_WORD
    alike = _MISSPELT_SHORT if is_rare and len(word) == 3 else _MISSPELT
    return bool(get_close_matches(word, others, 1, alike))


def find_brands(passages: Passages) -> set[str]:
    """The words that are names, in lower case.

    Those are the words that writers capitalise within a sentence, and the acronyms that are no
    commoner in complaints than in praise.
    """
    uses, titled, capitals, complaining = (Counter[str]() for _ in range(4))
    for text, tone in zip(passages.texts, passages.tones, strict=True):
        for before, word in pairwise(WORD.findall(text)):
            if before.islower():
                uses[key := word.lower()] += 1
                titled[key] += word != key and not word.isupper()
                capitals[key] += word.isupper()
                complaining[key] += tone > 0
    if titled.total() >= _TITLED_NOUNS * uses.total():
        return set()
    usual = complaining.total() / uses.total()
    return {
        word
        for word, count in uses.items()
        if titled[word] > max(_TITLED * count, 1)
        or (
            count >= _LEAST_ACRONYMS
            and capitals[word] > _IN_CAPITALS * count
            and complaining[word] <= 1.1 * usual * count
        )
    }


def _candidates(has: sparse.csc_array, reader: PassageReader, reviews: pd.Index) -> np.ndarray:
    """The columns of the terms that could be keywords."""

    def may_be(column: int) -> bool:
        term = reader.vocabulary[column]
        rows = has.indices[has.indptr[column] : has.indptr[column + 1]]
        is_stem, is_letter = term.endswith("-"), len(term) == 1 and term.isascii()
        return (
            not (is_stem or is_letter)
            and not any(map(reader.language.is_function_word, term.split()))
            and len(set(reviews[rows])) >= _LEAST_REVIEWS
        )

    common = has.sum(axis=0) >= max(_LEAST_REVIEWS, _LEAST_SHARE * has.shape[0])
    return np.array(list(filter(may_be, np.flatnonzero(common).tolist())), int)


def _are_whole(terms: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Whether each of the `terms` is more than half of another, as "màn" is of "màn hình"."""
    count_of = dict(zip(terms, counts, strict=True))
    halves = {
        word
        for term, count in count_of.items()
        for word in term.split()
        if word != term and count >= _IN_A_TERM * count_of.get(word, np.inf)
    }
    return np.array([term not in halves for term in terms], bool)


def _other_passages(vectors: np.ndarray, reviews: pd.Index) -> np.ndarray:
    """For each passage, the sum of the `vectors` of the others in its review."""
    return pd.DataFrame(vectors).groupby(reviews.to_numpy()).transform("sum").to_numpy() - vectors


def _most_telling(has: sparse.csc_array, vectors: np.ndarray) -> list[int]:
    """Matching pursuit: each next column explains the most of what the earlier ones left."""
    counts, sums, together = has.sum(axis=0), has.T @ vectors, (has.T @ has).tocsr()
    gains = (sums**2).sum(axis=1) / counts
    chosen: list[int] = []
    # Unit vectors that have nothing in common gain 1 on average.
    while len(chosen) < min(MOST_KEYWORDS, len(gains)) and gains.max() > 1:
        chosen.append(best := int(gains.argmax()))
        shared = together[[best]]
        others = shared.indices
        sums[others] -= np.outer(shared.data, sums[best] / counts[best])
        gains[others] = (sums[others] ** 2).sum(axis=1) / counts[others]
        gains[chosen] = 0
    return chosen
