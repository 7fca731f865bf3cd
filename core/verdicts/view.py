"""A list of reviews as one auditor sees it now: what is listed, and which cards come next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from starlint.core.reviews import Scale

from .agreement import Yield, disputes, running_yield
from .log import CONFIRMED, DISPUTED, MISMATCH, corrections, outcomes
from .worklist import among

NO_VERDICT, ANY = "none", "any"


@dataclass(frozen=True)
class Progress:
    listed: int
    suspects: int
    """Those that pass the filters and have no verdict."""
    checked: int
    confirmed: int
    latest: Yield


@dataclass(frozen=True)
class QueueView:
    """A list of reviews, with the verdicts that stood when it was made."""

    queue: pd.DataFrame
    """A worklist, or a `finding_list` of `kind`."""
    order: np.ndarray
    """The positions in `queue` of the reviews that pass the filters, first to be shown first."""
    scale: Scale
    standing: pd.DataFrame
    """The `standing_verdicts` that this auditor may see."""
    who: str
    wanted: str = NO_VERDICT
    """The verdict that listed reviews have: one of the kind's, "disputed", `ANY` or none."""
    kind: str = MISMATCH
    sample_verdicts: Callable[[], pd.DataFrame] | None = None
    """Gives the sample's verdicts, if its disputes count. Few lists need them."""

    @cached_property
    def verdicts(self) -> pd.Series:
        return outcomes(self.standing)

    @cached_property
    def disputes(self) -> pd.Series:
        """Who said what on each disputed review, those that only the sample disputes too."""
        said = disputes(self.standing, self.scale)
        if self.sample_verdicts is None:
            return said
        sampled = self.sample_verdicts()
        in_sample = disputes(sampled[sampled["review"].duplicated(keep=False)], self.scale)
        return said.combine_first(in_sample + " (in the sample)")

    @cached_property
    def listed(self) -> np.ndarray:
        """The part of `order` that has the wanted verdict."""
        if self.wanted == ANY:
            return self.order
        if self.wanted == NO_VERDICT:
            return self.order[~self._has_verdict[self.order]]
        having = self.verdicts[self.verdicts == self.wanted]
        having = self.disputes if self.wanted == DISPUTED else having
        return self.order[among(self.queue, having.index)[self.order]]

    @cached_property
    def progress(self) -> Progress:
        open_suspects = self.queue["suspect"].to_numpy() & ~self._has_verdict
        return Progress(
            listed=len(self.listed),
            suspects=int(open_suspects[self.order].sum()) if self.kind == MISMATCH else 0,
            checked=int(self._has_verdict.sum()),
            confirmed=int(self.verdicts.isin([MISMATCH, CONFIRMED]).sum()),
            latest=running_yield(self.standing, self.who, self.queue["copies"]),
        )

    def next_cards(
        self,
        count: int,
        behind: Sequence[int] = (),
        with_copies: Sequence[int] = (),
        undone: Sequence[int] = (),
    ) -> list[list[int]]:
        """The next cards, each as a review followed by its listed copies.

        Args:
            count: How many cards are wanted.
            behind: Reviews to leave out.
            with_copies: Reviews to leave out with all their copies.
            undone: Reviews whose verdict was just taken back. They come first.
        """
        copies = self.queue["copies"].to_numpy()
        passed = among(self.queue, behind) | np.isin(copies, copies[among(self.queue, with_copies)])
        waiting = self.listed[~passed[self.listed]]
        waiting = waiting[np.isin(copies[waiting], pd.unique(copies[waiting])[:count])]
        cards: dict[int, list[int]] = {}
        for group, review in zip(copies[waiting], self.queue.index[waiting].tolist(), strict=True):
            cards.setdefault(group, []).append(review)
        if not undone or undone[0] not in self.queue.index:
            return list(cards.values())
        # A batch from the table comes back as a card for each text.
        groups = self.queue["copies"].reindex(undone).dropna()
        back = [group.index.tolist() for _, group in groups.groupby(groups, sort=False)]
        return [*back[:count], *(card for card in cards.values() if set(card).isdisjoint(undone))]

    def lines_on(self, reviews: Sequence[int]) -> dict[int, list[Any]]:
        """The standing verdicts on those of the reviews that have any, as named tuples."""
        lines: dict[int, list[Any]] = {}
        for line in self.standing[self.standing["review"].isin(reviews)].itertuples(index=False):
            lines.setdefault(line.review, []).append(line)
        return lines

    def proposals(self, reviews: Sequence[int]) -> pd.Series:
        """The rating that a plain "Mismatch" gives: one that someone gave, else the worklist's."""
        given = corrections(self.standing).groupby("review")["corrected_rating"].last()
        return given.reindex(reviews).fillna(self.queue["proposal"].loc[list(reviews)])

    @cached_property
    def _has_verdict(self) -> np.ndarray:
        return among(self.queue, self.verdicts.index)


def in_order(scores: pd.Series, passed: np.ndarray) -> np.ndarray:
    """The positions that `passed`, highest score first. Those without a score come last."""
    positions = np.flatnonzero(passed)
    return positions[np.argsort(-scores.to_numpy()[positions], kind="stable")]
