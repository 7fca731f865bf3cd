"""Tells phone and card numbers from other runs of digits, by their form and the words before."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise

import phonenumbers
from phonenumbers import PhoneMetadata, PhoneNumber, PhoneNumberFormat
from stdnum import ean, luhn

PHONE, CARD = "phone number", "card number"
_OTHER = "other number"

_RUN = re.compile(r"(?:\(?\+ ?\(?|\()?\d(?:(?!\. )[ ().\-/]{0,3}\d){6,}")
# A number starts and ends at a space or a slash. A hyphen parts two only if both are long.
_PART = re.compile(r"(?:\(?\+ ?)?\(?(?:\d{9,}(?=-\d{9})|\d(?:[().-]*\d)*)")
# Some people put a space after every digit.
_MOST_PARTS = 12

_PHONE_WORDS = (
    r"call(?:ed|ing|back)?|ring|text(?:ed)?|sms|(?:tele|cell)?phone|tel|ph|mob(?:ile?)?|cell|fax|"
    r"whats?app|wa|zalo|viber|contact|reach(?:ed)?|dial|(?:help|hot|land)line|my (?:number|no)|"
    r"t[eé]l[eé][fp]\w+|tél|tlf|tfno|fone|cel(?:ular|lulare)?|lig(?:ue|ar)|zap|conta[ct]t?o|"
    r"ll[aá]m\w+|m[oó]vil|appele\w+|portable|joindre|handy\w*|anruf\w*|ruf\w*|erreichbar|chiam\w+|"
    r"message at|bel|numaram|hp|hubungi|sđt|sdt|gọi|liên hệ|(?:za)?dzwo\w+|"
    r"тел(?:ефон\w*)?|(?:по|пере)?звон\w+"
)
_PHONE_SIGNS = (
    "电话|電話|手机|手機|致电|联系|聯絡|連絡|携帯|전화|연락|"
    "โทร|เบอร์|هاتف|جوال|اتصل|رقمي|फोन|मोबाइल|📞|☎"
)
_CARD_WORDS = r"card|cc|visa|master ?card|amex|maestro|cart[eaã]o?|tarjeta|\w*karte|kart\w*|карт\w+"
_CARD_SIGNS = "卡|カ-ド|카드|บัตร|بطاق|कार्ड"
_OTHER_WORDS = (
    r"orders?|invoice|receipt|ref(?:erence|\.)?|tracking|awb|reservation|booking|confirmation|serial|"
    r"s/n|imei|model|item|style|part|sku|asin|isbn(?:-1[03])?|upc|ean|barcode|id|ticket|sn|pnr|"
    r"(?:case|complaint) ?(?:number|no\.?|#)|"
    r"transaction|txn|utr|code|error|version|build|sizes?|pedido|protocolo|nota|"
    r"rastreio|factura|commande|ordine|ordre\w*|bestell\w+|rechnung\w*|sipariş|заказ\w*"
)
_OTHER_SIGNS = "单号|單號|订单|訂單|编号|注文|型番|주문|คำสั่งซื้อ"
# Words for a phone or a card count from some way off. Others only name the number right after.
_FILLER = (
    r"[ :#=()°“-]|number|n(?:um|o|r)?\.?|id|is|was|de|do|n[uú]m[eé]ro|nummer|numara(?:s[ıi]|m)|"
    r"\d{9,20} and|[号號码是为番は번호는№]"
)
_CUES = {
    PHONE: re.compile(rf"(?<![a-zà-ÿа-я])(?:{_PHONE_WORDS})(?![a-zà-ÿа-я])|{_PHONE_SIGNS}"),
    CARD: re.compile(rf"(?<![a-zà-ÿ])(?:{_CARD_WORDS})(?![a-zà-ÿ])|{_CARD_SIGNS}"),
    _OTHER: re.compile(
        rf"(?:(?<![a-zà-ÿ])(?:{_OTHER_WORDS})|{_OTHER_SIGNS})(?:{_FILLER}){{0,9}}\Z"
    ),
}
# In characters: how far before a number a word still says what it is.
_REACH = 40
# The same for a number that is too short to be known by its form.
_SHORT_REACH = 20

_CODE_BEFORE = re.compile(r"(?:[A-Za-z_#]|\b(?!NO)[A-Z]{2,4}-|[A-Za-z]\d+-)\Z")
_AMOUNT_OR_LINK_BEFORE = re.compile(
    r"(?:[$€£₹¥₩]|\b(?:rs|rp|usd|inr|eur)\b\.?) ?\Z|(?:://|www\.|\w\.[a-z]{2,3}/)[!-~]*\Z"
)
_CODE_OR_AMOUNT_AFTER = re.compile(
    r"(?!x|ext)(?:-?[a-z]{1,8}\d|[a-z]{1,2}\b)|"
    r" ?(?:[$€£₹%元円원₫]|(?:usd|eur|euros|dollars|vnd|[gm]b|[cm]m)\b)",
    re.IGNORECASE,
)
_DAY, _YEAR = r"[0-3]?\d", r"(?:1\d|20)\d\d"
_DATE = re.compile(
    rf"\(?(?:{_YEAR}([./-]){_DAY}\1{_DAY}|{_DAY}([./-]){_DAY}\2(?:{_YEAR}|\d\d))(?![./-]?\d)"
)
_MEASURE = re.compile(
    rf"\(?(?:{_YEAR}\D+)+{_YEAR}|\d+\.\d+|[1-9]\d{{0,2}}(?:\.\d{{1,3}}){{3}}|"
    r"[1-9]\d{0,2}(?:[. ]\d{3})*[. ]000|[1-9]\d{0,2}(?:\.\d{3}){2}|[1-9]\d*0{5}|\d*0{8}|"
    r"\d+0 ?- ?\d+000|"
    # Only an area code ends in a slash.
    r"\d+(?:\D+\d+)+ ?/.*|"
    # A range of hours or of dates.
    r"[0-2]?\d\.?[03]0 ?- ?[0-2]\d\.?[03]0|"
    rf"{_YEAR}-\d\d-\d\d-{_YEAR}.*|\d\d?\.\d\d?\.(?:\d\d|{_YEAR})? ?- ?\d\d?\.\d\d?\..*"
)
_NORTH_AMERICAN = re.compile(
    r"(?:1[ .-]?)?(?:\(\d{3}\)[ -]?|[2-9]\d\d[ ./-]{1,3})"
    r"\d{3}[ .-]{1,3}\d{4}"
)
_CARD_LAYOUT = re.compile(
    r"\d{13,19}|\d{4}([ .-]{1,3})(?:\d{4}\1\d{4}\1(?:\d{1,7}|\d{4}\1\d{1,3})|\d{6}\1\d{4,5}|"
    r"\d{3}\1\d{3}\1\d{3})|\d{6} \d{10,13}|\d{8} \d{8}"
)
# The first digits and the lengths that the card networks issue.
_ISSUED = re.compile(r"4\d{12}|3[0689]\d{12}|3[47]\d{13}|(?:2[2-7]|35|[4-6]\d|8[126])\d{14,17}")


def personal_numbers(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and kind of each phone or card number in a text with ASCII digits."""
    for run in _RUN.finditer(text):
        parts = [part.span() for part in _PART.finditer(text, *run.span())]
        if _CODE_OR_AMOUNT_AFTER.match(text, run.end()):
            parts.pop()
        yield from _Run(text, parts).numbers()


