"""Lists of reviews and the log of verdicts, as files for a spreadsheet."""

import pandas as pd

from starlint.core.judging.carry import identified_reviews
from starlint.core.judging.verdicts import COLUMNS, MISMATCH, combined, whole_log
from starlint.core.judging.view import QueueView
from starlint.core.reviews.ids import review_ids
from starlint.core.store.folder import AuditFolder

from .exports import free_prefix
from .queue import QUEUE_COLUMNS
from .spreadsheet import to_csv

_SCORES = ["rank", "mismatch", "suspect", "suggested_rating", "dsa", "rde", "reason"]


def queue_csv(queue: pd.DataFrame, standing: pd.DataFrame) -> bytes:
    """The columns of `queue.csv`, and each review's verdict after them."""
    return to_csv(queue[QUEUE_COLUMNS].join(combined(standing)), for_excel=True)


def list_csv(view: QueueView) -> bytes:
    """The listed reviews in their order: the user's own columns, then scores and verdicts."""
    listed, original = view.queue.iloc[view.listed], view.audit.original()
    scores = _SCORES if view.kind == MISMATCH else ["score", "group", "reason"]
    verdicts = combined(view.standing).rename(columns={"who": "judged_by", "when": "judged_at"})
    added = listed[["file", "row", *scores]].join(verdicts)
    table = original.loc[listed.index].join(added.add_prefix(free_prefix(original.columns)))
    return to_csv(table, for_excel=True)


def readable_log(audit: AuditFolder) -> pd.DataFrame:
    """The whole log, newest first, with each review's identity and place in the user's file."""
    log = whole_log(audit).drop(columns="id")
    reviews = identified_reviews(audit, pd.Index(log["review"].unique()))
    log = log.join(reviews.assign(id=review_ids(reviews)), on="review")
    columns = ["file", "row", "id", "rating", "kind", *COLUMNS, "source", "undone", "text"]
    return log[columns][::-1].reset_index(drop=True)
