"""What pages need to know of every text. That takes a minute for a million, so a job stores it."""

import numpy as np
import pandas as pd

from starlint.core.reviews.copies import copy_hashes, numberless_hashes

from .folder import AuditFolder
from .results import TEXT_FACTS

# In a shorter text, the word that holds a number may be the one that holds the opinion.
_LEAST_WORDS_BESIDE_A_NUMBER = 5


def text_facts(audit: AuditFolder) -> pd.DataFrame:
    """For each review: its number of `words` and a `copy` number.

    Reviews share that number if they have the same text, order numbers aside.
    """
    stored = audit.results.find(TEXT_FACTS)
    return _measured(audit.reviews()) if stored is None else stored


def store_text_facts(audit: AuditFolder) -> None:
    if not audit.results.has(TEXT_FACTS):
        audit.results.write(TEXT_FACTS, _measured(audit.reviews()))


def _measured(reviews: pd.DataFrame) -> pd.DataFrame:
    texts = reviews["model_text"]
    words = texts.str.count(" ") + 1
    # Looser near copies get cards of their own: they can differ by a "not".
    hashes, long = copy_hashes(texts), (words >= _LEAST_WORDS_BESIDE_A_NUMBER).to_numpy()
    numbered = np.flatnonzero(long & texts.str.contains(r"\d").to_numpy())
    hashes[numbered] = numberless_hashes(texts.iloc[numbered])
    return pd.DataFrame({"copy": pd.factorize(hashes)[0], "words": words})
