"""Which language each review is in, and which of the default models read it."""

import pandas as pd
import pycld2

from starlint.core.settings import ENCODER, MULTILINGUAL_ENCODER, STAR_MODEL, STAR_MODEL_STAND_IN

UNKNOWN = ""
# From the models' cards, in CLD2's codes. A model that is not listed is trusted with every text.
_READS = {
    ENCODER: "en",
    STAR_MODEL_STAND_IN: "en",
    STAR_MODEL: "en nl de fr es it",
    MULTILINGUAL_ENCODER: "ar bg ca cs da de el en es et fa fi fr gl gu iw hi hr hu hy id it ja ka "
    "ko ku lt lv mk mn mr ms my no nl pl pt ro ru sk sl sq sr sv th tr uk ur vi zh zh-Hant",
}
# On fewer Latin letters than this, CLD2 takes "Comfy sweatshirt" for Danish.
_LEAST_LETTERS, _MOST_LETTERS = 45, 300
_FOREIGN_SHARE, _SAMPLE = 0.1, 2000
_NAMES = {code: name.replace("_", " ").title() for name, code in pycld2.LANGUAGES}


def languages_of(texts: pd.Series) -> pd.Series:
    """Each text's language code, or `UNKNOWN` where it is too short to tell."""
    letters = texts.str.slice(0, _MOST_LETTERS).str.replace(r"[^\pL\pM']+", " ", regex=True)
    telling = (letters.str.len() >= _LEAST_LETTERS) | ~letters.str.contains(r"\p{Latin}")
    return letters[telling].map(_detect).reindex(texts.index, fill_value=UNKNOWN).astype("str")


def _detect(text: str) -> str:
    sure, _, ((_, code, _, _), *others) = pycld2.detect(text, isPlainText=True)
    # Scots is what CLD2 calls terse English, and a text that is partly English can be read.
    english = code == "sco" or any(other[1] == "en" for other in others)
    return "en" if english else code if sure and code != "un" else UNKNOWN


def reads(model: str, languages: pd.Series) -> pd.Series:
    if model not in _READS:
        return pd.Series(True, languages.index)
    return languages.isin([UNKNOWN, *_READS[model].split()])


def language_name(code: str) -> str:
    return "Chinese" if code.startswith("zh") else _NAMES.get(code, code)


def encoder_for(texts: pd.Series) -> str:
    """The English encoder is the better one, so the other is for files that need it."""
    sample = texts.sample(min(len(texts), _SAMPLE), random_state=0)
    found = languages_of(sample)
    found = found[found != UNKNOWN]
    if found.empty:  # All are short. Together they tell their language.
        found = languages_of(pd.Series([" ".join(sample.drop_duplicates())]))
    return MULTILINGUAL_ENCODER if (~reads(ENCODER, found)).mean() >= _FOREIGN_SHARE else ENCODER
