"""The queue with what its cards and filters need."""

import pandas as pd

from starlint.core.reviews import Scale
from starlint.core.store.folder import AuditFolder

from .text_facts import text_facts

SORTS = {"mismatch": "Chance", "dsa": "DSA", "rde": "RDE"}


def worklist(audit: AuditFolder) -> pd.DataFrame | None:
    """The queue, and for each review what takes a look at all the others to work out.

    `side` is 1 for a good rating, -1 for a poor one and 0 between. `copies` is one number for all
    reviews with the same side and text, order numbers aside. `unread` marks those that no reader
    could read. `proposal` is the rating that a plain "Mismatch" gives, NaN if there is none.
    """
    queue, scale = audit.shown_queue(), audit.scale
    if queue is None:
        return None
    side = scale.side(queue["rating"].to_numpy()) * scale.direction
    unread = queue.get("unread", queue.filter(like="lean_").isna().all(axis=1))
    suggested = queue["suggested_rating"].mask(unread)
    facts = text_facts(audit).loc[queue.index]
    return queue.assign(
        side=side,
        unread=unread,
        suggested_rating=suggested,
        copies=pd.factorize(3 * facts["copy"] + side)[0],
        words=facts["words"],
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
