"""Detects which language each review is in, and knows how common its words are."""

from functools import cache

import numpy as np
import pandas as pd
import pycountry
from py3langid.langid import MODEL_FILE, LanguageIdentifier

UNKNOWN = ""
# On fewer Latin letters than this, a detector takes "Comfy sweatshirt" for Danish.
_LEAST_LETTERS = 45
# The opening of a text is enough, and the detector's time grows with the letters.
_MOST_LETTERS = 200
# Common in English, and hardly words in any other language. Two of them settle it, which spares
# the detector most of an English file, and counts a text that is partly English as English.
_ENGLISH = (
    r"\b(?:the|and|this|that|with|very|you|your|they|it's|its|were|would|when|from|my|it|"
    r"because|really|good|great|love|don't|can't|just|please|about|only|which|there)\b"
)
# Each takes reviews from a much larger neighbour, as Galician does from Portuguese.
_LOOKALIKES = "an ary arz bs crh ext gcf gcr gl grc hbo lij ltg nn oc sdh uzs vec wa wuu yue"
# What the detector calls terse English, Hindi in Latin letters, and text that is no language.
_NO_ANSWER = ("pcm", "zxx")
# The detector's probability from which its answer is taken as it is.
_SURE = 0.9
# Two neighbouring languages share the probability, so the likelier may have only this much.
_LIKELY = 0.4
# Such a doubtful answer counts only if English has less than this.
_RULED_OUT = 0.005
# The detector's codes where wordfreq has another.
_WORDFREQ_CODES = {"no": "nb", "tl": "fil", "hr": "sh", "sr": "sh"}
_LAST_LATIN = "\u024f"


def languages_of(texts: pd.Series) -> pd.Series:
    """Each text's ISO 639 code, of two letters where there is one, or `UNKNOWN` if in doubt."""
    letters = texts.str.slice(0, _MOST_LETTERS).str.replace(r"[^\pL\pM']+", " ", regex=True)
    letters = letters.str.lower().str.strip()
    short = (letters.str.len() < _LEAST_LETTERS) & letters.str.contains(r"\p{Latin}")
    telling = letters.str.contains(r"\pL") & ~short
    english = telling & letters.str.contains(f"{_ENGLISH}.*{_ENGLISH}")
    others = letters[telling & ~english]
    found = pd.Series(UNKNOWN, texts.index, dtype="str").mask(english, "en")
    found[telling & ~english] = others.map({t: _detect(t) for t in others.unique()}).to_numpy()
    return found


def language_name(code: str) -> str:
    """The name in English, such as "Greek" for "el"."""
    language = pycountry.languages.get(**{"alpha_2" if len(code) == 2 else "alpha_3": code})
    return language.name.split(" (")[0].removeprefix("Modern ") if language else "Unknown"


@cache
def general_frequencies(language: str, size: str = "best") -> dict[str, float]:
    """Each word's share of all text in a language, commonest first. Empty if there is no list."""
    import wordfreq

    code = _WORDFREQ_CODES.get(language, language)
    return wordfreq.get_frequency_dict(code, size) if code in wordfreq.available_languages() else {}


def _detect(text: str) -> str:
    code, probability = _detector().classify(text)
    if code in _NO_ANSWER:
        return UNKNOWN
    # In another script, a guess among its languages is better than being read as English.
    if probability >= _SURE or min(text.replace(" ", "").replace("'", "")) > _LAST_LATIN:
        return code
    # Doubt between two neighbours, such as Malay and Indonesian, still rules out English.
    shares = dict(_detector().rank(text))
    english = sum(shares[each] for each in ("en", *_NO_ANSWER))
    return code if probability >= _LIKELY and (code == "en" or english < _RULED_OUT) else UNKNOWN


@cache
def _detector() -> LanguageIdentifier:
    detector = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    detector.set_languages(set(detector.labels) - set(_LOOKALIKES.split()))
    # Choosing languages leaves the weights column by column, which is slow to read by rows.
    detector.nb_ptc = np.ascontiguousarray(detector.nb_ptc, np.float32)
    return detector
