"""Finds and masks e-mail addresses, phone numbers and card numbers, however they are typed."""

import html
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .personal_numbers import CARD, PHONE, names_other_number, personal_numbers

EMAIL = "e-mail address"
MASK = rf"\[(?:{EMAIL}|{PHONE}|{CARD})\]"
"""A pattern of what stands in the place of personal data."""

_MARKUP = r"&(?:amp;)?#?\w{1,8};|</?(?:[biu]|em|strong|span|wbr)>|\\u00a0|%40"
_INVISIBLE = "[\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\ufe0f\u20e3]"
# Signs that are typed between digits, and that Unicode does not equate with the plain one.
_LIKE_PLAIN = {"−": "-", "ー": "-", "ｰ": "-", "·": "-", "・": "-", "•": "-", "\t": " "}
_SPELLED_EMAIL = r"[\[({]at[\])}]|\bdot\b|\bat (?:g|hot)mail"
# Arrow runs this over all texts, so that Python reads only the few that may hold something.
_MAY_HOLD = (
    rf"[@＠﹫]|%40|(?i:{_SPELLED_EMAIL}|&commat;|&(?:amp;)?#(?:x0*(?:3\d|40)|0*(?:4[89]|5\d|64));)|"
    rf"(?:\p{{Nd}}(?:[\s\p{{Z}}\p{{Pd}}()./（）．／{''.join(_LIKE_PLAIN)}]|{_INVISIBLE}|{_MARKUP})*){{7}}"
)

# Thai, Lao, Burmese, Khmer, Chinese, Japanese and Korean words touch an address without a space.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\ud7ff\uf900-\ufaff\uff66-\uffdc"
_LETTER = rf"[^\W{_UNSPACED}]"
_NAME, _HOST = rf"(?:{_LETTER}|[%+-]|\.(?!\.)|(?<=\b[oOdD])['’])", rf"(?:{_LETTER}|-)"
_AT, _DOT = r"(?: ?[\[({]at[\])}] ?| at | ?@ ?)", r"(?: ?[\[({]dot[\])}] ?| dot )"
_PROVIDER = "(?:gmail|hotmail|yahoo|outlook|icloud)"
_EMAIL = re.compile(
    rf"(?:(?<!{_LETTER})(?<![.%+-])|(?<=\.\.))(?!\.)(?:"
    rf"{_NAME}{{1,64}}@{_HOST}{{1,63}}(?:\.{_HOST}{{1,63}}){{0,4}}\.(?:[a-z]{{2,24}}|рф)|"
    rf"{_NAME}{{1,64}}(?:{_DOT}{_LETTER}{{1,30}})?(?:"
    rf"(?: ?[\[({{]at[\])}}] ?| @ ){_HOST}{{2,63}}(?:{_DOT}|\.)|{_AT}{_HOST}{{2,63}}{_DOT}|"
    rf" at (?:g|hot)mail\.| ?@ ?{_PROVIDER} ?[., ] ?)"
    r"(?:com|net|org|edu|gov|io|co|de|fr|es|it|nl|in|br|me|info)(?![a-z/])"
    rf"(?:(?:{_DOT}|\.)(?:uk|br|in|au))?|"
    rf"{_NAME}{{1,64}}@{_PROVIDER}(?![a-z]))",
    re.IGNORECASE,
)
# As long as a barcode at most, and so shorter than most cards.
_ID = r"\d{1,14}"
_TOKEN = re.compile(r"\d+|[a-z]+|@", re.IGNORECASE)
# Fewer digits than this, as in "30 days", are in a phone number too only by chance.
_TELLING_DIGITS = 3


class Place(NamedTuple):
    """Where a text holds personal data, and `what` that is, such as "phone number"."""

    start: int
    end: int
    what: str


def places(text: str) -> list[Place]:
    """Where the text holds personal data, in order and without overlaps."""
    plain, starts, ends = _plain(text)
    found = []
    if "@" in plain or re.search(_SPELLED_EMAIL, plain, re.IGNORECASE):
        found = [(*email.span(), EMAIL) for email in _EMAIL.finditer(plain)]
        plain = _EMAIL.sub(lambda email: "|" * len(email[0]), plain)
    found += personal_numbers(plain)
    return [Place(starts[start], ends[end - 1], what) for start, end, what in sorted(found)]


