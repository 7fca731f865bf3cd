"""The queue with what its cards and filters need."""

import numpy as np
import pandas as pd

from starlint.core.reviews import Scale
from starlint.core.reviews.copies import copy_hashes, numberless_hashes
from starlint.core.store.folder import AuditFolder

SORTS = {"mismatch": "Chance", "dsa": "DSA", "rde": "RDE"}
# In a shorter text, the word that holds a number may be the one that holds the opinion.
_LEAST_WORDS_BESIDE_A_NUMBER = 5


def worklist(audit: AuditFolder) -> pd.DataFrame | None:
    """The queue, and for each review what takes a look at all the others to work out.

    `side` is 1 for a good rating, -1 for a poor one and 0 between. `copies` is one number for all
    reviews with the same side and text, order numbers aside. `unread` marks those that no reader
    could read. `proposal` is the rating that a plain "Mismatch" gives, NaN if there is none.
    """
    queue, scale = audit.queue(), audit.scale
    if queue is None:
        return None
    side = scale.side(queue["rating"].to_numpy()) * scale.direction
    unread = queue.get("unread", queue.filter(like="lean_").isna().all(axis=1))
    suggested = queue["suggested_rating"].mask(unread)
    texts = queue["model_text"]
    words = texts.str.count(" ") + 1
    # Looser near copies get cards of their own: they can differ by a "not".
    hashes, long = copy_hashes(texts), (words >= _LEAST_WORDS_BESIDE_A_NUMBER).to_numpy()
    numbered = np.flatnonzero(long & texts.str.contains(r"\d").to_numpy())
    hashes[numbered] = numberless_hashes(texts.iloc[numbered])
    return queue.assign(
        side=side,
        unread=unread,
        suggested_rating=suggested,
        copies=queue.groupby([hashes, side], sort=False).ngroup(),
        words=words,
        dsa_percentile=percentiles(queue["dsa"]),
        rde_percentile=percentiles(queue["rde"]),
        proposal=proposals(queue["rating"], suggested, scale),
    )


def finding_list(queue: pd.DataFrame, findings: pd.DataFrame, kind: str) -> pd.DataFrame:
    """The lines of a worklist that have a finding of this kind, with its `reason` and `group`."""
    found = findings[(findings["kind"] == kind) & findings["review"].isin(queue.index)]
    found = found.set_index("review").rename_axis(None)
    return queue.loc[found.index].assign(
        score=found["score"], reason=found["reason"], group=found["group"]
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
