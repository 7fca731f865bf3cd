"""Finds and masks e-mail addresses, phone numbers and card numbers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from .corpus import Corpus
from .finding import Kind, flag
from .words import matching

# Arrow runs this over all texts, so that Python reads only the few that may hold something.
_MAY_HOLD = r"(?i)@|(?:\d[\s().\p{Pd}/]{0,3}){7}|[\[({]at[\])}]|\bdot\b|\bat (?:g|hot)mail"
_AT, _DOT = r"(?: ?[\[({]at[\])}] ?| at | ?@ ?)", r"(?: ?[\[({]dot[\])}] ?| dot )"
_EMAIL = re.compile(
    r"(?<![\w.%+-])(?:"
    r"[\w.%+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){0,4}\.[^\W\d_]{2,24}\b|"
    rf"[\w.+-]{{1,64}}(?:{_DOT}\w{{1,30}})?(?:"
    rf"(?: ?[\[({{]at[\])}}] ?| @ )[\w-]{{2,63}}(?:{_DOT}|\.)|{_AT}[\w-]{{2,63}}{_DOT}|"
    r" at (?:g|hot)mail\.)"
    rf"(?:com|net|org|edu|gov|io|co|de|fr|es|it|nl|in|br|me|info)\b(?!/)(?:(?:{_DOT}|\.)(?:uk|br|in|au))?)",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(?<![\w$€£₹/=+-])(?:\(?\+ ?|\()?\d(?:[\s().\-–/]{0,3}\d){6,40}(?![^\W_x])")
_CARD = re.compile(r"[2-6]\d{3}([ .-]?)(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5})(?!\d)")
_DATES_OR_AMOUNTS = re.compile(
    r"\d{1,4}([./-])\d\d?\1\d{1,4}\b|\d{1,3}(?:\.\d{3})+$|\d+\.\d\d?\b(?!\.\d)|"
    r"\(?(?:(?:1\d|20)\d\d\D+)+(?:1\d|20)\d\d$|\d+0000$"
)
# Which of these stands nearest before a number says what it is.
_CONTEXT = re.compile(
    r"\b(?:(?P<phone>call(?:ed)?|ring|text(?:ed)?|sms|(?:tele|cell)?phone|tel|ph|mob(?:ile)?|cell|"
    r"whats?app|contact|reach(?:ed)?|dial|my (?:number|no)|tel[eé]\w+|fone|celular|ligue|contato|"
    r"ll[aá]m\w+|m[oó]vil|appele\w+|portable|handy|anruf\w*|numaram)|"
    r"(?P<other>order|invoice|ref(?:erence)?|tracking|reservation|booking|confirmation|serial|model|"
    r"item|style|part|sku|isbn|upc|ean|id|ticket|case|transaction|utr|code|version|pedido|protocolo|"
    r"nota|commande|bestell\w+|sipariş))\b",
    re.IGNORECASE,
)
_CONTEXT_CHARACTERS = 40


class Place(NamedTuple):
    start: int
    end: int
    what: str


def places(text: str) -> list[Place]:
    """Where the text holds personal data, in order and without overlaps."""
    emails = [Place(*found.span(), "e-mail address") for found in _EMAIL.finditer(text)]
    rest = _EMAIL.sub(lambda found: "_" * len(found[0]), text)
    return sorted([*emails, *_numbers(rest)])


def masked(text: str) -> str:
    """The text with each piece of personal data replaced by its name, as "[phone number]"."""
    pieces, done = [], 0
    for start, end, what in places(text):
        pieces += [text[done:start], f"[{what}]"]
        done = end
    return "".join([*pieces, text[done:]])


def _numbers(text: str) -> Iterator[Place]:
    at = 0
    while found := _NUMBER.search(text, at):
        start, at = found.span()
        before = text[max(0, start - _CONTEXT_CHARACTERS) : start]
        said = [None, *(word.lastgroup for word in _CONTEXT.finditer(before))][-1]
        card = _CARD.match(text, start)
        # One number in ten passes Luhn's check, so an unbroken order number is not a card.
        if card and (
            (_passes_luhn(card[0]) and (card[1] or said != "other" or "card" in before.lower()))
            or "card" in before.lower()
        ):
            yield Place(start, at := card.end(), "card number")
        elif phone := _phone_in(found[0], said):
            yield Place(start, at := start + len(phone), "phone number")


def _phone_in(number: str, said: str | None) -> str:
    """The phone number that a run of digits begins with, or ""."""
    # A new sentence, or a second number, may follow without a word between.
    number = re.split(r"\. |\n| / ", number)[0]
    if usual := re.match(r"(?:\+?1[ .-]?)?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}(?!\d)", number):
        return usual[0] if said != "other" or "(" in number or "+" in number else ""
    groups = re.findall(r"\d+", number)
    digits = len("".join(groups))
    if not 7 <= digits <= 15:
        return ""
    if "+" in number:
        return number if digits >= 9 else ""
    if said == "other" or _DATES_OR_AMOUNTS.match(number):
        return ""
    # A part's number may end as 0502-000 does; a phone's groups don't shrink so.
    dialled = number[0] in "0(" and 10 <= digits <= 13 and not re.search(r"\D\d{4}\D\d{3}$", number)
    unbroken = 10 <= digits <= 12 and len(groups[-1]) >= 4 and len(groups) <= 3 and number[0] != "1"
    told = said == "phone" and (digits >= 9 or len(groups[-1]) >= 4)
    return number if dialled or unbroken or told else ""


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * d, 10)) for d in digits[1::2])) % 10 == 0


def _find(corpus: Corpus) -> pd.DataFrame:
    """Skipped rows are searched too. The reason gives the places, never the data."""
    texts = corpus.records["text"]
    found = {review: places(text) for review, text in texts[matching(texts, _MAY_HOLD)].items()}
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