def masked(text: str) -> str:
    """The text with each piece of personal data replaced by its name, as "[phone number]"."""
    return _replaced(text, places(text))


def may_hold(texts: pd.Series) -> np.ndarray:
    """Whether each text is worth searching: a quick test that most texts fail."""
    cells = pa.array(texts.astype("str"), pa.large_string())
    found = pc.match_substring_regex(cells, _MAY_HOLD).fill_null(False)
    return found.to_numpy(zero_copy_only=False)


def masked_texts(texts: pd.Series) -> pd.Series:
    """The texts, each `masked`. Missing values, and others that are no text, stay."""
    result, mask = texts.copy(), cache(masked)
    if (some := may_hold(texts)).any():
        result.loc[some] = [mask(text) if isinstance(text, str) else text for text in texts[some]]
    return result


def masked_names(names: pd.Series, heading: str = "") -> pd.Series:
    """`masked_texts` for the names of groups. Those that would become one get a number each.

    Names of digits alone stay if their `heading` says that they are ids, as "order_id" does.
    """
    distinct = pd.Series(names.unique())
    are_ids = names_other_number(heading.replace("_", " ")) & distinct.str.fullmatch(_ID)
    shown = masked_texts(distinct.mask(are_ids)).fillna(distinct)
    if not (changed := shown != distinct).any():
        return names
    numbers = shown[changed].groupby(shown).cumcount() + 1
    shown = shown.mask(changed & shown.duplicated(keep=False), shown + " #" + numbers.astype("str"))
    return names.map(shown.set_axis(distinct))


def masked_excerpt(excerpt: str, sources: Iterable[str]) -> str:
    """Masks what was cut or changed from the `sources`, where a part of a number may be left."""
    excerpt = masked(excerpt)
    if not re.search(r"[\d@]", excerpt):
        return excerpt
    held = {
        token.lower(): what
        for source in sources
        for start, end, what in places(source)
        for token in _TOKEN.findall(_plain(source[start:end])[0])
    }
    plain, starts, ends = _plain(excerpt)
    runs: list[Place] = []
    for token in _TOKEN.finditer(plain):
        if what := held.get(token[0].lower()):
            joined = runs and re.fullmatch(r"[\W_]{0,3}", plain[runs[-1].end : token.start()])
            runs.append(Place(runs.pop().start if joined else token.start(), token.end(), what))
    telling = re.compile(rf"\S@|(?:\d\D*){{{_TELLING_DIGITS}}}")
    found = [
        Place(starts[s], ends[e - 1], what) for s, e, what in runs if telling.search(plain, s, e)
    ]
    return _replaced(excerpt, found)


def _replaced(text: str, found: list[Place]) -> str:
    pieces, done = [], 0
    for start, end, what in found:
        pieces += [text[done:start], f"[{what}]"]
        done = end
    return "".join([*pieces, text[done:]])


def _plain(text: str) -> tuple[str, Sequence[int], Sequence[int]]:
    """The text in ASCII digits and signs, and where in `text` each character starts and ends."""
    pieces, done = [], 0
    starts: list[int] = []
    ends: list[int] = []
    for found in re.finditer(f"{_MARKUP}|{_INVISIBLE}", text):
        meant = _meant(found[0])
        pieces += [text[done : found.start()], meant]
        starts += [*range(done, found.start()), *[found.start()] * len(meant)]
        ends += [*range(done + 1, found.start() + 1), *[found.end()] * len(meant)]
        done = found.end()
    plain = re.sub(r"[^\n -~]", lambda c: _plain_character(c[0]), "".join([*pieces, text[done:]]))
    if not pieces:
        return plain, range(len(text)), range(1, len(text) + 1)
    return plain, [*starts, *range(done, len(text))], [*ends, *range(done + 1, len(text) + 1)]


def _meant(markup: str) -> str:
    """What an entity, an escape, a tag or an invisible character shows as."""
    if markup.startswith("&"):
        return re.sub(_INVISIBLE, "", html.unescape(html.unescape(markup)))
    return {r"\u00a0": " ", "%40": "@"}.get(markup, "")


@cache
def _plain_character(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Nd":
        return str(unicodedata.digit(character))
    if category == "Pd":
        return "-"
    usual = unicodedata.normalize("NFKC", character)
    is_plain = len(usual) == 1 and usual.isascii() and not usual.isdigit()
    return usual if is_plain else _LIKE_PLAIN.get(character, character)
