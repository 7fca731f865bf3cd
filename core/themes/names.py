"""Names a theme or a part with a phrase that its reviewers wrote.

A theme is named by its subject where it can be ("Customer service"), because its count covers all
that is said of that subject. A part may state a fault ("Card not delivered").
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import groupby, pairwise
from math import log
from operator import itemgetter
from statistics import mode

import numpy as np
import regex

from .keywords import Keywords
from .linear import unit
from .reading import COMPLAINT_PRIOR, PassageReader, Passages
from .words import CANNOT, WORD, stem_of, words_of

Phrase = tuple[str, ...]

_MOST_WORDS = 5  # twice as many characters, in a script without spaces
_MOST_PASSAGES = 400  # that a name is taken from
_MOST_PHRASES = 60  # the commonest are weighed
_SHARED = 0.2  # of the passages must have a word; twice that, for a theme's long name
_COVERS = 0.6  # of a theme's passages; a first part with fewer shares the name with the second
_FEW_FAULTS = 80  # passages; more than these seldom state one and the same fault
_NOUN = 0.1  # of a noun's uses come before "is", or after "the" with no other noun after them
_SURE_TONE = 3  # log-odds; a passage with less may be "not itchy at all", and counts for less
_PLAIN_TONE = 1.7  # log-odds, for a statement to be plainly of its theme's kind
_OTHER_TONE = -2  # log-odds, from which a word such as "good" is of the other kind
_SYLLABLE = 4  # letters
_ENDS = 0.04  # of a word's uses end a passage, unless it is a mere particle
_UNABLE = 0.2  # of a phrase's uses follow "can't", for the name to begin so

_INABILITY = regex.compile(rf"{CANNOT}(?: even| to)*$")
_BEFORE_A_NOUN = {*"the a an my our your their no its his her of for with".split()}  # noqa: SIM905
_COPULAS = {"is", "was", "are", "were"}
_PARTICLES = {"in", "up", "out", "off"}
_NOT_IN_A_NAME = regex.compile(r"[^\pL\pM '’-]")


@dataclass
class _Uses:
    """How one phrase is used in a theme's passages."""

    count: int = 0
    weight: float = 0
    """A use counts fully if the phrase is a whole clause, and hardly if it cuts a term in two."""
    unable: int = 0
    spellings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Candidates:
    """The commonest phrases of one group's passages.

    Attributes:
        fits: Each phrase's cosine with the passages.
        tones: The log-odds that each phrase, and each of their words, is of the group's kind.
        shares: For each stem, the share of the passages that have it.
    """

    uses: dict[Phrase, _Uses]
    fits: dict[Phrase, float]
    tones: dict[Phrase, float]
    shares: dict[str, float]


