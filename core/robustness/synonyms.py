"""Filters the candidates for a word: they keep its part of speech, its meaning and its tone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from starlint.core.models.checkpoint import Checkpoint
from starlint.core.models.encoder import Encoder

from .grammar import Form, form_in_place, forms_of, inflect
from .wordnet import PARTS_OF_SPEECH, WordNet, definition_of, similar_senses, words_of
from .words import Word, is_stop_word

_PRAISE = "good great excellent wonderful pleasant delicious friendly perfect lovely recommended"
_BLAME = "bad poor terrible awful unpleasant disgusting rude broken disappointing mediocre"


class Meanings:
    """Compares words and passages with a sentence encoder."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._encoder = Encoder(checkpoint, tuned_layers=None)
        self._words: dict[str, np.ndarray] = {}
        praise, blame = (self.of_words(seeds.split()).mean(axis=0) for seeds in (_PRAISE, _BLAME))
        self._neutral = (praise + blame) / 2
        self._axis = 2 * (praise - blame) / np.sum((praise - blame) ** 2)

    def of_words(self, words: Sequence[str]) -> np.ndarray:
        """The words' unit vectors. They are kept, since reviews repeat their words."""
        if new := [word for word in dict.fromkeys(words) if word not in self._words]:
            self._words.update(zip(new, self._encode(new), strict=True))
        return np.array([self._words[word] for word in words])

    def tones(self, words: Sequence[str]) -> np.ndarray:
        """Each word's tone: about 1 for praise, and -1 for blame."""
        return (self.of_words(words) - self._neutral) @ self._axis

    def similarities(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        vectors = self._encode([text for pair in pairs for text in pair])
        return np.sum(vectors[::2] * vectors[1::2], axis=1)

    def _encode(self, texts: Sequence[str]) -> np.ndarray:
        encoder = self._encoder
        vectors = encoder.activations(encoder.tokenize(texts), [encoder.frozen_top])[0, :, 0]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


CANDIDATES = 50
Source = Callable[[list[tuple[Word, Form]]], list[list[str]]]
"""Suggests words, with the right ending, for words whose form is known."""

# A noun's or a verb's rarer senses are seldom the one meant, or the one that people would take.
_SENSES = {"noun": 2, "verb": 3, "adj": 6, "adv": 3}
# How much tone a swap may add, on a scale where praise is 1 and blame is -1.
_TONE_GAINED = 0.5
# A weaker word still says the same thing, so a swap may lose more.
_TONE_LOST = 0.8
# An adjective with this much tone is a judgement, which tells what sense it is meant in.
_JUDGEMENT = 0.65
# The least cosine of a judgement and a candidate's definition, as all praise lies close together.
_JUDGEMENT_DEFINITION = 0.55
# A noun or a verb with more senses, such as "view", is too often meant in another than its first.
_MOST_SENSES = 4


@dataclass(frozen=True)
class Closeness:
    """The least cosines with the replaced word, of which a candidate must reach one."""

    word: float | None
    """None if the source has judged that itself."""
    definition: float
    """For an adjective or adverb. The encoder hardly knows "scrumptious", but its definition."""


class Synonyms:
    def __init__(self, wordnet: WordNet, meanings: Meanings) -> None:
        self._wordnet, self._meanings = wordnet, meanings
        self._from_wordnet = cache(self._from_wordnet)  # type: ignore[method-assign]
        self._share_a_sense = cache(self._share_a_sense)  # type: ignore[method-assign]
        self._definition = cache(self._definition)  # type: ignore[method-assign]
        self._forms = cache(lambda word: forms_of(wordnet, word))
        self._antonyms = cache(wordnet.antonyms)
        # WordNet files "wonderful" and "horrible" far from the many words for "very good" or "bad".
        good, bad = (wordnet.senses(word, "adj")[0] for word in ("good", "bad"))
        self._good_or_bad = similar_senses(good) + similar_senses(bad)

    def propose(self, source: Source, least: Closeness, words: list[Word]) -> list[list[str]]:
        """What `source` suggests for each word and the filters let through, closest first."""
        known = [(word, form) for word in words if (form := self._form(word))]

        def is_worth_encoding(form: Form, new: str) -> bool:
            return self._may_replace(form, new) and (
                least.word is None or form.part == "adj" or self._share_a_sense(form, new, among=2)
            )

        suggested = [
            (word, form, [new for new in candidates if is_worth_encoding(form, new)])
            for (word, form), candidates in zip(known, source(known), strict=True)
        ]
        # One batch for the encoder, which then has every word and definition at hand.
        self._meanings.of_words(
            [
                each
                for word, form, candidates in suggested
                for new in candidates
                for each in (word.typed.lower(), new, *self._definition(form, new))
            ]
        )
        closest = {
            word: self._closest(word.typed.lower(), form, candidates, least)
            for word, form, candidates in suggested
            if candidates
        }
        return [closest.get(word, []) for word in words]

    def near_sense(self, known: list[tuple[Word, Form]]) -> list[list[str]]:
        """A source: WordNet's synonyms, and for an adjective the ones that it calls similar."""
        return [self._from_wordnet(form) for _, form in known]

    def _form(self, word: Word) -> Form | None:
        """A word's form; None for a name, an unknown word, or part of a phrase ("ice cream")."""
        typed = word.typed.lower()
        form = None if word.is_name else form_in_place(self._wordnet, typed, word.before)
        if form is None:
            return None
        phrases = [f"{word.before}_{typed}", f"{typed}_{word.after}"]
        phrases += [f"{word.before}_{form.lemma}", f"{form.lemma}_{word.after}"]
        is_set = any(self._wordnet.has(p, part) for p in phrases for part in PARTS_OF_SPEECH)
        return None if is_set else form

    def _from_wordnet(self, form: Form) -> list[str]:
        wordnet, limit = self._wordnet, _SENSES[form.part]
        senses = [*wordnet.senses(form.lemma, form.part)[:limit]]
        senses += [near for sense in senses for near in similar_senses(sense)]
        senses += self._good_or_bad if form.part == "adj" else []
        lemmas = dict.fromkeys(
            lemma
            for sense in senses
            for lemma in words_of(sense)
            if _is_one_word(lemma) and sense in wordnet.senses(lemma, form.part)[:limit]
        )
        return [new for lemma in lemmas if (new := inflect(lemma, form.part, form.ending))]

    def _may_replace(self, form: Form, new: str) -> bool:
        if len(new) < 3 or not _is_one_word(new) or is_stop_word(new):
            return False
        forms = self._forms(new)
        # WordNet lists "larger" as a word of its own, but it can't stand for "big".
        if not form.ending and any(other.ending in ("er", "est") for other in forms):
            return False
        # One of its two commonest forms must fit, or a person would take it for another word.
        return any(
            (other.part, other.ending) == (form.part, form.ending)
            and not _share_a_stem(form.lemma, other.lemma)
            and other.lemma not in self._antonyms(form.lemma, form.part)
            for other in forms[:2]
        )

    def _closest(
        self, typed: str, form: Form, candidates: list[str], least: Closeness
    ) -> list[str]:
        vectors = self._meanings.of_words([typed, *candidates])
        tone, *tones = self._meanings.tones([typed, *candidates])
        cosines = vectors[1:] @ vectors[0]

        def fits(at: int) -> bool:
            new, new_tone = candidates[at], tones[at]
            # The encoder also puts "wine" close to "vodka", and "minutes" to "seconds".
            is_close = least.word is None or (
                cosines[at] >= least.word
                and (_are_judgements(form, tone, new_tone) or self._share_a_sense(form, new))
            )
            if is_close and _keeps_tone(tone, new_tone):
                return True
            turns = tone * new_tone < 0 and abs(new_tone) > _TONE_GAINED
            return not turns and self._is_defined_alike(form, tone, new, least.definition)

        return [candidates[at] for at in np.argsort(-cosines, kind="stable") if fits(at)][
            :CANDIDATES
        ]

    def _share_a_sense(self, form: Form, new: str, among: int = 1) -> bool:
        """Whether `new` commonly means what the word does in one of its first `among` senses."""
        own = self._wordnet.senses(form.lemma, form.part)
        if form.part in ("noun", "verb") and len(own) > _MOST_SENSES:
            return False
        meant = [*own[:among], *similar_senses(own[0])]
        lemma = next(other.lemma for other in self._forms(new) if other.part == form.part)
        theirs = self._wordnet.senses(lemma, form.part)[: 2 if form.part == "adj" else 1]
        return any(sense in meant for sense in theirs)

    def _is_defined_alike(self, form: Form, tone: float, new: str, least: float) -> bool:
        if not (pair := self._definition(form, new)):
            return False
        word, definition = self._meanings.of_words(pair)
        if _are_judgements(form, tone, self._meanings.tones(pair)[1]):
            return bool(word @ definition >= max(least, _JUDGEMENT_DEFINITION))
        is_plain = not _are_judgements(form, tone) and self._share_a_sense(form, new, among=2)
        return is_plain and bool(word @ definition >= least)

    def _definition(self, form: Form, new: str) -> tuple[str, ...]:
        """The word and the definition of `new`, or nothing if they can't be compared."""
        commonest = self._forms(new)[0]
        if form.part not in ("adj", "adv") or commonest.part != form.part:
            return ()
        own = self._wordnet.senses(form.lemma, form.part)
        sense = self._wordnet.senses(commonest.lemma, form.part)[0]
        if definition_of(sense).startswith("("):  # A sense for one subject, as "(of firearms) …".
            return ()
        near = [*own, *similar_senses(own[0]), *self._good_or_bad]
        return (form.lemma, definition_of(sense)) if sense in near else ()


def _is_one_word(word: str) -> bool:
    return word.replace("-", "").isalpha()


def _share_a_stem(one: str, other: str) -> bool:
    """Whether one word holds the other's stem. The encoder overrates "kind" and "unkind"."""
    shorter, longer = sorted((one, other), key=len)
    return shorter[: max(4, len(shorter) - 3)] in longer


def _are_judgements(form: Form, *tones: float) -> bool:
    return form.part == "adj" and (min(tones) >= _JUDGEMENT or max(tones) <= -_JUDGEMENT)


def _keeps_tone(before: float, after: float) -> bool:
    weakens = before * after > 0 and abs(after) < abs(before)
    return abs(after - before) <= (_TONE_LOST if weakens else _TONE_GAINED)
