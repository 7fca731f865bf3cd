"""The queue as an auditor works through it: what a card shows, and which review comes next."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from starlint.core.reviews import Scale
from starlint.core.reviews.copies import copy_hashes
from starlint.core.store.folder import AuditFolder

SORTS = {"mismatch": "Mismatch score", "dsa": "DSA", "rde": "RDE"}


def worklist(audit: AuditFolder) -> pd.DataFrame | None:
    """The queue, and for each review what takes a look at all the others to work out.

    `copies` is one number for all reviews with the same text and rating, and `proposal` is the
    rating that a plain "Mismatch" gives it, NaN if there is none to propose.
    """
    queue = audit.queue()
    if queue is None:
        return None
    return queue.assign(
        copies=queue.groupby([copy_hashes(queue["model_text"]), "rating"], sort=False).ngroup(),
        words=queue["model_text"].str.count(" ") + 1,
        dsa_percentile=percentiles(queue["dsa"]),
        rde_percentile=percentiles(queue["rde"]),
        proposal=proposals(queue["rating"], queue["suggested_rating"], audit.reading.scale),
    )


def percentiles(scores: pd.Series) -> pd.Series:
    """The share of the scored reviews that score lower, from 0 to 100."""
    return 100 * (scores.rank(method="min") - 1) / scores.count()


def opposite(ratings: pd.Series, scale: Scale) -> pd.Series:
    """Each rating mirrored on the scale. One that takes no side has no opposite."""
    leans = scale.lean(ratings.to_numpy())
    return pd.Series(scale.rating(-leans), ratings.index).where(scale.side_of_lean(leans) != 0)


def proposals(ratings: pd.Series, suggested: pd.Series, scale: Scale) -> pd.Series:
    """The suggested rating or, where the model sees nothing wrong, the opposite of the given."""
    given, read = (scale.side(values.to_numpy()) for values in (ratings, suggested))
    return suggested.where(given != read, opposite(ratings, scale))


def with_copies(queue: pd.DataFrame, reviews: Sequence[int], judged: pd.Index) -> list[int]:
    """The reviews, then those with the same text and rating that have no verdict yet."""
    groups = queue["copies"].to_numpy()
    same = np.isin(groups, groups[queue.index.get_indexer(reviews)])
    others = queue.index[same].difference([*reviews], sort=False).difference(judged, sort=False)
    return [*reviews, *others.tolist()]


def first_in_line(priority: np.ndarray, waiting: np.ndarray, count: int) -> np.ndarray:
    """Positions of the waiting reviews with the highest priority. Those without one come last."""
    positions = np.flatnonzero(waiting)
    lateness = np.nan_to_num(-priority[positions], nan=np.inf)
    if count == 1 and len(positions):  # a card must not wait for a sort of the whole file
        return positions[[lateness.argmin()]]
    return positions[np.argsort(lateness, kind="stable")[:count]]
