"""Tells the passages that ask for something, such as "I wish it had pockets".

Wishes share a wording and no subject, so a search by meaning can't find them, and most come with
good ratings. `wishes.tsv` has a word model for English, which `python -m benchmarks.wishes` fits.
"""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from .theme import COMPLAINT, FOUND, LEAST_SCORE, LINE_TYPES, WISHES, Theme

WISH_THEME = Theme(WISHES, COMPLAINT, "Wishes and suggestions", FOUND)
SURE_WISH = 2
"""Log-odds. Where people wish for little, most passages with less are false alarms."""
_SCALE = 4  # log-odds that add 1 to a score
WEIGHTS = Path(__file__).with_suffix(".tsv")
INTERCEPT = "(any passage)"
"""Stands among the terms, and can be none."""


class WishModel:
    """Reads passages whose terms are those of a `vocabulary`, in a file that `is_english`."""

    def __init__(self, vocabulary: np.ndarray, is_english: bool) -> None:
        weights = _weights()
        self.weights = weights.reindex(vocabulary, fill_value=0).to_numpy(np.float32) * is_english
        self._intercept = float(weights[INTERCEPT])

    def odds(self, terms: sparse.csr_array) -> np.ndarray:
        """The log-odds that each row of `terms` is a wish."""
        return np.asarray(terms.sign() @ self.weights + self._intercept)


def wish_lines(texts: pd.Series, odds: np.ndarray) -> pd.DataFrame:
    """The lines of `WISH_THEME`, for passages' `texts` by their review, and their log-`odds`."""
    lines = pd.DataFrame({"review": texts.index, "theme": WISHES, "part": ""})
    lines = lines.assign(
        passage=texts.array, score=1 + odds / _SCALE, closeness=expit(odds / _SCALE)
    )
    lines = lines[lines["score"] >= LEAST_SCORE].sort_values(
        "score", ascending=False, kind="stable"
    )
    return lines.drop_duplicates("review").astype(LINE_TYPES)


@cache
def _weights() -> pd.Series:
    return pd.read_csv(WEIGHTS, sep="\t", na_filter=False, index_col="term")["weight"]
