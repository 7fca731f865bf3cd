"""Finds texts that send the reader elsewhere: by a link, a referral code or a plug.

An advert that does none of these is not looked for, as wording alone can't tell it from praise.
Links and codes are found in any language, and plugs in English.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from starlint.core.reviews.languages import general_frequencies

from .finding import Corpus, Kind, flag
from .words import matching

_HOST = r"(?:^|[^@\w.-]|\.\.)((?:[\w-]{1,30}\.){0,3}[a-z0-9][\w-]{1,60})"
_DOT = r"(?:\.| ?[\[(](?:\.|dot)[\])] ?| dot )"
_ENDINGS = "com|net|org|io|co|biz|info|gg|tv|shop|store|site|online|club"
_LINK = (
    rf"https?://\S+|\bwww{_DOT}[\w-]{{1,60}}{_DOT}[a-z]|\b(?:t|wa)\.me/|\bgoo\.gl/|\byoutu\.be/|"
    rf"{_HOST}(?:\.(?:com|net|org|io|co|ly|gg|ee|link)/\w|\.(?:xyz|biz|vip|icu|ru|cc)\b|"
    r"\.[a-z]{2,8}/[\w/-]{0,60}(?:[a-z]\d|\d[a-z]))"
)
_ADDRESS = rf"{_HOST}(?:{_DOT}(?:{_ENDINGS})| \. ?com)\b"
_CITATION = r"\S{0,20}\b(?:amazon|imdb|wikipedia|youtube)\.(?:com|org|co\.uk|de)\b\S*"

_REWARD = (
    r"r[ae]{1,2}f{1,2}[ea](?:r{1,2}(?:[ae]l)?|la?)|promo(?:code)?|invit\w{1,6}|coupon|voucher|"
    r"reward|cupom|cup[oó]n|gutschein\w{0,4}|davet|parrain\w{0,4}"
)
_SAVING = r"\b(?:discount|bonus|sign.?up|checkout|save|off)\b"
_CODE, _USE = r"code|c[oó]digo|kod[eu]?", r"use|enter|apply|type"
_OFFERED = rf"\b(?:{_REWARD}|(?:{_USE}|my|with|{_SAVING})\W{{1,3}}(?:\w+ )?(?:{_CODE}))\b"
_TOKEN = r"\b(?:(?-i:[A-Z0-9]{4,16})|[a-z]{1,12}\d[a-z0-9]{1,12}|\d{1,6}[a-z]\w{0,8}\d)\b"
_NAME_WITH_DIGITS = r"(?-i:\b[A-Z]{3,12}\d[A-Z0-9]{0,8}\b)"
_OTHER_CODE = r"\b(?:error|pin|zip|post|order)\W+(?:code\W+)?$"
_FAILED = r"\b(?:expired|invalid)\b|(?:n['’]t|not|never) (?:work|appl|accept)"
_AMOUNT = r"^(?:\d+(?:rs|inr|usd)|(?:rs|inr|usd)\d+|\d{1,4}|\d{11,})$"

_CHANNEL = r"chann?el+|v?blog|podcast|newsletter|(?:web ?)?site|etsy|youtube|yt|twitch|patreon"
_WORK = r"vid(?:[ei]o)?s?|music|songs?|covers?|tracks?|playlist|link|bio"
_MESSENGER = (
    r"whats ?app|telegram|wechat|snap(?:chat)?|kik|discord|insta(?:gram)?|ig|twitter|tiktok"
)
_SUBSCRIBE, _PLEASE = r"su[bcs]{1,2}c?ri[bv]e", r"(?:please|pl[sz]{1,4})"
_MINE = r" (?:my|our) (?:\w+ ){0,2}"
_PLUG = (
    r"\b(?:(?:check|watch|see|read|browse|look at|listen to|go to|head(?: over)? to)"
    rf"{_MINE}(?:{_CHANNEL})|(?:check|watch|listen to|click(?: on)?){_MINE}(?:{_WORK})|"
    rf"(?:(?:sub|{_SUBSCRIBE})(?: to| in)?|check ?out|visit|follow|join){_MINE}"
    rf"(?:{_CHANNEL}|{_WORK}|{_MESSENGER}|page|profile|group|server|shop|store|course)|"
    rf"(?:sub|{_SUBSCRIBE})(?: to)? (?:me|us|back)|{_PLEASE}\W+(?:\w+ )?{_SUBSCRIBE}|"
    rf"{_SUBSCRIBE}\W+(?:\w+ )?{_PLEASE}|(?:like|share|comment|out)(?:,| and| &) {_SUBSCRIBE}|"
    rf"{_SUBSCRIBE}(?:,| and| &)? (?:like|share)|follow @\w+|check (?:me|us) out|"
    r"(?P<bare>(?:follow|dm|inbox) (?:me|us))|link (?:is )?in (?:my |our |the )?(?:bio|profile)|"
    r"(?:message|msg|text|contact|add|find|reach|ping|hit) (?:me|us|him|her)(?: up)? "
    rf"(?:on|via|at) (?:{_MESSENGER}))\b"
)
# After one of these, the words of a plug tell a story, as in "I can't follow my page".
_TELLING = (
    r"(?:\b(?:i|we|they|he|she|who|that|people|friends?|to|not|never|cannot|cant|dont|can|could|"
    r"will|would|ll|even|only|when|then|or)|n['’]t) $"
)
_ASKING = r"\b(?:(?:sure|free|forget|remember|care|welcome) to|(?:you|u) (?:can|could|would)) $"
_CONTACT = (
    r"\b(?:whats ?app|telegram|wechat|kik|click (?:here|below))\b|"
    r"\w@[\w-]{1,60}\.[a-z]{2}|\+\d[\d ()-]{8}|\b\d{3}[-. ]\d{3}[-. ]\d{4}\b"
)
_MONEY = r"(?:[$€£₹]|\brs\.?) ?\d[\d,.]{0,9}k?|\d[\d,.]{0,9}k? ?(?:[$€£₹]|dollars|usd|euros)"
_PITCH = (
    rf"\b(?:earn\w{{0,3}}|mak(?:e|ing)|made|profits?) (?:\w+ ){{0,2}}(?:{_MONEY})|"
    r"\b(?:(?:passive|extra|daily) income|double your|get rich|guaranteed|(?:we|i) (?:offer|sell)|"
    r"we (?:supply|provide)|limited (?:time|offer|spots)|claim your|"
    r"(?:order|buy|call|join|book) (?:now|today)|"
    r"bitcoin|btc|crypto|forex|casino|betting|viagra|escorts?|followers|backlinks|"
    r"replicas?|wholesale|hacker|spell ?caster|work from home|(?:5|five).star reviews)\b"
)
_NEAR = 120  # characters between two signs that count together
_ENDING = 300  # the last characters of a long review, where it signs off
_WORD = 1e-7  # A token with this share of the language is a word, and no code.
_USUAL_SPREAD = 0.005  # A word in this share of the reviews belongs to the file's subject.
_LEAST_REVIEWS = 10  # A word in fewer is never usual, however small the file.


def _find(corpus: Corpus) -> pd.DataFrame:
    # As typed, since the models' text has lost the addresses of HTML links.
    texts = corpus.reviews.table["text"].str.replace("[ \xa0]{2,}", " ", regex=True)
    # Arrow reads all texts, so that Python reads only the few that may hold something.
    may_hold = matching(texts, f"(?i){_LINK}|{_ADDRESS}|{_PLUG}|{_NAME_WITH_DIGITS}")
    for one, other in ((_CONTACT, _PITCH), (_OFFERED, _TOKEN)):
        some = matching(texts, f"(?i){one}")
        may_hold[some] |= matching(texts[some], f"(?i){other}")
    signs = _Signs(corpus, texts[may_hold])
    found = {review: list(signs.of(text)) for review, text in signs.texts.items()}
    reasons = pd.Series({r: f"Has {' and '.join(s)}." for r, s in found.items() if s}, dtype="str")
    return flag(reasons.index, pd.Series({r: 1 - 0.3 ** len(s) for r, s in found.items()}), reasons)


@dataclass(frozen=True)
class _Signs:
    """Reads the doubtful `texts` of a file, in the light of the words that the file uses."""

    corpus: Corpus
    texts: pd.Series

    def of(self, text: str) -> Iterator[str]:
        if self._has_link(text):
            yield "a link"
        if self._has_code(text):
            yield "a referral code"
        if any(_is_plug(found) for found in _each(_PLUG, text)):
            yield "a plug"
        elif any(self._has_pitch(_around(found)) for found in _each(_CONTACT, text)):
            yield "an offer with a way to get in touch"

    def _has_link(self, text: str) -> bool:
        """In a long review, a link may be a citation, so it must end the review or be pushed."""
        if len(text) > _ENDING:
            text = re.sub(_CITATION, " ", text, flags=re.IGNORECASE)
        links = list(_each(_LINK, text))
        # A review that merely mentions a site has no "at" before it, and does not end on it.
        for found in _each(_ADDRESS, text):
            before, after = _before(found, 20, 1), text[found.end() : found.end() + _NEAR]
            pointed = _has(r"\b(?:at|on|visit|go to|try|out|see)\W+$|[:>]\W*$", before)
            pushed = pointed or not _has(r"\w", after) or self._is_pushed(found)
            if pushed and not self._is_familiar(found[1].lower()):
                links.append(found)
        return any(len(text) - found.end() < _ENDING or self._is_pushed(found) for found in links)

    def _is_pushed(self, link: re.Match[str]) -> bool:
        near = _around(link)
        return self._has_pitch(near) or _has(rf"\bvisit\b|\b(?:my|our) (?:{_CHANNEL})\b", near)

    def _is_familiar(self, site: str) -> bool:
        """Whether it is the shop's own, a name that most reviews write without its ending."""
        named = self._sites.get(site, 0)
        return site == "amazon" or self._spread.get(site, 0) > 2 * named + _LEAST_REVIEWS

    def _has_code(self, text: str) -> bool:
        """Many reviews talk of codes. These give one."""
        listed = general_frequencies(self.corpus.language)
        return any(
            listed.get(found[0].lower(), 0) < _WORD and _is_code(found)
            for found in _each(_TOKEN, text)
        )

    def _has_pitch(self, text: str) -> bool:
        """A word that the file often has, as one on a wallet has "bitcoin", is no pitch."""
        usual = _LEAST_REVIEWS + _USUAL_SPREAD * len(self.corpus.reviews)
        return any(self._spread.get(found[0].lower(), 0) <= usual for found in _each(_PITCH, text))

    @cached_property
    def _spread(self) -> pd.Series:
        return pd.Series(self.corpus.words.spread(), self.corpus.words.words)

    @cached_property
    def _sites(self) -> pd.Series:
        """How often each name is written as an address."""
        named = (found[1].lower() for text in self.texts for found in _each(_ADDRESS, text))
        return pd.Series(list(named), dtype="str").value_counts()


