"""Which languages each of the default models reads."""

import pandas as pd

from starlint.core.reviews.languages import UNKNOWN, languages_of
from starlint.core.settings import ENCODER, MULTILINGUAL_ENCODER, STAR_MODEL, STAR_MODEL_STAND_IN

# From the models' cards, in ISO 639 codes. A model that is not listed is trusted with every text.
_READS = {
    ENCODER: "en",
    STAR_MODEL_STAND_IN: "en",
    STAR_MODEL: "en nl de fr es it",
    MULTILINGUAL_ENCODER: "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka "
    "ko ku lt lv mk mn mr ms my no nl pl pt ro ru sk sl sq sr sv th tr uk ur vi zh",
}
_FOREIGN_SHARE, _SAMPLE = 0.1, 2000


def reads(model: str, languages: pd.Series) -> pd.Series:
    if model not in _READS:
        return pd.Series(True, languages.index)
    return languages.isin([UNKNOWN, *_READS[model].split()])


def encoder_for(texts: pd.Series) -> str:
    """The English encoder is the better one, so the other is for files that need it."""
    sample = texts.sample(min(len(texts), _SAMPLE), random_state=0)
    found = languages_of(sample)
    found = found[found != UNKNOWN]
    if found.empty:  # All are short. Together they tell their language.
        found = languages_of(pd.Series([" ".join(sample.drop_duplicates())]))
    return MULTILINGUAL_ENCODER if (~reads(ENCODER, found)).mean() >= _FOREIGN_SHARE else ENCODER
