"""Flags reviews that hold an e-mail address, a phone number or a card number."""

import pandas as pd

from starlint.core.reviews.masking import Place, may_hold, places

from .finding import Corpus, Kind, flag


def _find(corpus: Corpus) -> pd.DataFrame:
    """Skipped rows are searched too. The reason gives the places, never the data."""
    texts = corpus.records["text"]
    found = {review: places(text) for review, text in texts[may_hold(texts)].items()}
    reasons = pd.Series({review: _describe(at) for review, at in found.items() if at}, dtype="str")
    # A phone number is the one that only its form and its context give away.
    return flag(reasons.index, 0.8 + 0.2 * reasons.str.contains("(?i)e-mail|card"), reasons)


def _describe(found: list[Place]) -> str:
    listed = [f"{what} at characters {start + 1} to {end}" for start, end, what in found[:5]]
    more = [f"and {len(found) - 5:,} more"] if len(found) > 5 else []
    return ", ".join(listed + more).capitalize() + "."


PERSONAL_DATA = Kind(
    "personal_data",
    "Personal data",
    "An e-mail address, a phone number or a card number. Names and street addresses are not "
    "looked for.",
    "Does this hold personal data?",
    _find,
)
