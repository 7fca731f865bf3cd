"""Tells a word's part of speech and ending, and gives another word the same ending."""

import re
from dataclasses import dataclass

from .wordnet import PARTS_OF_SPEECH, WordNet

_ENDINGS = {"noun": ("s",), "verb": ("s", "ed", "ing"), "adj": ("er", "est"), "adv": ()}
# What the word before says of a word's part of speech. Without a cue, the commonest one wins.
_CUES = {
    ("verb",): "i we you they he she to will would can could should must might did do does "
    "don't didn't doesn't won't wouldn't can't couldn't i'll we'll i'd who",
    ("noun", "adj"): "a an the my our your their his its no some any every of with for good great",
    ("adj", "adv"): "very so too quite pretty extremely fairly super rather how",
}
_PARTS_AFTER = {word: parts for parts, words in _CUES.items() for word in words.split()}
_TO_BE = {"is", "are", "was", "were", "be", "been", "am", "it's", "wasn't", "isn't", "weren't"}
_UNCOUNTED = {"staff", "people", "clothing", "fish", "stuff", "personnel", "clientele"}


@dataclass(frozen=True)
class Form:
    lemma: str
    part: str
    ending: str = ""
    """The regular ending that it has or stands for: "ate" has "ed"."""


def forms_of(wordnet: WordNet, word: str) -> list[Form]:
    """Every form that `word` could be, the commonest first."""
    forms = [Form(word, part) for part in PARTS_OF_SPEECH if wordnet.has(word, part)]
    for part, endings in _ENDINGS.items():
        for ending in endings:
            stem = word.removesuffix(ending)
            guesses = [stem, f"{stem}e", stem[:-1], f"{stem[:-1]}y", f"{stem[:-2]}y"]
            irregular = wordnet.irregular_lemmas.get((word, part))
            forms += [
                Form(lemma, part, ending)
                for lemma in dict.fromkeys([irregular] if irregular else guesses)
                if wordnet.has(lemma, part) and word in _spellings(wordnet, lemma, part, ending)
            ]
    return sorted(forms, key=lambda form: -_commonness(wordnet, form, word))


def _commonness(wordnet: WordNet, form: Form, word: str) -> float:
    uses = wordnet.uses[form.lemma, form.part] + 0.1 * len(wordnet.senses(form.lemma, form.part))
    # A lemma's count covers all its forms, so "amazing" would lose to "amaze" and its like.
    return uses if form.lemma == word else uses / 3


def form_in_place(wordnet: WordNet, word: str, before: str) -> Form | None:
    """The likeliest form of `word` after the word `before`."""
    forms = forms_of(wordnet, word)
    if before in _TO_BE:
        fitting = [form for form in forms if form.part != "verb" or form.ending in ("ed", "ing")]
        fitting.sort(key=lambda form: form.part in ("noun", "verb"))
    else:
        fitting = [form for form in forms if form.part in _PARTS_AFTER.get(before, ())]
    return next(iter(fitting or forms), None)


def inflect(wordnet: WordNet, lemma: str, part: str, ending: str) -> str | None:
    """A lemma with an ending; None without one right form ("ate" or "eaten", "more tasty")."""
    spellings = _spellings(wordnet, lemma, part, ending) if ending else [lemma]
    return spellings[0] if len(spellings) == 1 else None


def _spellings(wordnet: WordNet, lemma: str, part: str, ending: str) -> list[str]:
    listed = wordnet.irregular_forms.get((lemma, part), [])
    if irregular := [form for form in listed if _ending_of(form, part) == ending]:
        return irregular
    if ending == "s":
        if lemma in _UNCOUNTED and part == "noun":
            return []
        return [re.sub(r"(s|x|z|ch|sh)$", r"\1e", re.sub(r"([^aeiou])y$", r"\1ie", lemma)) + "s"]
    if ending == "ed" and f"{lemma}{lemma[-1]}ing" in listed:
        return [lemma]  # As "put" and "cut": a regular verb would have "-tted" listed too.
    if part == "adj" and len(re.findall(r"[aeiouy]+", lemma.removesuffix("e"))) > 1:
        return []
    keeps_e = ending == "ing" and lemma.endswith("ee")
    return [(lemma if keeps_e else lemma.removesuffix("e")) + ending]


def _ending_of(form: str, part: str) -> str:
    if part == "verb":
        return "ing" if form.endswith("ing") else "s" if form.endswith("s") else "ed"
    return "s" if part == "noun" else "est" if form.endswith("st") else "er"
