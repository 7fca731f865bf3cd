"""Finds characters that make a model misread a text, while a person does not notice or mind.

Plain misspellings are not flagged, even where mending them changes how a model reads the text: in
real reviews those are honest slips.
"""

import numpy as np
import pandas as pd

from starlint.core.reviews.languages import general_frequencies

from .finding import Corpus, Kind, flag
from .words import matching

_INVISIBLE = r"[\x{200B}-\x{200F}\x{2060}-\x{2064}\x{FEFF}\x{034F}\x{180E}\x{FE00}-\x{FE0F}]"
# The Cyrillic and Greek letters that pass for Latin ones, and the wide and mathematical alphabets.
# A whole word in one of the latter is decoration.
_LOOK_ALIKE = (
    r"(?:[аеорсухіјѕԁһӏԛԝАВЕКМНОРСТХІЈЅοανιρυΑΒΕΖΗΙΚΜΝΟΡΤΥΧɡ]+|"
    r"[\x{FF21}-\x{FF3A}\x{FF41}-\x{FF5A}\x{1D400}-\x{1D6A3}]{1,2})"
)
_LATIN = r"[a-zA-ZÀ-ɏ]"
_HIDDEN = {
    # Only within Latin words of three letters, as emoji, faces such as (T_T) and several scripts
    # need joiners. Then a reversal of the writing direction, tag characters outside a flag, and
    # soft hyphens that mark no syllables.
    "Hides invisible characters.": rf"{_LATIN}{_INVISIBLE}+{_LATIN}{_INVISIBLE}*{_LATIN}|"
    rf"{_LATIN}{{2}}{_INVISIBLE}+{_LATIN}|\x{{202E}}|"
    r"(?:^|[^\x{1F3F4}\x{E0020}-\x{E007F}])[\x{E0020}-\x{E007F}]|(?:[a-zA-Z]\x{AD}){2}[a-zA-Z]",
    "Has letters of another alphabet that pass for Latin ones.": (
        rf"[a-zA-Z]{_LOOK_ALIKE}(?:[a-zA-Z]|$|\PL)|(?:^|\PL){_LOOK_ALIKE}[a-zA-Z]"
    ),
}
_DIGITS_AS_LETTERS = [str.maketrans("013457", letters) for letters in ("oieast", "oleast")]
_COMMON = 1e-6
# A finger slips from "o" to "0" often enough, so one such word is not flagged.
_LEAST_WORDS = 2


def _find(corpus: Corpus) -> pd.DataFrame:
    texts = corpus.reviews.table["text"]  # as typed: the models' text has lost some of them
    hidden = [flag(texts.index[matching(texts, p)], 1, why) for why, p in _HIDDEN.items()]
    found = pd.concat([*hidden, _find_digits(corpus)])
    return found[~found.index.duplicated()]


def _find_digits(corpus: Corpus) -> pd.DataFrame:
    """Texts with digits in place of letters, as in "terr1ble"."""
    words, listed = corpus.words.words, general_frequencies(corpus.language)
    disguised = matching(words, r"^[a-z]+[013457]+[a-z][a-z013457]*$") & (words.str.len() >= 4)
    disguised = np.array(disguised & (corpus.general < _COMMON))
    disguised[disguised] = [
        any(listed.get(word.translate(letters), 0) >= _COMMON for letters in _DIGITS_AS_LETTERS)
        for word in words[disguised]
    ]
    found = corpus.words.total(disguised) >= _LEAST_WORDS
    return flag(corpus.reviews.index[found], 0.8, "Has words with digits in place of letters.")


TAMPERED = Kind(
    "tampered",
    "Tampered",
    "The text hides invisible characters, or disguises words with look-alike letters or digits, so "
    "that a model reads it otherwise than a person does.",
    "Was this text changed to mislead a model?",
    _find,
)
