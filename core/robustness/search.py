"""The greedy search that every word-level attack shares.

It ranks a review's words, changes each at most once, and stops when the model changes side.
Many searches run side by side, so that a model answers all their questions at once.
"""

from collections import defaultdict
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Literal, TypeVar

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax

from starlint.core.models.protocols import Predictions, Victim
from starlint.core.progress import Progress, no_progress

from .catalogue import DEFAULT_OPTIONS, QUERIES, AttackOptions, attack_named
from .outcomes import outcome_table
from .words import Word, changeable_words, swapped

Result = TypeVar("Result")
Answerer = Callable[[list[Any]], Sequence[Any]]
"""Gives one answer for each item of a list."""
Coroutine = Generator[tuple[Answerer, list[Any]], list[Any], Result]
"""A search that yields an answerer with some items, and is sent their answers."""


def run_batched(
    searches: Sequence[Coroutine[Result]], progress: Progress = no_progress
) -> list[Result]:
    """Runs the searches to their ends, and returns their results in order."""
    results: dict[int, Result] = {}
    waiting: dict[Answerer, list[tuple[int, list[Any]]]] = defaultdict(list)

    def advance(number: int, answers: Any) -> None:
        try:
            answerer, items = searches[number].send(answers)
        except StopIteration as finished:
            results[number] = finished.value
        else:
            waiting[answerer].append((number, items))

    for number in range(len(searches)):
        advance(number, None)
    while waiting:
        # The longest queue goes first, while the others grow into larger batches.
        answerer = max(waiting, key=lambda answerer: len(waiting[answerer]))
        queue = waiting.pop(answerer)
        answers = iter(answerer([item for _, items in queue for item in items]))
        for number, items in queue:
            advance(number, list(islice(answers, len(items))))
        progress(len(results) / len(searches))
    return [results[number] for number in range(len(searches))]


Ranking = Literal["delete", "mask", "pwws"]
"""How words are ranked: by the effect of deleting each, of masking it, or as in PWWS."""
Shortfall = Callable[[list[str], Predictions], np.ndarray]
"""A further condition for success: how far each text is from meeting it; zero or less if met."""

_MASK = "[UNK]"
# Similarity is judged on a window of 15 words, as TextFooler does; a long text hides any swap.
_WINDOW = 7
# In log-odds. A text that the rough model puts this close to the boundary is read again exactly.
_CLOSE_CALL = 0.5
# In log-odds. A swap that gains less only wears the text down.
_LEAST_GAIN = 0.05


@dataclass(frozen=True)
class Recipe:
    """What sets one search apart from the others."""

    propose: Callable[[list[Word]], list[list[str]]]
    """The candidates for each word, closest in meaning first."""
    ranking: Ranking
    similar: Callable[[list[tuple[str, str]]], list[bool]] | None = None
    """Whether each passage still says what it did before its swaps."""
    most_words: int | None = None
    shortest_checked: int = 0
    """A review of fewer words is not put to `similar`."""
    attack: str = ""
    """The name in the outcomes. `build_recipe` fills it in."""


def build_recipe(attack: str, seed: int = 0, options: AttackOptions = DEFAULT_OPTIONS) -> Recipe:
    """Loads what a searching attack needs, fetching it on first use."""
    return replace(attack_named(attack).build(seed, options), attack=attack)


@dataclass(frozen=True)
class _Answer:
    """What the model makes of one version of a review."""

    distance: float
    """From success. Above zero, it is the log-odds of the review's own side; from zero to -1,
    the model is fooled but the further condition is not met; a success is minus infinity."""
    high: float
    activations: np.ndarray | None = None
    """Only a success has them."""


