"""One auditor's pass through one list of reviews: the card on screen, and what was left behind."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np
import streamlit as st

from starlint.core.errors import StarlintError
from starlint.core.judging import verdicts
from starlint.core.store.folder import AuditFolder
from starlint.pages.shared.text import literal


@dataclass(frozen=True)
class Decision:
    verdict: str
    rating: float | np.ndarray | None = None
    cause: str = ""
    note: str = ""


@dataclass
class Sitting:
    audit: AuditFolder
    who: str
    source: verdicts.Source
    listing: Hashable
    """What decides the list. When it changes, a new sitting begins."""
    card: int | None = None
    """It stays on screen until it is dealt with, whatever others do to the queue meanwhile."""
    judged: set[int] = field(default_factory=set)
    skipped: list[int] = field(default_factory=list)
    steps: list[int | None] = field(default_factory=list)
    """What Undo takes back, last first: a skipped review, or None for verdicts in the log."""
    last: str = ""
    failure: str = ""

    def judge_card(self, reviews: Sequence[int], decision: Decision) -> None:
        """A second press that reaches the last card's button is not taken for a second verdict."""
        if reviews[0] == self.card:
            self.judge(reviews, decision)

    def judge(self, reviews: Sequence[int], decision: Decision) -> None:
        given = (decision.verdict, self.who, decision.rating, decision.cause, decision.note)
        try:
            verdicts.record(self.audit, reviews, *given, self.source)
        except StarlintError as error:  # a callback runs before the app can catch anything
            self.failure = str(error)
            return
        self.judged.update(reviews)
        self.steps.append(None)
        self.card, self.last = None, f"Recorded{_several(reviews)}: {self._describe(decision)}."

    def skip(self, review: int) -> None:
        if review == self.card:
            self.skipped.append(review)
            self.steps.append(review)
            self.card, self.last = None, "Skipped."

    def return_to_skipped(self) -> None:
        self.skipped.clear()
        self.steps = [step for step in self.steps if step is None]

    def undo(self) -> None:
        """Past this sitting's first step it goes on into the log, so it works after a reload."""
        if self.steps and self.steps.pop() is not None:
            self.card, self.last = self.skipped.pop(), "Back at the skipped review."
            return
        try:
            reviews = verdicts.undo(self.audit, self.who, self.source)
        except StarlintError as error:
            self.failure = str(error)
            return
        if reviews:
            self.judged.difference_update(reviews)
            self.card, self.last = reviews[0], f"Verdict undone{_several(reviews)}."
        else:
            self.last = "You have no verdict to undo."

    def show_last(self) -> None:
        if self.failure:
            st.error(literal(self.failure))
            self.failure = ""
        elif self.last:
            st.caption(literal(self.last))

    def _describe(self, decision: Decision) -> str:
        parts = [verdicts.VERDICTS[decision.verdict], verdicts.CAUSES.get(decision.cause, "")]
        if isinstance(decision.rating, float):
            parts.insert(1, f"should be {self.audit.reading.scale.name(decision.rating)}")
        return ", ".join(filter(None, parts)).lower()


def current_sitting(
    audit: AuditFolder, who: str, source: verdicts.Source, listing: Hashable = None
) -> Sitting:
    key, listing = f"sitting-{source}", (audit.path, who, listing)
    if key not in st.session_state or st.session_state[key].listing != listing:
        st.session_state[key] = Sitting(audit, who, source, listing)
    return st.session_state[key]


def _several(reviews: Sequence[int]) -> str:
    return f" for {len(reviews):,} reviews" if len(reviews) > 1 else ""
