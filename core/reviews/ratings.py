"""Ratings as people and tools spell them: 4, 4,5, 4/5, ★★★★☆, FOUR, Recommended."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from .names import Column, fold, ideas
from .scale import Floats, Scale, infer_scale, stated_scale

_COUNTING = [
    "one un une uno una um uma ein eins een en",
    "two deux dos due dois duas zwei twee",
    "three trois tres tre drei drie",
    "four quatre cuatro quattro quatro vier",
    "five cinq cinco cinque funf vijf",
]
_NUMBER_WORDS = {word: str(n) for n, words in enumerate(_COUNTING, 1) for word in words.split()}
_LEANS = {
    -2: "very negative|very bad|very poor|terrible|awful|horrible|very dissatisfied|"
    "very unsatisfied|sehr schlecht|sehr unzufrieden|tres mauvais|tres insatisfait|muy malo|"
    "pesimo|pessimo",
    -1: "negative|neg|negatif|negativ|negativo|negativa|negatief|negatywna|bad|poor|no|n|false|"
    "non|nein|nee|nao|nie|nej|not recommended|thumbs down|thumb down|down|dislike|disliked|👎|"
    "rotten|dissatisfied|unsatisfied|unhappy|schlecht|unzufrieden|mauvais|mediocre|insatisfait|"
    "malo|scarso|ruim|slecht|nicht empfohlen|non recommande|no recomendado|nao recomendado|"
    "non consigliato|niet aanbevolen|detractor",
    0: "neutral|neutre|neutro|neutra|neutrale|neutraal|neutralna|mixed|average|fair|ok|okay|moyen|"
    "mittel|normal|regular|nella media|passive",
    1: "positive|pos|positif|positiv|positivo|positiva|positief|pozytywna|good|yes|y|true|oui|ja|"
    "si|sim|tak|recommended|thumbs up|thumb up|up|like|liked|👍|fresh|satisfied|happy|gut|"
    "zufrieden|bon|bien|satisfait|bueno|buono|bom|goed|empfohlen|recommande|recomendado|"
    "consigliato|aanbevolen|promoter",
    2: "very positive|excellent|great|very satisfied|ausgezeichnet|sehr zufrieden|tres satisfait|"
    "excelente|eccellente|ottimo|uitstekend|very good|sehr gut|tres bon|tres bien|muy bueno",
}
_WORD_LEANS = {word: lean for lean, words in _LEANS.items() for word in words.split("|")}
_MISSING = {"", "n/a", "na", "nan", "null", "none", "-", "--", "#n/a"}

_NUMBER = r"(?:\d+(?:[.,]\d+)?(?:e[-+]?0?\d)?|\.5)"
_STARS = (
    r"(?:stars?|sterne?n?|ster|sterren|etoiles?|estrell?as?|stell[ae]|gwiazd\w*|stj[ae]rn\w+|"
    r"bubbles|bulles|points?|punkten?|puntos?|[★⭐*])"
)
_OUT_OF = r"(?:/|out of|of|von|sur|de|su|van|av|af|ud af|z|na|em)"
_SPELLED = re.compile(
    rf"(?P<lead>(?:rated|rating|score|note|bewertet mit|{_STARS}|bubble|label)[ :]*)?"
    rf"(?P<value>[-+]?{_NUMBER}) ?(?P<percent>%)?[ -]?(?P<unit>{_STARS})? ?"
    rf"(?:{_OUT_OF} ?(?P<top>{_NUMBER}))? ?(?P<tail>{_STARS})?(?: rating)?"
    r"(?P<gloss> ?[-–:=(] ?[^\W\d][^\d]*)?"
)


class Spelling(NamedTuple):
    """One cell. `evident` cells are ratings whatever their column is called."""

    value: float = np.nan
    top: float = np.nan
    lean: float = np.nan
    evident: bool = False


@dataclass(frozen=True)
class Ratings:
    """A column read as ratings. `values` is NaN where a cell is blank or unreadable."""

    values: Floats
    blank: np.ndarray
    scale: Scale | None
    evident: bool
    worded: bool


def spell(cell: str) -> Spelling:
    if len(cell) > 60:
        return Spelling()
    text = re.sub("[\U0001f3fb-\U0001f3ff\ufe0f]", "", fold(cell.replace("½", ".5")))
    text = text.replace("_", " ").replace("−", "-").strip(" '").rstrip(".!")
    if text in _WORD_LEANS:
        return Spelling(lean=_WORD_LEANS[text])
    if drawn := re.fullmatch(r"([★⭐*]*)(\.5)?([☆✩]*)", text.replace(" ", "") or "?"):
        full, half, empty = (len(part or "") for part in drawn.groups())
        top = full + bool(half) + empty if empty else np.nan
        return Spelling(full + bool(half) / 2, top, evident=True)
    digits = re.sub(r"[a-z]+", lambda word: _NUMBER_WORDS.get(word[0], word[0]), text)
    found = _SPELLED.fullmatch(digits)
    if not found:
        return Spelling()
    top = 100 if found["percent"] else float((found["top"] or "nan").replace(",", "."))
    evident = bool(found["unit"] or found["tail"]) or digits != text or top in (5, 10)
    return Spelling(float(found["value"].replace(",", ".")), top, evident=evident)


def read_ratings(
    cells: pd.Series, column: Column, ends: tuple[float, float] | None = None
) -> Ratings:
    """Reads each distinct spelling once, and finds the scale unless its `ends` are given."""
    codes, distinct = pd.factorize(cells.str.strip())
    spellings = np.array([spell(cell) for cell in distinct], dtype=float).reshape(-1, 4)
    values, tops, leans, evident = spellings[codes].T
    blank = np.asarray(distinct.str.lower().isin(_MISSING))[codes]
    if np.isfinite(leans).sum() > np.isfinite(values).sum():
        values, scale = _worded(leans, np.asarray(distinct, dtype=object)[codes], ends)
        return Ratings(values, blank, scale, evident=False, worded=True)
    top = None
    if np.isfinite(tops).any():
        top = float(pd.Series(tops).mode().iloc[0])
        values = np.where(np.isnan(tops) | (tops == top), values, np.nan)
    known = values[np.isfinite(values)]
    is_evident = bool(evident.sum() > len(known) / 2)
    stated = ends or _ends_in_name(column)
    found = None
    if stated:
        found = stated_scale(*stated, known)
    elif len(known):
        stars = is_evident or bool(ideas(column) & {"rating", "overall", "review"})
        found = infer_scale(known, top or _top_in_name(column), stars)
    return Ratings(values, blank, found, is_evident, worded=False)


def _worded(
    leans: Floats, words: np.ndarray, ends: tuple[float, float] | None
) -> tuple[Floats, Scale]:
    """Two or three classes lie on 0 to 1, and words of five strengths on 1 to 5."""
    if 1 not in leans and len(top := set(words[leans == 2])) == 2:
        # Where "good" is missing, "very good" takes its place under "excellent".
        lesser = [word for word in top if " " in word.strip()][:1]
        leans = np.where(np.isin(words, lesser), 1, leans)
    reach = np.nanmax(np.abs(leans), initial=1)
    low, high = ends or ((1, 5) if reach == 2 else (0, 1))
    levels = [-2, -1, 0, 1, 2] if reach == 2 else [-1, 0, 1] if 0 in leans else [-1, 1]
    scale = Scale(float(low), float(high), step=(high - low) / (len(levels) - 1))
    labels = tuple(
        str(words[np.argmax(leans == level)]) if level in leans else f"{value:g}"
        for level, value in zip(levels, scale.values(), strict=True)
    )
    return scale.middle + leans / reach * (high - low) / 2, replace(scale, labels=labels)


def _ends_in_name(column: Column) -> tuple[float, float] | None:
    name = fold(str(column)).replace("_", " ")
    found = re.search(r"\b([01]) ?(?:-|–|to|bis|a|tot|\.\.) ?([3-7]|10|20|100)\b", name)
    if found:
        return float(found[1]), float(found[2])
    return (0, 10) if re.search(r"\bnps\b", name) else None


def _top_in_name(column: Column) -> float | None:
    found = re.search(rf"(?:/|\b{_OUT_OF}) ?(5|10|20|100)\b", fold(str(column)).replace("_", " "))
    return float(found[1]) if found else None
