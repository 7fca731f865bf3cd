"""Each review's line in the queue: its scores, and the reason for them in plain words."""

import numpy as np
import pandas as pd

from starlint.core.reviews import Scale

from . import score as ranking
from .neutral import neutral_mismatch

# Surprise is mentioned in a reason from this percentile on.
_NOTABLE = 0.95


def score_reviews(
    ratings: pd.Series,
    scale: Scale,
    opinions: pd.DataFrame,
    surprise: pd.DataFrame | None = None,
    backwards: bool = False,
    neutrality: np.ndarray | None = None,
) -> pd.DataFrame:
    """The table `scores`, most suspect first, indexed like `ratings`.

    `lean` is the blended reading, and `lean_NAME` each model's own. `trust` is the same for all
    reviews. `neutrality` says how like the texts with a middle rating each text is.
    """
    given, read = scale.lean(ratings.to_numpy()), ranking.blend(opinions)
    mismatch, unread = ranking.mismatch(given, opinions), np.isnan(read)
    has_middle = (scale.side(np.array(scale.values())) == 0).any()
    likeness = np.full(len(read), np.nan) if neutrality is None else neutrality
    neutral = neutral_mismatch(given, read, likeness) if has_middle else np.nan
    against, sides = ranking.contradictions(given, opinions), scale.side_of_lean(given)
    is_judged = ~np.isnan(against[:, -1])
    # A review that nobody could read keeps its rating, and ends the queue.
    read = np.where(unread, given, read)
    scores = pd.DataFrame(
        {
            "mismatch": mismatch,
            "suspect": mismatch > 0.5,
            "suggested_rating": scale.rating(read),
            "dsa": np.nan if surprise is None else surprise["dsa"],
            "rde": np.nan if surprise is None else surprise["rde"],
            "lean": read,
            "unread": unread,
            "neutral_mismatch": neutral,
            "trust": ranking.trust_in_judge(against, sides) * is_judged.any(),
        },
        index=ratings.index,
    )
    scores["reason"] = _reasons(ratings, scale, scores, opinions, backwards)
    scores = scores.join(opinions.add_prefix("lean_"))
    scores = scores.sort_values("mismatch", ascending=False, kind="stable")
    return scores.assign(rank=np.arange(1, len(scores) + 1))


def _reasons(
    ratings: pd.Series, scale: Scale, scores: pd.DataFrame, opinions: pd.DataFrame, backwards: bool
) -> pd.Series:
    side = scale.side(ratings.to_numpy())
    read_side = scale.side(scores["suggested_rating"].to_numpy())
    names = {value: scale.name(value) for value in {*ratings, *scores["suggested_rating"]}}
    rated = "Rated " + ratings.map(names)
    like = scores["suggested_rating"].map(names)
    tone = pd.Series("a complaint", like.index).mask((read_side > 0) != backwards, "praise")

    against = opinions.mul(side, axis=0).lt(0).sum(axis=1).astype(str)
    readers = opinions.notna().sum(axis=1)
    votes = (" Models that read it so: " + against + " of " + readers.astype(str) + ".").where(
        readers > 1, ""
    )
    unusual = pd.Series("", like.index).mask(
        scores[["dsa", "rde"]].rank(pct=True).ge(_NOTABLE).all(axis=1),
        " It is unlike the other reviews on its side of the scale.",
    )
    alone = opinions.get("words", readers * np.nan).notna() & (readers == 1)
    marked = pd.Series("", like.index).mask(alone, " Only the word model read it.")
    reasons = (rated + ", and the text agrees.").case_when(
        [
            (readers == 0, rated + ", and not judged: no model here could read it."),
            (
                (side * read_side < 0) & ~scores["suspect"],
                rated + ", and the text may be " + tone + ", but the models are unsure." + votes,
            ),
            (
                side * read_side < 0,
                rated
                + ", but the text reads as "
                + tone
                + " (suggested: "
                + like
                + ")."
                + votes
                + unusual,
            ),
            (scores["suspect"], rated + ", but the text leans the other way." + votes + unusual),
            ((side == 0) & (read_side != 0), rated + ", though the text reads as " + tone + "."),
            (scores["neutral_mismatch"] > 0.5, rated + ", though the text reads as neutral."),
            ((side != 0) & (read_side == 0), rated + ", and the text reads as mixed." + unusual),
        ]
    )
    return reasons + marked
