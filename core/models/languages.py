"""Which languages each of the default models reads, and which of them a file needs."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from starlint.core import settings
from starlint.core.reviews.languages import UNKNOWN, languages_of

from .catalogue import facts_of

ENGLISH = "en"
# From this share of other languages on, a file gets the multilingual models.
_FOREIGN_SHARE = 0.1
# Enough texts to tell a share to about one point.
_SAMPLE = 2000


def reads(model: str, languages: pd.Series) -> pd.Series:
    """Whether the `model`, a name or a folder, reads each of the `languages`."""
    known = facts_of(model).languages
    return languages.isin([UNKNOWN, *known]) if known else pd.Series(True, languages.index)


def likely_languages(texts: pd.Series, languages: pd.Series) -> pd.Series:
    """`languages`, with the file's commonest for the texts that are too short to tell."""
    told = languages[languages != UNKNOWN]
    if told.empty:  # All are short. Together they tell their language.
        told = languages_of(pd.Series([" ".join(texts[:_SAMPLE].drop_duplicates())]))
    return languages.replace(UNKNOWN, told.mode()[0] or ENGLISH)


def sampled_languages(texts: pd.Series) -> pd.Series:
    """The `likely_languages` of enough of the texts to choose models by."""
    sample = texts.sample(min(len(texts), _SAMPLE), random_state=0)
    languages = languages_of(sample)
    told = languages != UNKNOWN
    return languages[told] if told.any() else likely_languages(sample, languages)


def is_foreign(languages: pd.Series) -> bool:
    """Models for English alone are the better ones, so the others are for files that need them."""
    return bool((languages != ENGLISH).mean() >= _FOREIGN_SHARE)


def with_encoder(
    chosen: settings.Settings, languages: Callable[[], pd.Series]
) -> settings.Settings:
    """With the default encoder for its effort and the file's languages, unless one is named.

    Telling the `languages` is slow, so they are asked for only if they decide.
    """
    if chosen.model != settings.AUTOMATIC:
        return chosen
    encoder = settings.MULTILINGUAL_ENCODER if is_foreign(languages()) else chosen.budget.encoder
    return replace(chosen, model=encoder)
