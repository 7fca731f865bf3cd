"""Masks personal data in every column of a typed table.

In prose, the words around a number say what it is. A cell that is only a number has none, so its
column decides: by its name, and otherwise by what nearly all of its numbers are.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

import pandas as pd
import phonenumbers
import pyarrow as pa
from stdnum import luhn

from starlint.core.reviews import ParseReport
from starlint.core.reviews.masking import masked, may_hold, places
from starlint.core.reviews.names import fold, ideas, words

from .cells import column_names, is_within, mapped, values_of, with_values

PHONE, CARD = "[phone number]", "[card number]"
_PHONE_NAME = re.compile(
    r"\b(\w*phones?(no|nr|num\w*)?|tel|tlf|tele?[fp]on\w*|mob|mobil\w{0,8}|movil|cell?|celular|"
    r"cellulare|portable|handy\w*|rufnummer|whats ?app|fax|msisdn|sms|contacts?|contacto|contato|"
    r"kontakt|callback|телефон\w*)\b|电话|電話|手机|手機|携帯|" + fold("전화|휴대폰")
)
_CARD_NAME = re.compile(r"\b(\w*card|cc|pan|\w*karte\w*|carte|tarjeta|cartao)\b|卡号")
_ID_OR_EVENT = re.compile(r"\bids?$|^(last|first) ")
_NOT_PERSONAL = {"id", "date", "created", "later", "count", "average", "link", "product", "rating"}
_BARE = re.compile(r"\s*(\d+)(?:\.0+)?\s*")
_DIALLED = re.compile(r"'?[\d\s()+./\-–]+(?:(?:x|ext\.?) ?\d+)?")
_AMOUNT = r"-?\d+([.,]\d+|[.\d]*[eE][-+]?\d+)|-\d+"
_TIME = r"(\d{4}[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-](19|20)\d\d)( [\d:.+-]+)?"
_AMOUNT_OR_TIME = re.compile(f"{_AMOUNT}|{_TIME}")
_CODE = re.compile(r"(?!tel:|sms:)(?=.*[A-Za-z])[!-~]+")
"""One word with letters in it, such as a link, a UUID or an article's number."""
_AT_SIGN = re.compile(r"(?i)@|%40|&|\Wat\W")
_PHONE_DIGITS = range(7, 18)
_CARD_DIGITS = range(13, 20)
# Under a name that says nothing, this share of the numbers must be valid. About a third of random
# ten-digit numbers are valid mobile numbers in some one of the regions below.
_VALID_SHARE = 0.9
_SAMPLE = 200
# Where a mobile number is written without a leading 0, or is still long without it.
_REGIONS = ("US", "IN", "CN", "GB", "BR", None)
_MOBILE = (phonenumbers.PhoneNumberType.MOBILE, phonenumbers.PhoneNumberType.FIXED_LINE_OR_MOBILE)

Single = str | bytes | int | float | Decimal


def masked_table(
    table: pd.DataFrame, reading: ParseReport, texts: Collection[int], others: bool
) -> tuple[pd.DataFrame, list[tuple[int, str]]]:
    """A masked copy of the table, and the position and field of each cell that changed.

    A number that is stored as a number becomes empty, so that its column keeps its type.

    Args:
        table: The user's typed table.
        reading: Names the texts, and the ratings and dates, which are never masked.
        texts: The positions of the rows whose review is masked.
        others: Whether all other fields are masked too, in every row.
    """
    table, changed = table.copy(deep=False), []
    for at, name in enumerate(column_names(table)):
        cells = table.iloc[:, at]
        new = {}
        for row, cell, fields in _masked_cells(cells, name, reading, texts, others):
            new[row] = cell
            changed += [(row, field) for field in fields]
        table.isetitem(at, with_values(cells, new))
    return table, changed


def _masked_cells(
    cells: pd.Series, name: str, reading: ParseReport, texts: Collection[int], others: bool
) -> Iterator[tuple[int, Any, list[str]]]:
    """The position, the new cell and the changed fields, for each cell that changes."""
    cells = cells.reset_index(drop=True)
    cells = cells[_worth_searching(cells) & (others or cells.index.isin(texts))]
    values = dict(zip(cells.index, values_of(cells), strict=True))
    found: dict[str, dict[Single, None]] = defaultdict(dict)

    def gather(field: str, value: Any) -> None:
        if isinstance(value, str | bytes) or _digits(value):
            found[field][value] = None

    for cell in values.values():
        mapped(cell, name, gather)
    prose = {field for field in found if is_within(field, reading.text_columns)}
    spared = (reading.rating_column, reading.date_column)
    masks = {
        field: _changes(list(singles), masked if field in prose else _mask_for(field, singles))
        for field, singles in found.items()
        if field in prose or (others and not is_within(field, spared))
    }
    if not any(masks.values()):
        return
    for row, cell in values.items():
        fields: list[str] = []

        def mask(field: str, value: Any, row: int = row, fields: list[str] = fields) -> Any:
            wanted = field not in prose or row in texts
            if not (wanted and isinstance(value, Single) and value in masks.get(field, ())):
                return value
            fields.append(field)
            return masks[field][value]

        new = mapped(cell, name, mask)
        if fields:
            yield row, new, list(dict.fromkeys(fields))