def _is_code(token: re.Match[str]) -> bool:
    """It is called one, or else has the look of one and is offered or stands alone."""
    before, near = _before(token, 40), _around(token, 60)
    if _has(_AMOUNT, token[0]) or _has(_OTHER_CODE, before) or _has(_FAILED, near):
        return False
    called = _has(rf"(?:{_REWARD}|{_CODE})(?: is| here| id)?\W{{1,6}}$", before)
    if token[0].isdecimal():
        return _has(rf"\b(?:{_CODE})\W{{1,6}}$", before) and _has(_OFFERED, before)
    if not re.fullmatch(_NAME_WITH_DIGITS, token[0]):
        return called and _has(_OFFERED, before)
    used = _has(rf"\b(?:{_USE}) $", before) and _has(_SAVING, near)
    alone = len(token[0]) >= 8 and not _has(r"\w", near.replace(token[0], ""))
    return called or used or alone or (len(token[0]) >= 6 and _has(_OFFERED, near))


def _is_plug(found: re.Match[str]) -> bool:
    before = _before(found, 20)
    if _has(_TELLING, before) and not _has(_ASKING, before):
        return False
    # "Strangers follow me" is a complaint. A request opens a sentence, begs, or says where.
    opens = _has(r"(?:^|[^\w\s]|\band)\s*$", before)
    where = _has(rf"{_PLEASE}|@\w|\b(?:me|us) (?:on|for)\b", _around(found, 20))
    return not found["bare"] or opens or where or len(found.string) < 40


def _each(pattern: str, text: str) -> Iterator[re.Match[str]]:
    return re.finditer(pattern, text, re.IGNORECASE)


def _has(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text, re.IGNORECASE))


def _before(found: re.Match[str], reach: int, group: int = 0) -> str:
    return found.string[max(0, found.start(group) - reach) : found.start(group)]


def _around(found: re.Match[str], reach: int = _NEAR) -> str:
    return found.string[max(0, found.start() - reach) : found.end() + reach]


SPAM = Kind(
    "spam",
    "Spam",
    "The text sends the reader elsewhere: by a link, a referral code, or a plug such as “follow "
    "me”. An honest review can hold a link, so read before you drop.",
    "Is this a link, a referral or a plug?",
    _find,
)
