"""Tells a word's part of speech and ending, and gives another word the same ending.

Only LemmInflect's dictionaries are used. Its models for unknown words are pickles.
"""

from dataclasses import dataclass

from lemminflect import getAllInflections, getAllLemmas

from .wordnet import PARTS_OF_SPEECH, WordNet

# The Penn Treebank tags that each ending stands for.
_TAGS: dict[str, dict[str, tuple[str, ...]]] = {
    "noun": {"s": ("NNS",)},
    "verb": {"s": ("VBZ",), "ed": ("VBD", "VBN"), "ing": ("VBG",)},
    "adj": {"er": ("JJR",), "est": ("JJS",)},
}
# What the word before says of a word's part of speech. Without a cue, the commonest one wins.
_CUES = {
    ("verb",): "i we you they he she to will would can could should must might did do does "
    "don't didn't doesn't won't wouldn't can't couldn't i'll we'll i'd who",
    ("noun", "adj"): "a an the my our your their his its no some any every of with for good great",
    ("adj", "adv"): "very so too quite pretty extremely fairly super rather how",
}
_PARTS_AFTER = {word: parts for parts, words in _CUES.items() for word in words.split()}
_TO_BE = {"is", "are", "was", "were", "be", "been", "am", "it's", "wasn't", "isn't", "weren't"}


@dataclass(frozen=True)
class Form:
    lemma: str
    part: str
    ending: str = ""
    """The regular ending that it has or stands for: "ate" has "ed"."""


def forms_of(wordnet: WordNet, word: str) -> list[Form]:
    """Every form that `word` could be, the commonest first."""
    forms = [Form(word, part) for part in PARTS_OF_SPEECH if wordnet.has(word, part)]
    forms += [
        Form(lemma, part, ending)
        for part, endings in _TAGS.items()
        for lemma in getAllLemmas(word, part.upper()).get(part.upper(), ())
        if lemma != word and wordnet.has(lemma, part)
        for ending in endings
        if any(word in spellings for spellings in _spellings(lemma, part, ending))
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


def inflect(lemma: str, part: str, ending: str) -> str | None:
    """A lemma with an ending; None without one form ("ate" or "eaten", "more delicious")."""
    if not ending:
        return lemma
    usual = {spellings[0] for spellings in _spellings(lemma, part, ending)}
    return usual.pop() if len(usual) == 1 else None


def _spellings(lemma: str, part: str, ending: str) -> list[tuple[str, ...]]:
    """For each of the ending's tags that the lemma has, its spellings, the usual one first."""
    forms = getAllInflections(lemma, part.upper())
    return [forms[tag] for tag in _TAGS[part][ending] if tag in forms]
