"""A list of reviews as one auditor sees it now: what is listed, and which cards come next."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from starlint.core.store.folder import AuditFolder

from .agreement import Yield, disputes, running_yield
from .filters import among
from .verdicts import (
    CONFIRMED,
    DISPUTED,
    MISMATCH,
    corrections,
    outcomes,
    sample_verdicts,
    standing_verdicts,
)

NOT_JUDGED, ANY = "none", "any"


@dataclass(frozen=True)
class Progress:
    listed: int
    suspects: int
    """Those that pass the filters and have no verdict."""
    judged: int
    confirmed: int
    latest: Yield


@dataclass(frozen=True)
class QueueView:
    """Verdicts are read once, when first needed. `dataclasses.replace(view)` reads them anew."""

    audit: AuditFolder
    queue: pd.DataFrame
    """A worklist, or a `finding_list` of `kind`."""
    order: np.ndarray
    """The positions in `queue` of the reviews that pass the filters, first to be shown first."""
    who: str
    blind: bool = False
    wanted: str = NOT_JUDGED
    """The verdict that listed reviews have: one of the kind's, "disputed", `ANY` or none."""
    kind: str = MISMATCH

    @cached_property
    def standing(self) -> pd.DataFrame:
        return standing_verdicts(self.audit, self.who if self.blind else None, self.kind)

    @cached_property
    def verdicts(self) -> pd.Series:
        return outcomes(self.standing)

    @cached_property
    def disputes(self) -> pd.Series:
        """Who said what on each disputed review, those that only the sample disputes too."""
        scale = self.audit.scale
        said = disputes(self.standing, scale)
        if self.blind or self.kind != MISMATCH:
            return said
        sampled = sample_verdicts(self.audit)
        in_sample = disputes(sampled[sampled["review"].duplicated(keep=False)], scale)
        return said.combine_first(in_sample + " (in the sample)")

    @cached_property
    def listed(self) -> np.ndarray:
        """The part of `order` that has the wanted verdict."""
        if self.wanted == ANY:
            return self.order
        if self.wanted == NOT_JUDGED:
            return self.order[~self._judged[self.order]]
        having = self.verdicts[self.verdicts == self.wanted]
        having = self.disputes if self.wanted == DISPUTED else having
        return self.order[among(self.queue, having.index)[self.order]]

    @cached_property
    def progress(self) -> Progress:
        open_suspects = self.queue["suspect"].to_numpy() & ~self._judged
        return Progress(
            listed=len(self.listed),
            suspects=int(open_suspects[self.order].sum()) if self.kind == MISMATCH else 0,
            judged=int(self._judged.sum()),
            confirmed=int(self.verdicts.isin([MISMATCH, CONFIRMED]).sum()),
            latest=running_yield(self.standing, self.who, self.queue["copies"]),
        )

    def next_cards(
        self, count: int, behind: Sequence[int] = (), with_copies: Sequence[int] = ()
    ) -> list[list[int]]:
        """The next cards, each as a review followed by its listed copies.

        The reviews `behind` are left out, and so are those `with_copies` and all their copies.
        """
        copies = self.queue["copies"].to_numpy()
        passed = among(self.queue, behind) | np.isin(copies, copies[among(self.queue, with_copies)])
        waiting = self.listed[~passed[self.listed]]
        waiting = waiting[np.isin(copies[waiting], pd.unique(copies[waiting])[:count])]
        cards: dict[int, list[int]] = {}
        for group, review in zip(copies[waiting], self.queue.index[waiting].tolist(), strict=True):
            cards.setdefault(group, []).append(review)
        return list(cards.values())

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
    def _judged(self) -> np.ndarray:
        return among(self.queue, self.verdicts.index)


def in_order(scores: pd.Series, passed: np.ndarray) -> np.ndarray:
    """The positions that `passed`, highest score first. Those without a score come last."""
    positions = np.flatnonzero(passed)
    return positions[np.argsort(-scores.to_numpy()[positions], kind="stable")]
