"""The table of reviews that every analysis starts from, and what counts as a complaint."""

import numpy as np
import pandas as pd

from starlint.core.reviews import Scale
from starlint.core.verdicts.log import MISMATCH, RIGHT
from starlint.core.verdicts.worklist import proposals

REVIEW_COLUMNS = {
    "verdict": 'What people said of the rating; "" if nobody has read it',
    "corrected_rating": "The rating that they gave a mismatch",
    "cause": 'Why they think that it happened, or ""',
    "confirmed": "Whether a person found a mismatch",
    "cleared": "Whether a person found the rating right",
    "open": "Whether it is a suspect that is neither confirmed nor cleared",
    "flagged": "Whether it is confirmed or open",
    "polarity": "1 for a good rating, -1 for a poor one and 0 between",
    "probability": "That of a mismatch: the score, or 0 or 1 once it is cleared or confirmed",
    "correction": "What the rating would gain if it were a mismatch",
    "complaint": "As `is_complaint` has it",
}
"""What `review_table` adds to the columns of the queue."""

# Under a middle rating, a text that leans no higher than this has something to complain of.
_MIXED_LEAN = 0.25


def review_table(queue: pd.DataFrame, verdicts: pd.DataFrame, scale: Scale) -> pd.DataFrame:
    """Join the queue with people's verdicts, and add the `REVIEW_COLUMNS`.

    Args:
        queue: The scores and each review's `rating`. Its order and other columns are kept.
        verdicts: The `verdict`, `corrected_rating` and `cause` of each review that was read.
        scale: The file's scale, with its direction.
    """
    said = verdicts[["verdict", "corrected_rating", "cause"]].reindex(queue.index)
    said = said.fillna({"verdict": "", "cause": ""})
    confirmed, cleared = said["verdict"] == MISMATCH, said["verdict"] == RIGHT
    still_open = queue["suspect"] & ~(confirmed | cleared)
    ratings, polarity = queue["rating"], _polarity(queue["rating"], scale)
    proposed = proposals(ratings, queue["suggested_rating"], scale)
    probability = (queue["mismatch"] * (polarity != 0)).mask(cleared, 0).mask(confirmed, 1)
    return queue.assign(
        **said,
        confirmed=confirmed,
        cleared=cleared,
        open=still_open,
        flagged=confirmed | still_open,
        polarity=polarity,
        probability=probability,
        correction=(said["corrected_rating"].fillna(proposed) - ratings).fillna(0),
        complaint=is_complaint(queue, scale, said),
    )


def is_complaint(
    queue: pd.DataFrame, scale: Scale, verdicts: pd.DataFrame | None = None
) -> pd.Series:
    """Tell which reviews complain: the text reads as critical, or a poor rating stands.

    Args:
        queue: Each review's `rating`, `lean` and whether it is a `suspect`.
        scale: The file's scale, with its direction.
        verdicts: People's `verdict` and `corrected_rating`, which overrule the models.
    """
    polarity = _polarity(queue["rating"], scale)
    critical = queue["lean"] * scale.direction < np.where(polarity == 0, _MIXED_LEAN, 0)
    complaint = (critical | (polarity < 0)).mask(queue["suspect"], polarity > 0)
    if verdicts is None:
        return complaint
    said = verdicts.reindex(queue.index)
    corrected = _polarity(said["corrected_rating"].fillna(queue["rating"]), scale)
    settled = said["verdict"].isin([MISMATCH, RIGHT]) & (corrected != 0)
    return complaint.mask(settled, corrected < 0)


def _polarity(ratings: pd.Series, scale: Scale) -> pd.Series:
    return pd.Series(scale.side(ratings.to_numpy()) * scale.direction, ratings.index)