def names_other_number(words: str) -> bool:
    """Whether a number after these words would be an order's, a product's or the like."""
    return _said(f"{words} ") == _OTHER


@dataclass(frozen=True)
class _Run:
    """Digits with nothing but signs between them: one number, several, or none."""

    text: str
    parts: list[tuple[int, int]]
    """The start and end of each stretch without a space or a slash."""

    def numbers(self) -> Iterator[tuple[int, int, str]]:
        first, follows_number = 0, False
        while first < len(self.parts):
            found = self._number_at(first, follows_number or self._stands_apart(first))
            follows_number = found is not None
            if found:
                start, end = self.parts[first][0], self.parts[found[0]][1]
                unclosed = self.text[start] == "(" and ")" not in self.text[start:end]
                yield start + unclosed, end, found[1]
            first = (found[0] if found else first) + 1

    def _number_at(self, first: int, opens: bool) -> tuple[int, str] | None:
        """The last part and the kind of the number that begins here, by the best evidence.

        Unless it `opens` something, a part may be the middle of a list, and must do alone.
        """
        start = self.parts[first][0]
        if _DATE.match(self.text, start):
            return None
        if not (typed := self._choices(first, _MOST_PARTS if opens else 1)):
            return None
        said = _said(self.text[max(0, start - _REACH) : start])
        named = said == PHONE
        for last, number in typed.items():
            if _is_card(number, said):
                return last, CARD
        for last, number in typed.items():
            if "+" in number and _is_international(number):
                return last, PHONE
        for last, number in typed.items():
            whole = named or last == first or self._ends_at(last)
            if said != _OTHER and whole and _is_national(number):
                return last, PHONE
        near = named and _said(self.text[max(0, start - _SHORT_REACH) : start]) == PHONE
        for last, number in typed.items():
            if said == CARD and _CARD_LAYOUT.fullmatch(number) and number[0] in "23456":
                return last, CARD
            whole = last == len(self.parts) - 1 or (last == first and number.isdigit())
            if (
                said != _OTHER
                and (whole or self._ends_at(last, 0))
                and _may_be_phone(number, named, near)
            ):
                return last, PHONE
        return None

    def _choices(self, first: int, most: int) -> dict[int, str]:
        """What could be a number from this part on, by its last part. The longest is first."""
        lasts = reversed(range(first, min(first + most, len(self.parts))))
        typed = {last: self.text[self.parts[first][0] : self.parts[last][1]] for last in lasts}
        return {last: number for last, number in typed.items() if 7 <= len(_digits(number)) <= 19}

    def _stands_apart(self, first: int) -> bool:
        """Whether a part begins the run or has a bracket, or follows only a date or a count."""
        start = self.parts[first][0]
        if first == 0 or self.text[start] == "(":
            return True
        before = self.text[self.parts[0][0] : start] if first <= 3 else ""
        return bool(re.fullmatch(r"\d\d? |\d{5,} |\d+(?:[./-]\d+){1,2} ", before))

    def _ends_at(self, last: int, spare_digits: int = 3) -> bool:
        """Whether another number follows, or at most a few digits, as "24/7"."""
        rest = self.parts[last + 1 : last + 1 + _MOST_PARTS]
        if not rest or len(_digits(self.text[rest[0][0] : rest[-1][1]])) <= spare_digits:
            return True
        following = self._choices(last + 1, _MOST_PARTS).values()
        return any(_is_national(number) or _is_card(number, None) for number in following)


