"""Lists of reviews and the log of verdicts, as files for a spreadsheet."""

import pandas as pd

from starlint.core.reviews.ids import review_ids
from starlint.core.verdicts.log import COLUMNS, MISMATCH, combined
from starlint.core.verdicts.view import QueueView

from .spreadsheet import QUEUE_COLUMNS, to_csv, with_columns

_SCORES = ["rank", "mismatch", "suspect", "suggested_rating", "dsa", "rde", "reason"]


def queue_csv(queue: pd.DataFrame, standing: pd.DataFrame) -> bytes:
    """The columns of `queue.csv`, and each review's verdict after them."""
    return to_csv(queue[QUEUE_COLUMNS].join(combined(standing)), for_excel=True)


def list_csv(view: QueueView, original: pd.DataFrame) -> bytes:
    """The listed reviews in their order: the user's `original` columns, scores and verdicts."""
    scores = _SCORES if view.kind == MISMATCH else ["score", "group", "reason"]
    verdicts = combined(view.standing).rename(columns={"who": "judged_by", "when": "judged_at"})
    added = view.queue.iloc[view.listed][["file", "row", *scores]].join(verdicts)
    return to_csv(with_columns(original, added), for_excel=True)


def readable_log(log: pd.DataFrame, reviews: pd.DataFrame) -> pd.DataFrame:
    """The `whole_log`, newest first, with the id and place of each of its `identified_reviews`."""
    log = log.drop(columns="id").join(reviews.assign(id=review_ids(reviews)), on="review")
    columns = ["file", "row", "id", "rating", "kind", *COLUMNS, "source", "undone", "text"]
    return log[columns][::-1].reset_index(drop=True)
