"""The greedy search that every word-level attack shares.

It ranks a review's words, changes each at most once, and stops when the model changes side.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax

from starlint.core.models.victim import Predictions, Victim
from starlint.core.progress import Progress, unwatched

from .batching import Asking, together
from .catalogue import QUERIES
from .outcomes import outcome_table
from .words import Word, changeable_words, swapped

Shortfall = Callable[[list[str], Predictions], np.ndarray]
"""A further condition for success: how far each text is from meeting it; zero or less if met."""

_MASK = "[UNK]"
# Similarity is judged on a window of 15 words, as TextFooler does; a long text hides any swap.
_WINDOW = 7
# In log-odds. A text that the scout puts this close to the boundary is read again exactly.
_CLOSE_CALL = 0.5
# In log-odds. A swap that gains less only wears the text down.
_LEAST_GAIN = 0.05


@dataclass(frozen=True)
class Recipe:
    name: str
    propose: Callable[[list[Word]], list[list[str]]]
    """The candidates for each word, closest in meaning first."""
    ranking: Literal["delete", "mask", "pwws"]
    similar: Callable[[list[tuple[str, str]]], list[bool]] | None = None
    """Whether each passage still says what it did before its swaps."""
    most_words: int | None = None
    shortest_judged: int = 0
    """A review of fewer words is not put to `similar`."""


@dataclass(frozen=True)
class _Reading:
    distance: float
    """From success. Above zero, it is the log-odds of the review's own side; from zero to -1,
    the model is fooled but the further condition is not met; a success is minus infinity."""
    high: float
    activations: np.ndarray | None = None
    """Only a success has them."""


class _Judge:
    """Asks the model about pairs of a text and its review's side."""

    def __init__(self, victim: Victim, scout: Victim | None, shortfall: Shortfall | None) -> None:
        self._victim, self._scout, self._shortfall = victim, scout, shortfall

    def glance(self, asked: list[tuple[str, bool]]) -> list[_Reading]:
        """Good enough to rank words by."""
        high = (self._scout or self._victim).read([text for text, _ in asked]).high
        return list(map(_Reading, _log_odds(high, asked), high))

    def weigh(self, asked: list[tuple[str, bool]]) -> list[_Reading]:
        if self._scout is None:
            return self._read_exactly(asked)
        readings = self.glance(asked)
        close = [at for at, reading in enumerate(readings) if reading.distance < _CLOSE_CALL]
        if close:
            for at, exact in zip(
                close, self._read_exactly([asked[at] for at in close]), strict=True
            ):
                readings[at] = exact
        return readings

    def _read_exactly(self, asked: list[tuple[str, bool]]) -> list[_Reading]:
        found = self._victim.read([text for text, _ in asked])
        distances = _log_odds(found.high, asked)
        fooled = np.flatnonzero(found.side != [side for _, side in asked])
        distances[fooled] = -np.inf
        if self._shortfall and len(fooled):
            theirs = Predictions(found.lean[fooled], found.high[fooled], found.activations[fooled])
            short = np.asarray(self._shortfall([asked[at][0] for at in fooled], theirs))
            distances[fooled] = np.where(short <= 0, -np.inf, -1 / (1 + np.abs(short)))
        return [
            _Reading(distance, high, activations if distance == -np.inf else None)
            for distance, high, activations in zip(
                distances, found.high, found.activations, strict=True
            )
        ]


def _log_odds(high: np.ndarray, asked: Sequence[tuple[str, bool]]) -> np.ndarray:
    odds = logit(np.clip(high.astype(float), 1e-12, 1 - 1e-12))
    return np.where([side for _, side in asked], odds, -odds)


