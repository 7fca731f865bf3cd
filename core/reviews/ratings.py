"""Ratings as people and tools spell them: 4, 4,5, 4/5, ★★★★☆, FOUR, Recommended."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from .names import Column, fold, ideas
from .scale import Floats, Scale, infer_scale, stated_scale

COUNTING = [
    words.split()
    for words in (
        "one two three four five", "un deux trois quatre cinq", "une deux trois quatre cinq",
        "eins zwei drei vier funf", "ein zwei drei vier funf", "uno dos tres cuatro cinco",
        "una due tre quattro cinque", "um dois tres quatro cinco", "uma duas tres quatro cinco",
        "een twee drie vier vijf", "en twee drie vier vijf",
    )
]  # fmt: skip
_NUMBER_WORDS = {word: str(n) for words in COUNTING for n, word in enumerate(words, 1)}
_LEANS = {
    -2: "terrible|awful|horrible|pesimo|pessimo|ужасно|很差",
    -1: "negative|neg|negatif|negativ|negativo|negativa|negatief|negatywna|bad|poor|no|n|false|"
    "non|nein|nee|nao|nie|nej|not recommended|thumbs down|thumb down|down|dislike|disliked|👎|"
    "rotten|dissatisfied|unsatisfied|unhappy|schlecht|unzufrieden|mauvais|mediocre|insatisfait|"
    "malo|scarso|ruim|slecht|nicht empfohlen|non recommande|no recomendado|nao recomendado|"
    "non consigliato|niet aanbevolen|detractor|unlikely|disagree|difficult|unhelpful|insatisfecho|"
    "insatisfeito|insoddisfatto|ontevreden|below average|плохо|нет|差评|较差|不满意|不推荐|부정",
    0: "neutral|neutre|neutro|neutra|neutrale|neutraal|neutralna|mixed|average|fair|ok|okay|moyen|"
    "mittel|normal|regular|nella media|passive|undecided|teils/teils|"
    "нормально|中评|一般|还行|普通|보통|중립",
    1: "positive|pos|positif|positiv|positivo|positiva|positief|pozytywna|good|yes|y|true|oui|ja|"
    "si|sim|tak|recommended|thumbs up|thumb up|up|like|liked|👍|fresh|satisfied|happy|gut|"
    "zufrieden|bon|bien|satisfait|bueno|buono|bom|goed|empfohlen|recommande|recomendado|"
    "consigliato|aanbevolen|promoter|likely|agree|easy|helpful|satisfecho|satisfeito|"
    "soddisfatto|tevreden|above average|хорошо|да|好评|满意|推荐|긍정",
    2: "great",
    3: "excellent|ausgezeichnet|excelente|eccellente|ottimo|otimo|uitstekend|отлично|力荐",
}
# What a word before an answer multiplies its lean by.
_DEGREES = {
    3: "extremely|completely|totally|ausserst|extremement|tout a fait|totalmente",
    2: "very|highly|strongly|sehr|tres|muy|muito|molto|zeer|heel|очень|非常",
    0.6: "somewhat|moderately|fairly|rather|quite|mostly|eher|plutot|assez|algo|bastante",
    0.4: "slightly|a little|etwas|un peu|un poco",
    -1: "not|not very|not so|nicht|weniger|pas|peu|plutot pas|poco|pouco|niet|не",
    -2: "not at all|gar nicht|uberhaupt nicht|pas du tout|nada|per niente",
}
_FACTORS = {word: factor for factor, words in _DEGREES.items() for word in words.split("|")}
_WORD_LEANS = {fold(word): lean for lean, words in _LEANS.items() for word in words.split("|")}
_MISSING = {"", "n/a", "na", "nan", "null", "none", "-", "--", "#n/a"}

_NUMBER = r"(?:\d+(?:[.,]\d+)?(?:e[-+]?0?\d)?|\.5)"
_STARS = (
    r"(?:stars?|sterne?n?|ster|sterren|etoiles?|estrell?as?|stell[ae]|gwiazd\w*|stj[ae]rn\w+|"
    r"bubbles|bulles|points?|punkten?|puntos?|звезд\w*|yıldız|bintang|[★⭐*星分点])"
)
_OUT_OF = r"(?:/|out of|of|von|sur|de|su|van|av|af|ud af|z|na|em)"
_SPELLED = re.compile(
    rf"(?:(?:bewertet mit|{_STARS}|label|(?P<lead>[^\W\d]+))[ :]*)?"
    rf"(?P<value>[-+]?{_NUMBER}) ?(?P<percent>%)?[ -]?(?P<unit>{_STARS})? ?"
    rf"(?:{_OUT_OF} ?(?P<top>{_NUMBER}))? ?(?P<tail>{_STARS})?(?: rating)?"
    r"(?P<gloss> ?[-–:=(] ?[^\W\d][^\d]*)?"
)
_GRADED = re.compile(f"({'|'.join(_FACTORS)}) ?({'|'.join(w for w in _WORD_LEANS if w[1:])})")
_JSON_VALUE = r"""\[?\s*["']?([^"',:\[\]{}]+?)["']?\s*[,\]}]"""
_JSON_FIELD = re.compile(rf"""["'][^"':]+["']\s*:\s*(?!\s){_JSON_VALUE}""")
_LONGEST_JSON = 10_000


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


def rating_span(cell: str) -> tuple[int, int]:
    """Where the rating stands in a cell: all of it, unless it is JSON such as [{"rating": 5}]."""
    return next(iter(rating_spans(cell)), (0, len(cell)))


def rating_spans(cell: str) -> list[tuple[int, int]]:
    """Where a cell of JSON holds its rating or, if several people gave one, each of theirs."""
    if alone := re.fullmatch(rf"\s*(?=\[){_JSON_VALUE}\s*", cell):
        return [alone.span(1)]
    if len(cell) > _LONGEST_JSON or not cell.lstrip().startswith(("[", "{")):
        return []
    fields = [(f, ideas(f[0].partition(":")[0])) for f in _JSON_FIELD.finditer(cell)]
    signed = any("author" in name for _, name in fields)
    # A model's confidence is often called a score.
    fields = [
        (f, name) for f, name in fields if not re.fullmatch(r"null|0\.(?!5$)\d*[1-9]\d*", f[1])
    ]
    kinds = [
        [f for f, name in fields if wanted <= name <= wanted | {"rating"}]
        for wanted in ({"overall"}, {"rating"}, {"verdict"}, set())
    ]
    # Whatever it is called, a field that opens a "value" is an answer.
    opened = {found.end() for found in re.finditer(r"""value["']\s*:\s*\{\s*""", cell)}
    kinds.append([f for f, name in fields if f.start() in opened and "text" not in name])
    kinds.append([f for f, _ in fields if "choice" in f[0].partition(":")[0]])
    for named in kinds:
        keys = {f[0].partition(":")[0] for f in named}
        if len(named) == 1 or (signed and len(keys) == 1):
            return [f.span(1) for f in named]
    return []


