"""The random sample as Estimate shows it: who reads which review next, and the result."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from starlint.core.report.cards import sample_card
from starlint.core.reviews import Scale
from starlint.core.store.folder import AuditFolder
from starlint.core.verdicts.estimate import Estimate, drawn_sample, estimate_rate, tally
from starlint.core.verdicts.log import MISMATCH, current_verdicts
from starlint.core.verdicts.reservations import Reservations
from starlint.core.verdicts.sample import LARGEST_SAMPLE, ROUND, earlier_sample
from starlint.core.verdicts.worklist import opposite

__all__ = ["ROUND", "Estimate", "SampleView", "minutes_to_read"]

SECONDS_PER_REVIEW = 10
"""A guess at how long a person takes."""

_reservations: dict[Path, Reservations] = defaultdict(Reservations)


@dataclass(frozen=True)
class SampleView:
    """The sample, with the verdicts that stood when it was first looked at."""

    _store: AuditFolder
    _queue: pd.DataFrame
    _scale: Scale

    def refreshed(self) -> "SampleView":
        """The same, with the verdicts that stand now."""
        return replace(self)

    @property
    def reviews(self) -> int:
        """How many the audit has."""
        return len(self._queue)

    @property
    def size(self) -> int:
        """0 until the sample is drawn."""
        return len(self._drawn)

    @property
    def read(self) -> int:
        return self.size - len(self.unread)

    @cached_property
    def unread(self) -> list[int]:
        return self._drawn.index[self._drawn["verdict"] == ""].tolist()

    @property
    def room(self) -> int:
        """How many reviews can still be added."""
        return min(self.reviews, LARGEST_SAMPLE) - self.size

    @property
    def awaits_top_up(self) -> bool:
        """Whether the followed audit has a sample, which has yet to be extended to this one."""
        return not self.size and bool(earlier_sample(self._store)[1].share)

    @property
    def estimate(self) -> Estimate | None:
        return estimate_rate(self._store)

    @property
    def strata(self) -> pd.DataFrame:
        """The sample's `tally`."""
        return tally(self._drawn)

    @property
    def suspects(self) -> int:
        """In the whole audit."""
        return int(self._queue["suspect"].sum())

    @property
    def confirmed(self) -> int:
        """The mismatches that people have confirmed, in the sample or outside it."""
        return int((current_verdicts(self._store)["verdict"] == MISMATCH).sum())

    def next_reviews(self, person: Hashable, count: int, undone: Sequence[int]) -> pd.Series:
        """The next reviews for a person, each with the rating that a plain "Mismatch" gives.

        Args:
            person: Tells apart those who read at the same time.
            count: How many reviews are wanted.
            undone: Reviews whose verdict was just taken back. They come first.
        """
        order = _reservations[self._store.path].order_for(person, self.unread)
        order = sorted(order, key=lambda review: review not in undone)[:count]
        return opposite(self._queue["rating"].loc[order], self._scale)

    def card(self, review: int) -> dict[str, Any]:
        return sample_card(self._queue.loc[review], self._scale)

    @cached_property
    def _drawn(self) -> pd.DataFrame:
        return drawn_sample(self._store)


def minutes_to_read(size: int) -> int:
    """About how long a person takes over a sample of this size."""
    return max(1, round(size * SECONDS_PER_REVIEW / 60))
