"""Whom to answer: the queue of complaints and calls for help, the recent and grave first."""

import numpy as np
import pandas as pd

from starlint.core.reviews import ParseReport
from starlint.core.reviews.dates import read_dates
from starlint.core.reviews.names import ideas
from starlint.core.verdicts.worklist import among

from .urgency import COMPLAINT, REASONS, URGENT, reasons_found

REPLY_COLUMNS = ["file", "row", "rating", "date", "why", "theme", "answered", "text"]
RECENT_DAYS = 30
# From this score on, a good rating is doubtful enough for support to read its text.
_DOUBTFUL = 0.2
# A reply may seem this much older than its review, if only its day is known, or in another zone.
_TIME_ZONES = pd.Timedelta(hours=36)
_NO_REPLY = ["", "0", "no", "false", "null", "none", "nan", "n/a"]


def reply_queue(
    reviews: pd.DataFrame,
    theme_members: pd.DataFrame,
    probabilities: pd.DataFrame,
    replied: pd.Index,
    done: pd.Index,
) -> pd.DataFrame:
    """List everyone who needs an answer.

    Those who wait come first. Counted back from the newest review, each `RECENT_DAYS` come before
    the ones before them, and within those the gravest reason, and then the newest, comes first.

    Args:
        reviews: The `review_table`.
        theme_members: A line for each `review` and complaint `theme` that it raises, best first.
        probabilities: Those of the `REASONS`, for the reviews that were read for them.
        replied: The reviews that have a reply in the export.
        done: The reviews that a person has marked as done.

    Returns:
        `REPLY_COLUMNS`, each review's `product`, and whether it is `urgent`, `recent`, marked
        `done`, and `read` for its reasons.
    """
    themes = theme_members.drop_duplicates("review").set_index("review")["theme"]
    doubtful = (reviews["polarity"] > 0) & (reviews["probability"] > _DOUBTFUL)
    complains = reviews["complaint"] | doubtful | among(reviews, themes.index)
    found = reasons_found(probabilities, complains[probabilities.index])
    listed = reviews[complains | among(reviews, found.index[found.any(axis=1)])]
    found = found.reindex(listed.index, fill_value=False)
    why = pd.Series("", listed.index, dtype="str")
    for reason in REASONS:
        why = why.mask(found[reason], why + f", {reason.lower()}")
    periods_back = (reviews["date"].max() - listed["date"]).dt.days // RECENT_DAYS
    queue = listed.assign(
        why=why.str.removeprefix(", ").replace("", COMPLAINT).str.capitalize(),
        theme=themes.reindex(listed.index, fill_value=""),
        done=among(listed, done),
        answered=among(listed, replied.union(done)),
        urgent=found[URGENT].any(axis=1),
        recent=periods_back == 0,
        read=among(listed, probabilities.index),
        periods_back=periods_back,
        gravest=np.where(found.any(axis=1), found.to_numpy().argmax(axis=1), len(REASONS)),
    )
    order = ["answered", "periods_back", "gravest", "date", "row"]
    queue = queue.sort_values(order, ascending=[True, True, True, False, True])
    return queue[[*REPLY_COLUMNS, "urgent", "recent", "done", "read", "product"]]


def reply_columns(reading: ParseReport) -> list[str]:
    """The export's columns that hold a reply's text or date."""
    return [
        str(column)
        for column in reading.columns
        if "reply" in ideas(column) and ideas(column) <= {"reply", "text", "date", "review"}
    ]


def answered_reviews(cells: pd.DataFrame, dates: pd.Series) -> pd.Index:
    """The reviews with anything in their `cells` of the `reply_columns`.

    A review whose date, of the `dates`, is after its reply's was written anew, and waits again.
    """
    blank = cells.apply(lambda cell: cell.str.strip().str.lower()).isin(_NO_REPLY)
    read = {name: read_dates(cells[name]) for name in cells if "date" in ideas(name)}
    days = {name: each.values for name, each in read.items() if not each.doubt}
    replied = pd.DataFrame(days, cells.index, dtype=dates.dtype).max(axis=1).astype(dates.dtype)
    return cells.index[~blank.all(axis=1) & ~(dates - replied > _TIME_ZONES)]
