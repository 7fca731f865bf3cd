"""The ranking's suspects as findings, and the authors who have several of them."""

import pandas as pd
from scipy.stats import binom

from .corpus import Corpus
from .finding import CannotRun, Kind, flag

# An author is listed when chance would give so many suspects less often than this.
_AUTHOR_CHANCE = 0.01


def _find_mismatches(corpus: Corpus) -> pd.DataFrame:
    suspects = corpus.scores[corpus.scores["suspect"]]
    return flag(suspects.index, suspects["mismatch"], suspects["reason"])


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
    unusual = binom.sf(suspects - 1, written, others_rate) < _AUTHOR_CHANCE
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
AUTHOR = Kind(
    "author",
    "Author with repeated mismatches",
    "One author has two or more suspects, and more than their number of reviews explains. Often "
    "someone who reads the scale backwards.",
    "Does this author misuse the scale?",
    _find_authors,
)