class Namer:
    """Names groups of keywords in `passages` of one kind. No name has one of the `brands`."""

    def __init__(self, reader: PassageReader, passages: Passages, brands: set[str]) -> None:
        self._reader, self._passages, self._brands = reader, passages, brands
        self._language, self._english = reader.language, reader.language.is_english
        self._read: dict[tuple[str, ...], _Candidates] = {}
        self._matches = [list(WORD.finditer(text)) for text in passages.texts]
        self._words = [[m[0].lower().replace("’", "'") for m in each] for each in self._matches]
        self._counts = Counter(word for words in self._words for word in words)
        self._pairs = Counter(pair for words in self._words for pair in pairwise(words))
        self._last = Counter(words[-1] for words in self._words if words)
        self._as_noun = Counter(
            word
            for words in self._words
            for before, word, after in zip(["", *words], words, [*words[1:], "the"], strict=False)
            if after in _COPULAS
            or (before in _BEFORE_A_NOUN and self._language.is_function_word(after))
        )
        self._capitals = Counter(
            match[0].lower()
            for each in self._matches
            for match in each
            if match[0].isupper() and not match.string.isupper()
        )

    def theme(self, group: Keywords, parts: Sequence[Keywords], taken: set[str]) -> str | None:
        """A name for the `group` that is not `taken`, from its two largest `parts`."""
        named = [self._best(part, taken, subject=True) for part in parts[:2]]
        first, second = named[0], named[-1]
        if first and second and self._is_bare(first) and not self._is_bare(second):
            return second
        sizes = [part.passages.sum() for part in parts[:2]]
        if not first or sizes[0] >= _COVERS * group.passages.sum() or sizes[1] < _COVERS * sizes[0]:
            return first
        words = words_of(f"{first} {second}")
        are_nouns = all(map(self._is_noun, words))
        is_short_fault = len(words) <= 4 and not self._language.negations.isdisjoint(words[1:])
        if not second or len(set(words)) < len(words) or not (are_nouns or is_short_fault):
            return first
        second = second if second.split()[0].isupper() else second[0].lower() + second[1:]
        return f"{first} and {second}" if self._english and are_nouns else f"{first}, {second}"

    def part(self, part: Keywords, group: Keywords, taken: set[str]) -> str | None:
        """A name that is not `taken` for a `part`. Most of the `group` is named by its subject."""
        is_most = part.passages.sum() >= max(_COVERS * group.passages.sum(), _FEW_FAULTS)
        return self._best(part, taken, subject=is_most)

    def _best(self, group: Keywords, taken: set[str], subject: bool) -> str | None:
        if (key := tuple(group.words)) not in self._read:
            self._read[key] = self._candidates(group)
        read = self._read[key]
        best_first = sorted(read.fits, key=lambda phrase: -self._merit(phrase, read, subject))
        names = (self._written(phrase, read.uses) for phrase in best_first)
        lowered = {name.lower() for name in taken}
        return next((name for name in names if name.lower() not in lowered), None)

    def _candidates(self, group: Keywords) -> _Candidates:
        rows = np.flatnonzero(group.passages)
        uses = self._phrases(rows[:_MOST_PASSAGES], group)
        phrases = sorted(uses, key=lambda phrase: -uses[phrase].weight)[:_MOST_PHRASES]
        with_words = [*phrases, *sorted({(word,) for phrase in phrases for word in phrase})]
        read = self._reader.read_phrases([" ".join(phrase) for phrase in with_words])
        fits = read.vectors @ unit(self._passages.vectors[rows].mean(axis=0))
        tones = (read.tones - COMPLAINT_PRIOR) * np.sign(self._passages.tones[0])
        stems = Counter(stem for row in rows for stem in set(map(stem_of, self._words[row])))
        return _Candidates(
            uses,
            dict(zip(phrases, fits, strict=False)),
            dict(zip(with_words, tones, strict=True)),
            {stem: count / len(rows) for stem, count in stems.items()},
        )

    def _merit(self, phrase: Phrase, read: _Candidates, subject: bool) -> float:
        """The weights were chosen by reading the names of six files."""
        uses, tone = read.uses[phrase], read.tones[phrase]
        shared = 2 * _SHARED if subject and len(phrase) > 2 else _SHARED
        telling = [word for word in phrase if not self._is_filler(word)]
        unshared = sum(max(1 - read.shares[stem_of(word)] / shared, 0) for word in telling)
        found = read.fits[phrase] + 0.06 * log(uses.weight) - 0.1 * (uses.count < 2)
        found -= (0.3 if subject else 0.12) * unshared + 0.04 * (len(phrase) - len(telling))
        found += 0.05 * log(uses.weight / uses.count)
        if self._language.negations.isdisjoint(phrase):  # "Rooms are clean" is no complaint.
            is_statement = any(map(self._is_filler, set(phrase) - {"and"}))
            is_other = any(read.tones[w,] < _OTHER_TONE and not self._is_noun(w) for w in telling)
            found -= 0.4 * (is_other or (is_statement and tone < _PLAIN_TONE))
        # A theme holds "cheap" and "not cheap" alike, so its name can't take the second's side.
        found -= 0.3 * (subject and phrase[0] == "not")
        if len(phrase) > 1:
            return found + 0.08 * min(max(tone, -4), 0 if subject else 1)
        found -= 0.2 if not subject else 0.05 if self._english else 0.12
        return found - 0.25 * self._is_bare(phrase[0])

    def _phrases(self, rows: np.ndarray, group: Keywords) -> dict[Phrase, _Uses]:
        keywords = {word for keyword in group.words for word in keyword.split()}
        found: dict[Phrase, _Uses] = defaultdict(_Uses)
        for row in rows:
            words, sure = self._words[row], min(abs(self._passages.tones[row]) / _SURE_TONE, 1)
            edge = cache(partial(self._edge, words))
            for start, runs in groupby(self._runs(row, keywords), itemgetter(0)):
                unable = bool(_INABILITY.search(" ".join(words[max(start - 4, 0) : start])))
                for _, end, spelling in runs:
                    uses = found[tuple(words[start:end])]
                    uses.count += 1
                    uses.weight += sure * edge(start) * edge(end)
                    uses.unable += unable
                    uses.spellings.append(spelling)
        return found

    def _runs(self, row: int, keywords: set[str]) -> Iterator[tuple[int, int, str]]:
        """The runs of words in one passage that have a keyword, and could stand alone."""
        words, matches = self._words[row], self._matches[row]
        longest = _MOST_WORDS if " " in matches[0].string else 2 * _MOST_WORDS
        for start, first in enumerate(words):
            if self._is_filler(first) or keywords.isdisjoint(words[start : start + longest]):
                continue
            for end in range(start + 1, min(start + longest, len(words)) + 1):
                last = words[end - 1]
                spelling = matches[0].string[matches[start].start() : matches[end - 1].end()]
                if last in self._brands or _NOT_IN_A_NAME.search(spelling):
                    break
                if last in words[start : end - 1] and " " in spelling:  # "Check in and check"
                    break
                if keywords.isdisjoint(words[start:end]):
                    continue
                if last in keywords or self._may_end(words[end - 2] if end > 1 else "", last):
                    yield start, end, spelling

    def _edge(self, words: list[str], at: int) -> float:
        """How likely a phrase is to begin or end just before the word `at` this place."""
        if at == len(words) or all(map(self._is_filler, words[:at])):
            return 1
        if self._is_term(*words[at - 1 : at + 1]):
            return 0.02
        return 0.45 if any(map(self._is_filler, words[at - 1 : at + 1])) else 0.18

    def _is_term(self, first: str, second: str) -> bool:
        """Whether the two words mostly come together, as in "customer service" and "log in"."""
        if second in _PARTICLES:
            return self._pairs[first, second] > 0.4 * self._counts[first]
        together = self._pairs[first, second]
        is_usual = together > max(2, 0.5 * min(self._counts[first], self._counts[second]))
        return is_usual and not (self._is_filler(first) or self._is_filler(second))

    def _may_end(self, before: str, word: str) -> bool:
        if self._english and word in _PARTICLES:
            return self._is_term(before, word)
        ends_passages = self._english or self._last[word] >= _ENDS * self._counts[word]
        return ends_passages and not self._language.is_function_word(word)

    def _is_bare(self, name: str) -> bool:
        """Whether it is one word that names no thing, as "checked", or may be a mere syllable."""
        if " " in name:
            return False
        return not self._is_noun(name.lower()) if self._english else len(name) <= _SYLLABLE

    def _is_filler(self, word: str) -> bool:
        return word in self._language.fillers

    def _is_noun(self, word: str) -> bool:
        """In another language than English, any word may be."""
        is_noun = self._as_noun[word] >= _NOUN * self._counts[word]
        return not self._english or is_noun or self._is_acronym(word)

    def _is_acronym(self, word: str) -> bool:
        return self._capitals[word] > 0.25 * self._counts[word]

    def _written(self, phrase: Phrase, uses: dict[Phrase, _Uses]) -> str:
        def cased(match: regex.Match) -> str:
            word = match[0].lower()
            return match[0].upper() if self._is_acronym(word) else word

        name = WORD.sub(cased, mode(uses[phrase].spellings))
        # "Open the app" goes by all uses of its verb.
        own = uses.get(phrase[:1] if phrase[1:2] == ("the",) else phrase, uses[phrase])
        if own.unable >= _UNABLE * own.count:
            return f"Can't {name}"
        return name[:1].upper() + name[1:]
