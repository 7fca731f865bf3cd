"""The five word-level attacks: where each takes candidates from, and how close they must be."""

import hashlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from starlint.core.models.checkpoint import find_checkpoint

from .misspelling import misspellings
from .search import Recipe

if TYPE_CHECKING:
    from .synonyms import Source, Synonyms

SENTENCE_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MASKED_MODEL = "distilbert/distilbert-base-uncased"
# A slip is at most two edits, so these stay within DeepWordBug's edit distance of 30.
_MISSPELT_WORDS = 15


@dataclass(frozen=True)
class _Limits:
    """Least cosines. The sentence encoder's were set by reading swaps in public reviews."""

    ranking: Literal["delete", "pwws"]
    word: float
    definition: float
    passage: float | None
    user_vectors: float = 0
    """The published least cosine, which belongs to counter-fitted vectors."""
    shortest_judged: int = 15
    """As in TextFooler and BAE: one swap moves a shorter review's vector, whatever it means."""


_LIMITS = {
    "textfooler": _Limits("delete", word=0.6, definition=0.44, passage=0.7, user_vectors=0.5),
    "pwws": _Limits("pwws", word=0.58, definition=0.44, passage=None),
    "bae": _Limits("delete", word=0.6, definition=0.44, passage=0.85),
    "tf-adj": _Limits(
        "delete", word=0.72, definition=0.65, passage=0.85, user_vectors=0.9, shortest_judged=0
    ),
}


def build_recipe(name: str, seed: int = 0, vectors: str | None = None) -> Recipe:
    """Loads what the attack needs, fetching it on first use."""
    if name == "deepwordbug":
        return Recipe(name, partial(misspellings, seed), "mask", most_words=_MISSPELT_WORDS)

    from .meaning import Meanings
    from .synonyms import Closeness, Synonyms
    from .wordnet import load_wordnet

    limits, wordnet = _LIMITS[name], load_wordnet()
    meanings = Meanings(find_checkpoint(SENTENCE_ENCODER))
    synonyms = Synonyms(wordnet, meanings)
    # The user's vectors have already judged how close the words are.
    least = Closeness(None if vectors else limits.word, limits.definition)
    propose = partial(synonyms.propose, _source(name, synonyms, vectors), least)

    def similar(pairs: list[tuple[str, str]]) -> list[bool]:
        return (meanings.similarities(pairs) >= limits.passage).tolist()

    judge = similar if limits.passage else None
    return Recipe(name, propose, limits.ranking, judge, shortest_judged=limits.shortest_judged)


def recipe_key(name: str, seed: int, vectors: str | None) -> list[object]:
    """All that decides what `build_recipe` does, for cache keys."""
    models = {"deepwordbug": [], "bae": [SENTENCE_ENCODER, MASKED_MODEL]}
    key: list[object] = [name, seed, repr(_LIMITS.get(name))]
    key += [find_checkpoint(model).revision for model in models.get(name, [SENTENCE_ENCODER])]
    if vectors:
        with Path(vectors).open("rb") as file:
            key.append(hashlib.file_digest(file, "sha256").hexdigest())
    return key


def _source(name: str, synonyms: "Synonyms", vectors: str | None) -> "Source":
    from .masked import MaskedModel
    from .synonyms import CANDIDATES
    from .vectors import WordVectors

    if vectors:
        table, least = WordVectors(Path(vectors)), _LIMITS[name].user_vectors
        return lambda known: [table.nearest(w.typed.lower(), CANDIDATES, least) for w, _ in known]
    if name == "bae":
        model = MaskedModel(find_checkpoint(MASKED_MODEL))
        return lambda known: model.guesses([word for word, _ in known], CANDIDATES)
    return synonyms.near_sense