def _said(before: str) -> str | None:
    """What the text before a number says that it is. The word that stands nearest decides."""
    lower = before.lower()
    cues = [(found.start(), kind) for kind, cue in _CUES.items() for found in cue.finditer(lower)]
    start, kind = max(cues, default=(0, None))
    if kind in (PHONE, CARD) and re.fullmatch(rf"\w+(?:\.me/|\.|{_FILLER}){{0,9}}", lower[start:]):
        return _OTHER if any(kind == _OTHER for _, kind in cues) else kind
    return _OTHER if _CODE_BEFORE.search(before) or _AMOUNT_OR_LINK_BEFORE.search(lower) else kind


def _digits(number: str) -> str:
    return re.sub(r"\D", "", number)


def _is_card(number: str, said: str | None) -> bool:
    digits = _digits(number)
    if not (_CARD_LAYOUT.fullmatch(number) and _ISSUED.fullmatch(digits) and luhn.is_valid(digits)):
        return False
    # One number in ten passes Luhn's check, so an order's number or a barcode is not a card.
    return said == CARD or not (number.isdigit() and (said == _OTHER or ean.is_valid(digits)))


def _is_international(number: str) -> bool:
    with suppress(phonenumbers.NumberParseException):
        return phonenumbers.is_valid_number(phonenumbers.parse(f"+{_digits(number)}"))
    return False