def _worth_searching(cells: pd.Series) -> pd.Series:
    """A quick test that most cells fail, and every date, truth and embedding."""
    kind = getattr(cells.dtype, "pyarrow_dtype", None)
    if cells.dtype.kind == "U" or isinstance(cells.dtype, pd.StringDtype):
        return may_hold(cells)
    if cells.dtype.kind in "iuf":
        return (cells.astype("float64") >= 10 ** (_PHONE_DIGITS[0] - 1)).fillna(False)
    vectors = pa.types.is_floating(getattr(kind, "value_type", pa.null()))
    return pd.Series(cells.dtype.kind not in "bmM" and not vectors, cells.index)


def _digits(value: Any) -> str:
    """The digits of a value that is only a whole number, if it has enough to be dialled."""
    if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal):
        return ""
    bare = _BARE.fullmatch(str(value))
    return bare[1] if bare and len(bare[1]) >= _PHONE_DIGITS[0] else ""


def _changes(values: list[Single], mask: Callable[[str], str]) -> dict[Single, Any]:
    """The new value for each of `values` that `mask` changes."""
    changes: dict[Single, Any] = {}
    for value in values:
        with suppress(UnicodeDecodeError):  # bytes that are no text, such as a picture
            text = value.decode() if isinstance(value, bytes) else str(value)
            if (new := mask(text)) != text:
                texts: dict[type, Single] = {str: new, bytes: new.encode()}
                changes[value] = texts.get(type(value))
    return changes


def _mask_for(field: str, values: Collection[Single]) -> Callable[[str], str]:
    """What masks the cells of a field that is not the review's text."""
    own_name = field.rpartition(".")[2]
    said = ideas(own_name)
    # "phone.number" is a phone number, but "phone_id" and "last_contact" are not.
    name = " ".join(words(field))
    named = not (said & {"date", "created", "later", "link"} or _ID_OR_EVENT.search(name))
    phone, card = named and _PHONE_NAME.search(name), named and _CARD_NAME.search(name)
    impersonal = not (phone or card) and bool(said & _NOT_PERSONAL)
    bare = None if impersonal else _kind_of([d for value in values if (d := _digits(value))])

    def mask(text: str) -> str:
        if _AMOUNT_OR_TIME.fullmatch(text) and not _digits(text):
            return text
        if not _DIALLED.fullmatch(text):
            is_code = _CODE.fullmatch(text) and not (phone or card)
            return _without_addresses(text) if is_code else masked(text)
        count = len(_digits(text)) or sum(map(str.isdigit, text))
        if card and count in _CARD_DIGITS:
            return CARD
        if phone and count in _PHONE_DIGITS:
            return PHONE
        if _digits(text):
            return bare or text
        return text if impersonal and not text.startswith(("+", "(")) else masked(text)

    return mask


def _without_addresses(code: str) -> str:
    """A code is masked only if it holds an e-mail address: its digits are nobody's number."""
    found = places(code) if _AT_SIGN.search(code) else []
    return masked(code) if any(place.what == "e-mail address" for place in found) else code


def _kind_of(numbers: list[str]) -> str | None:
    """`PHONE` or `CARD` if nearly all of these different numbers are valid as such."""
    sample = numbers[:: len(numbers) // _SAMPLE + 1]
    needed = max(_VALID_SHARE * len(sample), 1)
    if sum(len(n) in _CARD_DIGITS[2:] and luhn.is_valid(n) for n in sample) >= needed:
        return CARD
    mobiles = (sum(_is_mobile(number, region) for number in sample) for region in _REGIONS)
    return PHONE if any(count >= needed for count in mobiles) else None


def _is_mobile(digits: str, region: str | None) -> bool:
    """Without a `region`, the digits must begin with a country's code."""
    if len(digits) < (10 if region else 11):
        return False
    try:
        number = phonenumbers.parse(digits if region else f"+{digits}", region)
    except phonenumbers.NumberParseException:
        return False
    return phonenumbers.number_type(number) in _MOBILE
