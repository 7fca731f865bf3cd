"""The queue and the log of verdicts as files for a spreadsheet."""

import pandas as pd

from ..report.queue import QUEUE_COLUMNS
from ..report.spreadsheet import to_csv
from ..workspace.folder import AuditFolder
from .verdicts import combined, whole_log


def queue_csv(queue: pd.DataFrame, standing: pd.DataFrame) -> bytes:
    """The columns of `queue.csv`, and each review's verdict after them."""
    return to_csv(queue[QUEUE_COLUMNS].join(combined(standing)), for_excel=True)


def readable_log(audit: AuditFolder, queue: pd.DataFrame) -> pd.DataFrame:
    """The whole log, newest first, with each review named by its place in the user's file."""
    log = whole_log(audit).astype({"review": int})
    log = log.join(queue[["file", "row", "rating", "text"]], on="review")
    first = ["when", "who", "verdict", "corrected_rating", "cause", "note", "source", "undone"]
    return log[[*first, "file", "row", "rating", "text"]][::-1]
