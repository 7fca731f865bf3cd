"""The queue and the log of verdicts as files for a spreadsheet."""

import pandas as pd

from starlint.core.judging.verdicts import combined, whole_log
from starlint.core.store.folder import AuditFolder

from .queue import QUEUE_COLUMNS
from .spreadsheet import to_csv


def queue_csv(queue: pd.DataFrame, standing: pd.DataFrame) -> bytes:
    """The columns of `queue.csv`, and each review's verdict after them."""
    return to_csv(queue[QUEUE_COLUMNS].join(combined(standing)), for_excel=True)


def readable_log(audit: AuditFolder, queue: pd.DataFrame) -> pd.DataFrame:
    """The whole log, newest first, with each review named by its place in the user's file."""
    log = whole_log(audit).astype({"review": int})
    log = log.join(queue[["file", "row", "rating", "text"]], on="review")
    first = ["when", "who", "verdict", "corrected_rating", "cause", "note", "source", "undone"]
    return log[[*first, "file", "row", "rating", "text"]][::-1]
