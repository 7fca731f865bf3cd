"""The part of `Audit` that lists whom to answer, and keeps people's "done" marks."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from starlint.core.analysis import replies
from starlint.core.analysis.reviews import review_table
from starlint.core.analysis.urgency import COMPLAINT, REASONS
from starlint.core.export.spreadsheet import to_csv, with_columns
from starlint.core.jobs.analysis import load_reply_queue, replied_reviews
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import REPLY_REASONS, SCORES
from starlint.core.themes import theme
from starlint.core.verdicts import log
from starlint.core.verdicts.themes import shown_themes
from starlint.core.verdicts.worklist import Filters

from .base import AuditBase


@dataclass(frozen=True)
class ReplyQueue:
    """What the Replies page draws. The texts are as read: whoever answers needs the number."""

    table: pd.DataFrame
    """As `reply_queue` gives it."""
    has_reasons: bool
    """Whether the reviews have been read for their reasons."""

    @property
    def waiting(self) -> pd.DataFrame:
        return self.table[~self.table["answered"]]

    @property
    def reasons(self) -> list[str]:
        """Those that occur, the gravest first."""
        given = ", ".join(self.table["why"].unique()).lower()
        return [reason for reason in (*REASONS, COMPLAINT) if reason.lower() in given]

    @property
    def themes(self) -> list[str]:
        return sorted(filter(None, self.table["theme"].unique()))

    @property
    def products(self) -> list[str]:
        """Those that occur, if there are several."""
        names = sorted(filter(None, self.table["product"].unique()))
        return names if len(names) > 1 else []

    def matching(
        self,
        answered: bool = False,
        why: str | None = None,
        theme: str | None = None,
        words: str = "",
        since: datetime.date | None = None,
        until: datetime.date | None = None,
        *,
        product: str | None = None,
    ) -> pd.DataFrame:
        """The `answered` reviews or the others, as far as they pass every filter that is set."""
        table = self.table[self.table["answered"] == answered]
        table = table[Filters(words=words, since=since, until=until).passed(table)]
        if why:
            table = table[table["why"].str.contains(why, case=False, regex=False)]
        for column, chosen in (("theme", theme), ("product", product)):
            table = table[table[column] == chosen] if chosen else table
        return table


class RepliesPart(AuditBase):
    @property
    def replies(self) -> pd.DataFrame:
        """Everyone who needs an answer: the recent and grave first, and the answered last."""
        return self._reply_table(self._ranked)[replies.REPLY_COLUMNS].reset_index(drop=True)

    def reply_queue(self) -> ReplyQueue | None:
        """What the Replies page draws, or None until the reviews have scores."""
        store = self._store
        if not store.results.has(SCORES):
            return None
        return ReplyQueue(self._reply_table(store), store.results.has(REPLY_REASONS))

    def mark_replies(self, reviews: Iterable[int], who: str, done: bool = True) -> None:
        """Logs that `who` has dealt with these `reviews` or, without `done`, reopened them."""
        verdict = log.DONE if done else log.OPEN
        log.record(self._store, reviews, verdict, who, source="replies", kind=log.REPLY)

    def undo_reply_mark(self, who: str) -> int:
        """Takes back the last `mark_replies` of `who`, and counts its reviews."""
        return len(log.undo(self._store, who, "replies", log.REPLY))

    def replies_csv(self, listed: pd.DataFrame) -> bytes:
        """Some lines of the `ReplyQueue`, after their rows in the export."""
        added = listed[["file", "row", "why", "theme"]]
        return to_csv(with_columns(self._store.original(), added), for_excel=True)

    def _reply_table(self, store: AuditFolder) -> pd.DataFrame:
        queue = self._load(AuditFolder.shown_queue)
        assert queue is not None
        reviews = review_table(queue, log.current_verdicts(store), store.scale)
        members = shown_themes(store).members(theme.COMPLAINT)
        return load_reply_queue(store, reviews, members, self._load(replied_reviews))