@lru_cache(maxsize=4096)
def _is_national(number: str) -> bool:
    """Whether some country has this number, and writes it so. Under nine digits, many do."""
    digits, groups = _digits(number), re.findall(r"\d+", number)
    if _NORTH_AMERICAN.fullmatch(number):
        return True
    if "+" in number or not 9 + (len(groups) == 1) <= len(digits) <= 15 or _is_measure(number):
        return False
    if digits.startswith("00") and _is_international(digits[2:]):
        return True
    if len(groups) == 1 and (len(digits) > 11 or re.fullmatch(r"1\d{9}", digits)):
        # Barcodes and Unix times have these lengths.
        return len(digits) == 12 and not ean.is_valid(digits) and _is_international(digits)
    return any(
        "".join(usual) == digits and (len(groups) == 1 or usual == groups)
        for usual in _national_groupings(digits)
    )


def _may_be_phone(number: str, named: bool, near: bool) -> bool:
    """Whether it has a phone number's looks, as one with a slip or in an unusual grouping does."""
    groups, digits = re.findall(r"\d+", number), _digits(number)
    if "+" in number:
        return 9 <= len(digits) <= 15
    if len(digits) > 15 or _is_measure(number):
        return False
    if named and (len(digits) >= 9 or (near and (len(digits) == 8 or len(groups[-1]) >= 4))):
        return True
    # A part's number may end as 0502-000 or 40615-2 does; a phone's groups don't shrink so.
    if re.search(r"\D\d{4}\D\d{3}$|\D\d$", number) or (len(digits) > 11 and ean.is_valid(digits)):
        return False
    if number[0] in "0(" and 10 <= len(digits) <= 13:
        return True
    long_groups = len(groups) <= 3 and len(groups[-1]) >= 4 and number[0] != "1"
    return long_groups and 10 <= len(digits) <= 12 and any(_national_groupings(digits))


def _is_measure(number: str) -> bool:
    """Whether it is an amount, a version, some years, or sizes that rise in small steps."""
    values = [int(group) for group in re.findall(r"\d+", number)]
    steps = [after - before for before, after in pairwise(values)]
    is_list = len(steps) > 1 and (len(set(steps)) == 1 or all(0 < step <= 5 for step in steps))
    return (is_list and not number.lstrip("(").startswith("0")) or bool(_MEASURE.fullmatch(number))


def _national_groupings(digits: str) -> Iterator[list[str]]:
    """The groups of digits that each country which has such a number writes it in."""
    for code, pattern in _numbering_plans():
        if found := pattern.fullmatch(digits):
            zero = found["own"].startswith("0") or None
            number = PhoneNumber(code, int(found["own"]), italian_leading_zero=zero)
            for style in (PhoneNumberFormat.NATIONAL, PhoneNumberFormat.INTERNATIONAL):
                groups = re.findall(r"\d+", phonenumbers.format_number(number, style))
                yield groups if style == PhoneNumberFormat.NATIONAL else groups[1:]


@cache
def _numbering_plans() -> list[tuple[int, re.Pattern[str]]]:
    """Each country's code, and the pattern of its numbers. Parsing for each is 50 times slower."""
    plans = []
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        plan = PhoneMetadata.metadata_for_region(region)
        assert plan and plan.country_code
        kinds = (plan.mobile, plan.fixed_line, plan.toll_free)
        own = "|".join(filter(None, (kind.national_number_pattern for kind in kinds if kind)))
        prefix = plan.national_prefix_for_parsing
        if not prefix or plan.national_prefix_transform_rule:
            prefix = plan.national_prefix or ""
        pattern = re.compile(f"(?:{prefix})?(?P<own>{own})")
        plans.append((plan.country_code, pattern))
    return plans