@dataclass
class _Attempt:
    """The search on one review. Its methods yield their questions; see `batching`."""

    text: str
    side: bool
    recipe: Recipe
    judge: _Judge
    budget: int
    queries: int = 0
    swaps: dict[Word, str] = field(default_factory=dict)
    best: _Reading = field(init=False)

    def run(self) -> Asking[bool]:
        """Returns whether the review had any word to change."""
        words = changeable_words(self.text)
        proposed = (yield self.recipe.propose, words) if words else []
        candidates = {word: found for word, found in zip(words, proposed, strict=True) if found}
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

    def _glance(self, changes: list[dict[Word, str]]) -> Asking[np.ndarray]:
        """How far each change lowers the probability of the review's side, in log-odds."""
        texts = [self.text, *(swapped(self.text, change) for change in changes)]
        self.queries += len(texts)
        self.best, *readings = yield self.judge.glance, [(text, self.side) for text in texts]
        return self.best.distance - np.array([reading.distance for reading in readings])

    def _rank_by_removal(
        self, candidates: dict[Word, list[str]]
    ) -> Asking[list[tuple[Word, list[str]]]]:
        stand_in = _MASK if self.recipe.ranking == "mask" else ""
        drops = yield from self._glance([{word: stand_in} for word in candidates])
        items = list(candidates.items())
        return [items[at] for at in np.argsort(-drops, kind="stable")]

    def _rank_by_swaps(
        self, candidates: dict[Word, list[str]]
    ) -> Asking[list[tuple[Word, list[str]]]]:
        """PWWS: the softmax of each word's saliency, times the effect of its best swap."""
        tried = [{word: new} for word, options in candidates.items() for new in (_MASK, *options)]
        drops = yield from self._glance(tried)
        drops = expit(self.best.distance) - expit(self.best.distance - drops)
        ends = np.cumsum([1 + len(options) for options in candidates.values()])
        by_word = np.split(drops, ends[:-1])
        scores = softmax([own[0] for own in by_word]) * [own[1:].max() for own in by_word]
        items = [
            (word, [options[own[1:].argmax()]])
            for (word, options), own in zip(candidates.items(), by_word, strict=True)
        ]
        return [items[at] for at in np.argsort(-scores, kind="stable")]

    def _try(self, word: Word, options: list[str]) -> Asking[None]:
        """Keeps the swap that comes closest to success, of those that keep the meaning."""
        changes = [self.swaps | {word: new} for new in options]
        self.queries += len(changes)
        asked = [(swapped(self.text, change), self.side) for change in changes]
        readings: list[_Reading] = yield self.judge.weigh, asked
        # Successes tie, so the candidate that is closest in meaning wins among them.
        for reading, change in sorted(
            zip(readings, changes, strict=True), key=lambda pair: pair[0].distance
        ):
            gain = self.best.distance - reading.distance
            if gain <= (_LEAST_GAIN if reading.distance > 0 else 0):
                return
            if (yield from self._keeps_meaning(word, change)):
                self.best, self.swaps = reading, change
                return

    def _keeps_meaning(self, word: Word, change: dict[Word, str]) -> Asking[bool]:
        if self.recipe.similar is None or len(self.text.split()) < self.recipe.shortest_judged:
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
    scout: Victim | None = None,
    progress: Progress = unwatched,
) -> pd.DataFrame:
    """Attacks each `model_text` of `targets`, whose `side` the model predicts correctly.

    A review gets at most `queries` texts read. A `scout` reads them in the victim's place, and
    the victim has the last word. Returns an `outcome_table` of the reviews with a word to change.
    """
    judge = _Judge(victim, scout, shortfall)
    attempts = [
        _Attempt(text, bool(side), recipe, judge, queries)
        for text, side in zip(targets["model_text"], targets["side"], strict=True)
    ]
    changeable = together([attempt.run() for attempt in attempts], progress)
    return outcome_table(
        {
            "review": review,
            "words": len(attempt.text.split()),
            "attacked_text": swapped(attempt.text, attempt.swaps),
            "attack": recipe.name,
            "succeeded": attempt.best.activations is not None,
            "high": attempt.best.high,
            "activations": attempt.best.activations,
            "words_changed": len(attempt.swaps),
            "queries": attempt.queries,
        }
        for review, attempt, attacked in zip(targets.index, attempts, changeable, strict=True)
        if attacked
    )
