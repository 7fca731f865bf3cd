"""Spends a costly reader's time: on the head of the queue, for as long as it finds mismatches."""

import numpy as np

from starlint.core.progress import Progress
from starlint.core.reviews.usable import Reviews

from .readers import FunctionReader

ROUND = 32
# Where no model could be trained, a judge gets this many times its usual time.
ALONE = 2
# The question that goes with each text.
PROMPT_TOKENS = 20
# A side is read on while a round holds this many texts that lean this far against their rating.
_LEAST_FINDS, _FIND = 2, 0.4
# Shares of the time: what is spent whatever it finds, and what is kept for the sample.
_LEAST_SHARE, _SAMPLE_SHARE = 0.05, 0.15
# The second question gets at most this share, for the reviews with at least this mismatch score.
_SECOND_SHARE, _SECOND_SCORE = 0.15, 0.05


class Consultation:
    """One reader at work on some of a file's reviews. It reads each different text once."""

    def __init__(
        self, reader: FunctionReader, reviews: Reviews, allowed: np.ndarray, progress: Progress
    ) -> None:
        """`progress` is told the seconds spent so far, by the reader's `cost`."""
        self._reader, self._reviews, self._progress = reader, reviews, progress
        self.allowed, self.spent, self.sign = allowed, 0.0, 1
        """`sign` turns the reader's leans into the file's direction."""
        self._codes, distinct = reviews.texts.factorize()
        self._leans, self._asked = np.full(len(distinct), np.nan), np.zeros(len(distinct), bool)
        self._costs = (reviews.tokens + PROMPT_TOKENS) * reader.cost / 1000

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
            self._progress(self.spent)

    def read_head(self, contradiction: np.ndarray, seconds: float) -> None:
        """Reads down each side of the scale in order of `contradiction`, then samples the rest.

        The sample shows how many mismatches lie beyond the head. It is densest just past it.
        """
        order, sides = np.argsort(-contradiction, kind="stable"), self._reviews.sides
        order, start = order[~np.isnan(contradiction[order])], self.spent
        waiting = {side: self.unasked(order[sides[order] == side]) for side in (1, -1)}
        finding = dict.fromkeys(waiting, True)
        while (used := self.spent - start) < (1 - _SAMPLE_SHARE - _SECOND_SHARE) * seconds:
            is_early = used < _LEAST_SHARE * seconds
            turns = [side for side in waiting if len(waiting[side]) and (finding[side] or is_early)]
            if not turns:
                break
            for side in turns:
                batch, waiting[side] = np.split(waiting[side], [ROUND])
                self.read(batch)
                against = -side * self.sign * self._leans[self._codes[batch]]
                finding[side] = (against > _FIND).sum() >= _LEAST_FINDS
        for side, rest in waiting.items():
            if len(rest):
                count = 4 * ROUND if finding[side] else ROUND // 2
                places = np.geomspace(ROUND, ROUND + len(rest) - 1, count) - ROUND
                self.read(rest[places.round().astype(int)])

    def read_suspects(self, mismatch: np.ndarray, seconds: float) -> None:
        """Reads the possible mismatches that it has not come to, such as another judge's finds."""
        rows = np.flatnonzero(mismatch >= _SECOND_SCORE)
        self.read(rows[np.argsort(-mismatch[rows], kind="stable")], _SECOND_SHARE * seconds)

    def reread(self, mismatch: np.ndarray, seconds: float) -> None:
        """Asks again, in other words, about the possible mismatches: the closest calls first."""
        if not self._reader.second:
            return
        rows = np.flatnonzero((mismatch >= _SECOND_SCORE) & ~np.isnan(self.leans))
        rows = self._distinct(rows[np.argsort(np.abs(mismatch[rows] - 0.5), kind="stable")])
        rows = rows[np.cumsum(self._costs[rows]) <= _SECOND_SHARE * seconds]
        if len(rows):
            codes, texts = self._codes[rows], self._reviews.texts.iloc[rows].tolist()
            self._leans[codes] = self._reader.reread(texts, self._leans[codes])

    def _distinct(self, rows: np.ndarray) -> np.ndarray:
        return rows[np.sort(np.unique(self._codes[rows], return_index=True)[1])]