class _Oracle:
    """Asks the model about pairs of a text and its review's side."""

    def __init__(self, victim: Victim, rough: Victim | None, shortfall: Shortfall | None) -> None:
        self._victim, self._rough, self._shortfall = victim, rough, shortfall

    def estimate(self, asked: list[tuple[str, bool]]) -> list[_Answer]:
        """Answers by the rough model where there is one, which is enough to rank words by."""
        high = (self._rough or self._victim).read([text for text, _ in asked]).high
        return list(map(_Answer, _log_odds(high, asked), high))

    def decide(self, asked: list[tuple[str, bool]]) -> list[_Answer]:
        """Answers that are exact for every text near the boundary or beyond it."""
        if self._rough is None:
            return self._exact(asked)
        answers = self.estimate(asked)
        close = [at for at, answer in enumerate(answers) if answer.distance < _CLOSE_CALL]
        if close:
            for at, exact in zip(close, self._exact([asked[at] for at in close]), strict=True):
                answers[at] = exact
        return answers

    def _exact(self, asked: list[tuple[str, bool]]) -> list[_Answer]:
        predictions = self._victim.read([text for text, _ in asked])
        distances = _log_odds(predictions.high, asked)
        fooled = np.flatnonzero(predictions.side != [side for _, side in asked])
        distances[fooled] = -np.inf
        if self._shortfall and len(fooled):
            theirs = Predictions(
                predictions.lean[fooled], predictions.high[fooled], predictions.activations[fooled]
            )
            short = np.asarray(self._shortfall([asked[at][0] for at in fooled], theirs))
            distances[fooled] = np.where(short <= 0, -np.inf, -1 / (1 + np.abs(short)))
        return [
            _Answer(distance, high, activations if distance == -np.inf else None)
            for distance, high, activations in zip(
                distances, predictions.high, predictions.activations, strict=True
            )
        ]


def _log_odds(high: np.ndarray, asked: Sequence[tuple[str, bool]]) -> np.ndarray:
    odds = logit(np.clip(high.astype(float), 1e-12, 1 - 1e-12))
    return np.where([side for _, side in asked], odds, -odds)