def bare_ratings(cells: pd.Series) -> pd.Series:
    """The cells without padding, and without the JSON that stands around a rating."""
    cells = cells.str.strip()
    if not (wrapped := cells.str.endswith(("]", "}"))).any():
        return cells
    bare = {cell: cell[slice(*rating_span(cell))] for cell in cells[wrapped].unique()}
    return cells.mask(wrapped, cells[wrapped].map(bare))


def spell(cell: str) -> Spelling:
    if cell.endswith(("]", "}")):
        cell = cell[slice(*rating_span(cell))]
    if len(cell) > 60:
        return Spelling()
    text = re.sub("[\U0001f3fb-\U0001f3ff\ufe0f]", "", fold(cell.replace("½", ".5")))
    text = text.replace("_", " ").replace("−", "-").strip(" '").rstrip(".!")
    if text in _WORD_LEANS:
        return Spelling(lean=_WORD_LEANS[text])
    if re.fullmatch(r"(neither|weder|ni|ne|nem) .+ (nor|or|noch|ni|ne|nem) \D+", text):
        return Spelling(lean=0)
    if graded := _GRADED.fullmatch(text):
        return Spelling(lean=_FACTORS[graded[1]] * np.sign(_WORD_LEANS[graded[2]]))
    if drawn := re.fullmatch(r"([★⭐*]*)(\.5)?([☆✩]*)", text.replace(" ", "") or "?"):
        full, half, empty = (len(part or "") for part in drawn.groups())
        top = full + bool(half) + empty if empty else np.nan
        return Spelling(full + bool(half) / 2, top, evident=True)
    digits = re.sub(r"[a-z]+", lambda word: _NUMBER_WORDS.get(word[0], word[0]), text)
    found = _SPELLED.fullmatch(digits)
    if not found or (found["lead"] and ideas(found["lead"]) not in ({"rating"}, {"overall"})):
        return Spelling()
    top = 100 if found["percent"] else float((found["top"] or "nan").replace(",", "."))
    evident = bool(found["unit"] or found["tail"]) or digits != text or top in (5, 10)
    return Spelling(float(found["value"].replace(",", ".")), top, evident=evident)


