"""The four synonym attacks: where each takes candidates from, and how close they must be."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from starlint.core.models.checkpoint import find_checkpoint

from .catalogue import MASKED_MODEL, SENTENCE_ENCODER, AttackOptions
from .masked import MaskedModel
from .meaning import Meanings
from .search import Ranking, Recipe
from .synonyms import CANDIDATES, Closeness, Source, Synonyms
from .vectors import WordVectors
from .wordnet import load_wordnet


@dataclass(frozen=True)
class _Limits:
    """Least cosines. The sentence encoder's were set by reading swaps in public reviews."""

    word: float | None
    definition: float
    passage: float | None
    shortest_checked: int = 15
    """As in TextFooler and BAE: one swap moves a shorter review's vector, whatever it means."""


def textfooler(seed: int, options: AttackOptions) -> Recipe:
    source = _nearest_vectors(options.vectors, least_cosine=0.5)
    return _recipe("delete", _Limits(None if source else 0.6, 0.44, 0.7), source)


def tf_adj(seed: int, options: AttackOptions) -> Recipe:
    source = _nearest_vectors(options.vectors, least_cosine=0.9)
    limits = _Limits(None if source else 0.72, 0.65, 0.85, shortest_checked=0)
    return _recipe("delete", limits, source)


def pwws(seed: int, options: AttackOptions) -> Recipe:
    return _recipe("pwws", _Limits(0.58, 0.44, None))


def bae(seed: int, options: AttackOptions) -> Recipe:
    model = MaskedModel(find_checkpoint(MASKED_MODEL))
    return _recipe(
        "delete",
        _Limits(0.6, 0.44, 0.85),
        lambda known: model.guesses([word for word, _ in known], CANDIDATES),
    )


def _nearest_vectors(path: str | None, least_cosine: float) -> Source | None:
    """Candidates from the user's vectors, which then judge closeness at the published cosine."""
    if not path:
        return None
    vectors = WordVectors(Path(path))
    return lambda known: [
        vectors.nearest(word.typed.lower(), CANDIDATES, least_cosine) for word, _ in known
    ]


def _recipe(ranking: Ranking, limits: _Limits, source: Source | None = None) -> Recipe:
    """A recipe that filters the candidates of `source`, or else those of WordNet."""
    meanings = Meanings(find_checkpoint(SENTENCE_ENCODER))
    synonyms = Synonyms(load_wordnet(), meanings)
    least = Closeness(limits.word, limits.definition)

    def similar(pairs: list[tuple[str, str]]) -> list[bool]:
        return (meanings.similarities(pairs) >= limits.passage).tolist()

    return Recipe(
        partial(synonyms.propose, source or synonyms.near_sense, least),
        ranking,
        similar if limits.passage else None,
        shortest_checked=limits.shortest_checked,
    )
