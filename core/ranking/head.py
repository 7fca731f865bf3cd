"""Runs a slow model on the top-ranked reviews, within a time budget."""

from dataclasses import dataclass

import numpy as np

from starlint.core.models.windows import MOST_WINDOWS, WINDOW_BYTES
from starlint.core.progress import Progress, no_progress
from starlint.core.reviews.records import Reviews

from .readers import FunctionReader

ROUND = 32
# Where no model could be trained, a judge gets this many times its usual time.
ALONE = 2
# The question that goes with each text.
PROMPT_TOKENS = 20
# A text is a find if the reader and the others, on average, lean this far against its rating…
_FIND = 0.25
# …or if the reader alone leans this far.
_SURE_FIND = 0.75
# After a round with fewer finds, the next would hardly move the count.
_LEAST_FINDS = 2
# This share of the time is spent whatever the reader finds.
LEAST_SHARE = 0.05
# This share of the time is kept for the sample.
_SAMPLE_SHARE = 0.15
# The ratings at the middle of the scale get at most this share.
_MIDDLE_SHARE = 0.06
# Of those, it reads the ones that the others see lean this far.
_PLAIN_MIDDLE = 0.4
# The second question gets at most this share of the time.
_SECOND_SHARE = 0.15
# It is asked about the reviews with at least this mismatch score.
_SECOND_SCORE = 0.05


@dataclass
class Meter:
    """Adds up the seconds that several readers spend, by their `cost`, and reports the sum."""

    report: Progress = no_progress
    spent: float = 0

    def add(self, seconds: float) -> None:
        self.spent += seconds
        self.report(self.spent)


class BudgetedReader:
    """One reader at work on some of a file's reviews. It reads each different text once."""

    def __init__(
        self, reader: FunctionReader, reviews: Reviews, allowed: np.ndarray, meter: Meter
    ) -> None:
        self._reader, self._reviews, self._meter = reader, reviews, meter
        self.allowed, self.spent, self.sign = allowed, 0.0, 1
        """`sign` turns the reader's leans into the file's direction."""
        self._codes, distinct = reviews.texts.factorize()
        self._leans, self._asked = np.full(len(distinct), np.nan), np.zeros(len(distinct), bool)
        self._asked_twice = np.zeros(len(distinct), bool)
        # `tokens` stops at what an encoder reads, and a judge reads on.
        longer = np.minimum(reviews.texts.str.len().to_numpy(), MOST_WINDOWS * WINDOW_BYTES) / 4.2
        self._costs = (np.maximum(reviews.tokens, longer) + PROMPT_TOKENS) * reader.cost / 1000

    @property
    def leans(self) -> np.ndarray:
        """For every review, and NaN for those that it has not read."""
        return np.where(self.allowed, self.sign * self._leans[self._codes], np.nan)

    def unasked(self, rows: np.ndarray) -> np.ndarray:
        """The first of `rows` with each text that the reader may read and has not been given."""
        return self._distinct(rows[self.allowed[rows] & ~self._asked[self._codes[rows]]])

    def seconds_for(self, rows: np.ndarray) -> float:
        return float(self._costs[self.unasked(rows)].sum())

    def read(self, rows: np.ndarray, seconds: float = np.inf) -> None:
        """Reads as many of the first rows as `seconds` pay for."""
        rows = self.unasked(rows)
        rows = rows[np.cumsum(self._costs[rows]) <= seconds]
        for start in range(0, len(rows), ROUND):
            batch = rows[start : start + ROUND]
            texts = self._reviews.texts.iloc[batch].tolist()
            self._leans[self._codes[batch]] = self._reader.read(texts)
            self._asked[self._codes[batch]] = True
            self.spent += self._costs[batch].sum()
            self._meter.add(self._costs[batch].sum())

    def read_head(self, contradiction: np.ndarray, seconds: float) -> None:
        """Reads down each side of the scale in order of `contradiction`, then samples the rest.

        A side is done after a round with too few finds. The sample shows how many mismatches lie
        beyond the head. It is densest just past it.
        """
        order, sides = np.argsort(-contradiction, kind="stable"), self._reviews.sides
        order, start = order[~np.isnan(contradiction[order])], self.spent
        waiting = {side: self.unasked(order[sides[order] == side]) for side in (1, -1)}
        finding = dict.fromkeys(waiting, True)
        while (used := self.spent - start) < (1 - _SAMPLE_SHARE - _SECOND_SHARE) * seconds:
            is_early = used < LEAST_SHARE * seconds
            turns = [side for side in waiting if len(waiting[side]) and (finding[side] or is_early)]
            if not turns:
                break
            for side in turns:
                batch, waiting[side] = np.split(waiting[side], [ROUND])
                self.read(batch)
                against = -side * self.sign * self._leans[self._codes[batch]]
                mean = (against + contradiction[batch]) / 2
                finding[side] = ((mean > _FIND) | (against > _SURE_FIND)).sum() >= _LEAST_FINDS
        for side, rest in waiting.items():
            if len(rest):
                count = 4 * ROUND if finding[side] else ROUND // 2
                places = np.geomspace(ROUND, ROUND + len(rest) - 1, count) - ROUND
                sample = np.random.default_rng(0).permutation(rest[places.round().astype(int)])
                self.read(sample, _SAMPLE_SHARE * seconds / 2)

    def read_middle(self, leans: np.ndarray, seconds: float) -> None:
        """Reads the reviews with a middle rating whose `leans` are plain, the plainest first."""
        rows = np.flatnonzero((self._reviews.sides == 0) & (np.abs(leans) >= _PLAIN_MIDDLE))
        self.read(rows[np.argsort(-np.abs(leans[rows]), kind="stable")], _MIDDLE_SHARE * seconds)

    def read_suspects(self, mismatch: np.ndarray, seconds: float) -> None:
        """Reads the possible mismatches that it has not come to, such as another judge's finds."""
        rows = np.flatnonzero(mismatch >= _SECOND_SCORE)
        self.read(rows[np.argsort(-mismatch[rows], kind="stable")], _SECOND_SHARE * seconds)

    def reread(self, mismatch: np.ndarray, seconds: float) -> None:
        """Asks again, in other words, about the possible mismatches: the closest calls first."""
        if not self._reader.second:
            return
        rows = np.flatnonzero((mismatch >= _SECOND_SCORE) & ~np.isnan(self.leans))
        rows = rows[~self._asked_twice[self._codes[rows]]]
        rows = self._distinct(rows[np.argsort(np.abs(mismatch[rows] - 0.5), kind="stable")])
        rows = rows[np.cumsum(self._costs[rows]) <= _SECOND_SHARE * seconds]
        if len(rows):
            codes, texts = self._codes[rows], self._reviews.texts.iloc[rows].tolist()
            self._leans[codes] = self._reader.reread(texts, self._leans[codes])
            self._asked_twice[codes] = True

    def _distinct(self, rows: np.ndarray) -> np.ndarray:
        return rows[np.sort(np.unique(self._codes[rows], return_index=True)[1])]
