"""The ranking's suspects as findings, and the authors who have several of them."""

import pandas as pd
from scipy.stats import binom

from .finding import CannotRun, Corpus, Kind, flag

# An author is listed when chance would give so many suspects less often than this.
_AUTHOR_P_VALUE = 0.01


def _find_mismatches(corpus: Corpus) -> pd.DataFrame:
    suspects = corpus.scores[corpus.scores["suspect"]]
    return flag(suspects.index, suspects["mismatch"], suspects["reason"])


def _find_neutral(corpus: Corpus) -> pd.DataFrame:
    scores = corpus.scores.get("neutral_mismatch")
    if scores is None or scores.isna().all():
        raise CannotRun("It takes a scale with a middle, and a ranking by this release.")
    found = corpus.scores[scores > 0.5]
    suggested = found["suggested_rating"].map(corpus.reviews.scale.name).astype(str)
    return flag(found.index, scores, found["reason"] + " Suggested: " + suggested + ".")


def _find_authors(corpus: Corpus) -> pd.DataFrame:
    """The reason leaves the name out, as the report names authors only on request."""
    reviews = corpus.reviews.table[["author"]].join(corpus.scores["suspect"])
    signed = reviews[reviews["author"] != ""]
    if signed.empty:
        raise CannotRun("The file names no authors.")
    by_author = signed.groupby("author")["suspect"]
    signed = signed.assign(suspects=by_author.transform("sum"), written=by_author.transform("size"))
    repeated = signed[signed["suspect"] & (signed["suspects"] >= 2)]
    suspects, written = repeated["suspects"], repeated["written"]
    others_rate = (reviews["suspect"].sum() - suspects + 0.5) / (len(reviews) - written + 1)
    unusual = binom.sf(suspects - 1, written, others_rate) < _AUTHOR_P_VALUE
    reason = (
        suspects.astype(str) + " of this author's " + written.astype(str) + " reviews are suspects."
    )
    return flag(repeated.index[unusual], suspects / written, reason, repeated["author"])


MISMATCH = Kind(
    "mismatch",
    "Mismatch",
    "The rating lies on the other side of the scale from the text.",
    "Does the rating contradict the text?",
    _find_mismatches,
)
NEUTRAL_MISMATCH = Kind(
    "neutral_mismatch",
    "Neutral mismatch",
    "A middle rating on plain praise or a plain complaint, or an extreme rating on a neutral text. "
    "These are not in the count of mismatches.",
    "Is this rating wrong for the text?",
    _find_neutral,
)
AUTHOR = Kind(
    "author",
    "Author with repeated mismatches",
    "One author has two or more suspects, and more than their number of reviews explains. Often "
    "someone who reads the scale backwards.",
    "Does this author misuse the scale?",
    _find_authors,
)