def read_ratings(
    cells: pd.Series,
    column: Column,
    ends: tuple[float, float] | None = None,
    order: Sequence[str] = (),
) -> Ratings:
    """Reads each distinct spelling once, and finds the scale unless its `ends` are given.

    `order` lists the answers that the column may hold, worst first.
    """
    codes, distinct = pd.factorize(bare_ratings(cells))
    blank = np.asarray(distinct.str.lower().isin(_MISSING))[codes]
    if order:
        places = {fold(answer): place for place, answer in enumerate(order)}
        steps = np.array([places.get(fold(cell), np.nan) for cell in distinct])[codes]
        return _on_steps(steps, blank & np.isnan(steps), order, ends or (1, len(order)))
    spellings = np.array([spell(cell) for cell in distinct], dtype=float).reshape(-1, 4)
    values, tops, leans, evident = spellings[codes].T
    if np.isfinite(leans).sum() > np.isfinite(values).sum():
        steps, count = _steps(leans)
        labels = [
            distinct[codes[np.argmax(steps == n)]] if n in steps else "" for n in range(count)
        ]
        return _on_steps(steps, blank, labels, ends or ((1, count) if count > 3 else (0, 1)))
    top = None
    if np.isfinite(tops).any():
        top = float(pd.Series(tops).mode().iloc[0])
        values = np.where(np.isnan(tops) | (tops == top), values, np.nan)
    known = values[np.isfinite(values)]
    is_evident = bool(evident.sum() > len(known) / 2)
    stated = ends or _ends_in_name(column, known)
    found = None
    if stated:
        found = stated_scale(*stated, known)
    elif len(known):
        stars = is_evident or bool(ideas(column) & {"rating", "overall", "review"})
        found = infer_scale(known, top or _top_in_name(column), stars)
    return Ratings(values, blank, found, is_evident, worded=False)


def _steps(leans: Floats) -> tuple[Floats, int]:
    """Each worded answer's place from 0 among two, three, five or seven, and that number."""
    seen = np.unique(leans[np.isfinite(leans)])
    if len(seen) in (5, 7) and seen[0] < 0 <= seen[len(seen) // 2] <= 1:
        return np.where(np.isnan(leans), np.nan, np.searchsorted(seen, leans)), len(seen)
    if np.abs(seen).max() < 2:
        return (np.sign(leans) + 1, 3) if 0 in seen else ((np.sign(leans) + 1) / 2, 2)
    # Where "good" is missing, "very good" takes its place under "excellent".
    strong = np.abs(leans) >= 2
    if set(seen[seen > 0]) == {2, 3}:
        strong &= leans != 2
    return 2 + np.sign(leans) * (1 + strong), 5


def _on_steps(
    steps: Floats, blank: np.ndarray, labels: Sequence[str], ends: tuple[float, float]
) -> Ratings:
    scale = Scale(float(ends[0]), float(ends[1]), step=(ends[1] - ends[0]) / (len(labels) - 1))
    names = tuple(
        label or f"{value:g}" for label, value in zip(labels, scale.values(), strict=True)
    )
    values = np.round(scale.low + steps * scale.step, 6)
    return Ratings(values, blank, replace(scale, labels=names), evident=False, worded=True)


def _ends_in_name(column: Column, ratings: Floats) -> tuple[float, float] | None:
    name = fold(str(column)).replace("_", " ")
    found = re.search(r"\b([01]) ?(?:-|–|to|bis|a|tot|\.\.) ?([3-7]|10|20|100)\b", name)
    if found:
        return float(found[1]), float(found[2])
    promoter = re.search(r"\bnps\b|net promoter|likel.*recommend", name)
    return (0, 10) if promoter and np.any((ratings > 7) & (ratings <= 10)) else None


def _top_in_name(column: Column) -> float | None:
    found = re.search(rf"(?:/|\b{_OUT_OF}) ?(5|10|20|100)\b", fold(str(column)).replace("_", " "))
    return float(found[1]) if found else None