@dataclass
class _Attempt:
    """The search on one review. Its methods yield their questions; see `run_batched`."""

    text: str
    side: bool
    recipe: Recipe
    oracle: _Oracle
    budget: int
    queries: int = 0
    swaps: dict[Word, str] = field(default_factory=dict)
    best: _Answer = field(init=False)

    def run(self) -> Coroutine[bool]:
        """Returns whether the review had any word to change."""
        words = changeable_words(self.text)
        proposed = (yield self.recipe.propose, words) if words else []
        candidates = {word: some for word, some in zip(words, proposed, strict=True) if some}
        if not candidates:
            return False
        rank = self._rank_by_swaps if self.recipe.ranking == "pwws" else self._rank_by_removal
        for word, options in (yield from rank(self._affordable(candidates))):
            if self._is_over():
                break
            yield from self._try(word, options[: self.budget - self.queries])
        return True

    def _is_over(self) -> bool:
        return (
            self.best.activations is not None
            or self.queries >= self.budget
            or len(self.swaps) == self.recipe.most_words
        )

    def _affordable(self, candidates: dict[Word, list[str]]) -> dict[Word, list[str]]:
        """As many words as can be ranked, with queries to spare for swapping them."""
        if self.recipe.ranking != "pwws":
            return dict(list(candidates.items())[: self.budget // 2])
        # A word costs one query to mask it, one for each candidate, and one to swap it.
        left, kept = self.budget - 1, {}
        for word, options in candidates.items():
            if left > 2:
                kept[word] = options[: left - 2]
                left -= len(kept[word]) + 2
        return kept

    def _effects(self, changes: list[dict[Word, str]]) -> Coroutine[np.ndarray]:
        """How far each change lowers the probability of the review's side, in log-odds."""
        texts = [self.text, *(swapped(self.text, change) for change in changes)]
        self.queries += len(texts)
        self.best, *answers = yield self.oracle.estimate, [(text, self.side) for text in texts]
        return self.best.distance - np.array([answer.distance for answer in answers])

    def _rank_by_removal(
        self, candidates: dict[Word, list[str]]
    ) -> Coroutine[list[tuple[Word, list[str]]]]:
        stand_in = _MASK if self.recipe.ranking == "mask" else ""
        drops = yield from self._effects([{word: stand_in} for word in candidates])
        items = list(candidates.items())
        return [items[at] for at in np.argsort(-drops, kind="stable")]

    def _rank_by_swaps(
        self, candidates: dict[Word, list[str]]
    ) -> Coroutine[list[tuple[Word, list[str]]]]:
        """PWWS: the softmax of each word's saliency, times the effect of its best swap."""
        tried = [{word: new} for word, options in candidates.items() for new in (_MASK, *options)]
        drops = yield from self._effects(tried)
        drops = expit(self.best.distance) - expit(self.best.distance - drops)
        ends = np.cumsum([1 + len(options) for options in candidates.values()])
        by_word = np.split(drops, ends[:-1])
        scores = softmax([own[0] for own in by_word]) * [own[1:].max() for own in by_word]
        items = [
            (word, [options[own[1:].argmax()]])
            for (word, options), own in zip(candidates.items(), by_word, strict=True)
        ]
        return [items[at] for at in np.argsort(-scores, kind="stable")]

    def _try(self, word: Word, options: list[str]) -> Coroutine[None]:
        """Keeps the swap that comes closest to success, of those that keep the meaning."""
        changes = [self.swaps | {word: new} for new in options]
        self.queries += len(changes)
        asked = [(swapped(self.text, change), self.side) for change in changes]
        answers: list[_Answer] = yield self.oracle.decide, asked
        # Successes tie, so the candidate that is closest in meaning wins among them.
        for answer, change in sorted(
            zip(answers, changes, strict=True), key=lambda pair: pair[0].distance
        ):
            gain = self.best.distance - answer.distance
            if gain <= (_LEAST_GAIN if answer.distance > 0 else 0):
                return
            if (yield from self._keeps_meaning(word, change)):
                self.best, self.swaps = answer, change
                return

    def _keeps_meaning(self, word: Word, change: dict[Word, str]) -> Coroutine[bool]:
        if self.recipe.similar is None or len(self.text.split()) < self.recipe.shortest_checked:
            return True
        start, end = word.surroundings(_WINDOW)
        pair = (self.text[start:end], swapped(self.text, change, (start, end)))
        (similar,) = yield self.recipe.similar, [pair]
        return bool(similar)


def search(
    victim: Victim,
    targets: pd.DataFrame,
    recipe: Recipe,
    *,
    queries: int = QUERIES,
    shortfall: Shortfall | None = None,
    rough: Victim | None = None,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """Attacks each `model_text` of `targets`, whose `side` the model predicts correctly.

    Args:
        victim: The model to fool.
        targets: The reviews to attack.
        recipe: Where the candidates come from, and how the words are ranked.
        queries: The most texts that are read for one review.
        shortfall: A further condition for success, such as a detector's silence.
        rough: A quicker copy of the victim, which reads first but never decides a success.
        progress: Is told the share of the reviews that is done.

    Returns:
        An `outcome_table` of the reviews that have a word to change.
    """
    oracle = _Oracle(victim, rough, shortfall)
    attempts = [
        _Attempt(text, bool(side), recipe, oracle, queries)
        for text, side in zip(targets["model_text"], targets["side"], strict=True)
    ]
    changeable = run_batched([attempt.run() for attempt in attempts], progress)
    return outcome_table(
        {
            "review": review,
            "words": len(attempt.text.split()),
            "attacked_text": swapped(attempt.text, attempt.swaps),
            "attack": recipe.attack,
            "succeeded": attempt.best.activations is not None,
            "high": attempt.best.high,
            "activations": attempt.best.activations,
            "words_changed": len(attempt.swaps),
            "queries": attempt.queries,
        }
        for review, attempt, attacked in zip(targets.index, attempts, changeable, strict=True)
        if attacked
    )
