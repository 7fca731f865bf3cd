"""Finds adverts, links and referral codes, by adding up signs that are weak alone.

Links and codes are found in any language. The wording of adverts is mostly English.
"""

import re
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .corpus import Corpus
from .finding import Kind, flag
from .words import WordTable, matching, typical_words

_HOST = r"(?:^|[^@\w.-])[a-z0-9][\w.-]{2,}"
_DOT = r"(?:\.| ?[\[(](?:\.|dot)[\])] ?| dot )"
_ENDINGS = "com|net|org|io|co|biz|info|xyz|ru|cc|gg|tv|shop|store|site|online|club|vip"
_ADDRESS = rf"{_HOST}{_DOT}(?:{_ENDINGS})\b"
_CODE = r"(?-i:[A-Z][A-Z0-9-]{3,}\b|[A-Za-z]+\d\w*|\d+[A-Za-z]\w+|\d{5,})"
_REWARD = r"ref+[ea]\w*|promo\w*|invit\w+|coupon|discount|bonus|voucher|sign.?up|affiliate"
_MONEY = r"(?:[$€£₹]|\brs\.?) ?\d[\d,.]*k?|\d[\d,.]*k? ?(?:[$€£₹]|dollars|usd|euros|pounds|rupees)"
_LINK, _WEB, _WORDING = "a link", "a web address", "an advert's words"
_SIGNS: dict[str, tuple[float, str]] = {
    _LINK: (
        1,
        rf"https?://\S|\bwww{_DOT}[\w-]+{_DOT}[a-z]|\b(?:t|wa)\.me/|\bgoo\.gl/|\byoutu\.be/|"
        rf"{_HOST}\.(?:com|net|org|io|co|ly|gg|ee|link)/\w|"
        rf"{_HOST}\.[a-z]{{2,8}}/[\w/-]*(?:[a-z]\d|\d[a-z])|"
        rf"{_HOST}\.(?:xyz|biz|vip|icu|ru|cc)\b",
    ),
    "a referral code": (
        1,
        rf"\b(?:(?:{_REWARD}|my|use|enter|apply|with|type)\W+(?:the |this |my )?(?:code|coupon|id)|"
        rf"c[oó]digo(?: de \w+)?|cupom|cup[oó]n|gutscheincode|kodu\w*|referral|promo)"
        rf"(?: is| here)?\W{{1,6}}{_CODE}|"
        rf"\b(?:use|enter|click) my (?:(?:{_REWARD}) (?:code|link)|link|referral)\b|"
        rf"\b{_CODE}\W+(?:is )?my (?:(?:{_REWARD}) )?code\b|"
        r"\b(?:code|coupon)\W{1,3}(?-i:[A-Z]{3,}\d{1,4})\b|"
        r"\b(?:use|enter|type|apply) (?-i:[A-Z]{3,}\d{1,4}) (?:\w+ ){1,3}"
        r"(?:(?:checkout|coupon|promo|code|save|off)\b|\d+ ?%|[$€£₹])",
    ),
    "a plug": (
        1,
        r"\b(?:subscribe to|check out|visit|follow|head (?:over )?to) (?:my|our) (?:\w+ )?"
        r"(?:channel|blog|page|site|website|shop|store|instagram)\b|"
        r"\blink in (?:my |the )?(?:bio|profile)",
    ),
    _WEB: (0.75, _ADDRESS),
    "a call to act": (
        0.5,
        r"\b(?:visit|check(?:ed)?(?: out)?|follow|subscribe(?: to)?|join|see|watch|like|shop|"
        r"browse|try|download|go to|head (?:over )?to) (?:my|our) (?:\w+ ){0,2}(?:channel|page|"
        r"blog|site|"
        r"website|store|shop|profile|group|videos?|instagram|newsletter|podcast|app|course|link)\b|"
        r"\b(?:dm|pm|inbox|message|msg|text|whatsapp|contact|call|add|follow|ping) "
        r"(?:me|us|him|her) (?:on|at|for|now|today|via|if|to (?:get|learn|start|order|join))\b|"
        r"\b(?:contact|call|follow|e-?mail|message|text|visit|join) (?:us|our)\b|"
        r"\b(?:download|install|try|get) (?:\w+ ){1,3}(?:now|today)!?$|"
        r"\b(?:click|tap) (?:here|below|now|(?:on )?(?:the|this) link)|\blink in (?:my |the )?"
        r"(?:bio|profile)|\b(?:order|buy|shop|call|join|apply|register|sign up|book|act|claim|"
        r"subscribe|enrol+)(?: yours)? (?:now|today)\b|\bask me how|\bsubscribe\b|\bdm\b|"
        r"(?:^|[.!?:,-] ?)(?:just |please |pls )?(?:visit|go to|head to|check out|contact|"
        r"claim|register|acesse|visite|visita|besuche)\b|\bhit me up|\bget in touch\b",
    ),
    "a way to get in touch": (
        0.5,
        r"\b(?:whats ?app|telegram|wechat|snapchat|kik|onlyfans|discord)\b|(?:^|\s)@[a-z][\w.]{3,}|"
        r"\w@[\w-]+\.[a-z]{2}|\+\d[\d ()-]{8,}|\b\d{3}[-. ]\d{3}[-. ]\d{4}\b",
    ),
    "a promise of money": (
        0.5,
        rf"\b(?:earn\w*|mak(?:e|ing)|made|win|won|profits?|income) (?:\w+ ){{0,2}}(?:{_MONEY})|"
        rf"(?:{_MONEY})\+? ?(?:/|a |per |every |each )?(?:day|daily|week|hour)|"
        r"\b(?:passive|extra|daily) income|\bfinancial freedom|\bdouble your|\bget rich|"
        r"\b(?:earn|make|win) (?:easy |real |extra |quick )?(?:money|cash) "
        r"(?:online|fast|from|at home|every|daily)|"
        r"\bguaranteed (?:\w+ )?(?:returns?|profits?|income|results|approval)",
    ),
    "goods that spam sells": (
        0.5,
        r"\b(?:bitcoin|btc|crypto\w*|forex|binary options|casino|betting|jackpot|free spins|viagra|"
        r"cialis|escorts?|singles|followers|backlinks|seo|replicas?|wholesale|hacker|spell ?caster|"
        r"loans?|(?:diet|loss|keto) (?:pills|gummies)|work(?:ing)? from home|essays?|"
        r"trading (?:signals|expert|platform)|(?:5|five).star reviews|giveaway)\b",
    ),
    "a sales pitch": (
        0.5,
        r"\bour (?:company|team|agents|experts|services|products|showroom)\b|"
        r"\b(?:we|i) (?:offer|sell|supply|provide|ship)\b|\blimited (?:time|offer|spots|slots)|"
        r"\b(?:today|this week(?:end)?) only|"
        r"\bno (?:experience|credit check|prescription|deposit)|"
        r"\b(?:free|win an?) (?:\w+ )?(?:gift ?cards?|iphone|quote|consultation|e-?book|samples)|"
        r"\b(?:lowest|unbeatable|cheapest|factory) prices|\b(?:up to|get|save) \d\d ?%|"
        r"\d\d ?% off\b|"
        r"\b(?:worldwide shipping|ships? worldwide)|\bwhile (?:stocks?|supplies) last|"
        r"\byou(?:'ve| have)? (?:won |been selected)|\bcheap(?:er|est)? (?:\w+ ){0,2}at\b",
    ),
}
# Each counts a quarter, but not in a file that often has it, as one on a bank has "cash".
_SELLING_WORDS = """
    offer offers deal deals discount discounts promo coupon voucher bonus reward prize prizes
    win winner giveaway free cheap cheapest clearance sale bargain exclusive guaranteed
    unbeatable hurry expires limited midnight tonight instant instantly overnight click link bio
    visit subscribe channel blog website followers signup register checkout claim join apply
    earn income profit invest investment cash dollars prices rates clients customers licensed
    experts services legit secret opportunity congratulations shipping delivered wholesale bulk
    code quote estimate dm
""".split()  # noqa: SIM905
_USUAL_SPREAD, _LEAST_REVIEWS = 0.005, 10
# Honest reviews cite these, so a link to one is no sign.
_CITATION = (
    r"(?i)(?:https?://|\b)(?:\w+\.)?(?:amazon|imdb|wikipedia|youtube)\.(?:com|org|co\.uk|de)\b\S*"
)
# Signs meet by chance in a long review, so they must lie within this many sentences. Each word of
# the file's own subject there counts against the weak ones: "20% off this dress" is no advert.
_SENTENCES, _OWN_WORD = 3, 0.25
_ENDING = 300
"""Before a review's last so many characters, a link needs other signs: it may be a citation."""


def _find(corpus: Corpus) -> pd.DataFrame:
    texts, table = corpus.reviews.table["text"], corpus.words
    spread, listed = table.spread(), table.words.isin(_SELLING_WORDS).to_numpy()
    selling = listed & (spread <= _LEAST_REVIEWS + _USUAL_SPREAD * len(texts))
    doubtful = texts[_weigh(texts, table.total(selling)).sum(axis=1) >= 0.75]
    if doubtful.empty:
        return flag(doubtful.index, 0, "")
    own = typical_words(spread, len(texts), corpus.general) & ~listed
    doubtful = _without_familiar_sites(doubtful, pd.Series(spread, table.words))
    signs = _weigh_passages(doubtful, table.words[selling], table.words[own])
    signs = signs[signs["weight"] >= 1].sort_values("weight", ascending=False, kind="stable")
    signs = signs[~signs.index.duplicated()]
    weight = signs.pop("weight")
    reasons = [f"Has {', '.join(signs.columns[row > 0])}." for row in signs.to_numpy()]
    return flag(signs.index, 1 - 0.4**weight, pd.Series(reasons, signs.index))


def _without_familiar_sites(texts: pd.Series, spread: pd.Series) -> pd.Series:
    """Drops the ending from the shop's own address: a name that most reviews write without it."""
    address = re.compile(rf"(?<![\w.@/])(\w+)\.(?:{_ENDINGS})\b(?!/)", re.IGNORECASE)
    named = texts.str.lower().map(address.findall).explode().value_counts()
    familiar = set(named.index[spread.reindex(named.index) > 2 * named + _LEAST_REVIEWS])
    return texts.map(
        partial(address.sub, lambda site: site[1] if site[1].lower() in familiar else site[0])
    )


def _weigh_passages(texts: pd.Series, selling: pd.Series, own: pd.Series) -> pd.DataFrame:
    """A line for each passage, with its signs and their `weight` together."""
    passages = texts.map(_passages).explode().astype("str")
    words, ends = WordTable.of(passages), texts[passages.index].str.slice(-_ENDING)
    signs = _weigh(passages, words.total(words.words.isin(selling)))
    # A review that merely mentions a site has no "at" before it, and does not end on it.
    pointed = matching(ends, rf"(?i)\b(?:at|on){_ADDRESS}|{_ADDRESS}\W*$")
    address = signs[_WEB].mask((signs[_WEB] > 0) & pointed, 1)
    signs[_WEB] = address.where(signs[_LINK] == 0, 0)
    pairs = zip(passages, ends, strict=True)
    late = np.array([passage[-_ENDING // 2 :] in end for passage, end in pairs])
    for sign in (_LINK, _WEB):
        signs[sign] = np.minimum(signs[sign], np.where(late, 1, 0.5))
    together = signs.sum(axis=1) - _OWN_WORD * words.total(words.words.isin(own))
    return signs.assign(weight=np.maximum(together, signs.drop(columns=_WORDING).max(axis=1)))


def _passages(text: str) -> list[str]:
    """Every run of up to `_SENTENCES` sentences."""
    sentences = re.split(r"(?<=[.!?])\s+|\n|<br ?/?>", text)
    runs = product(range(len(sentences)), range(1, _SENTENCES + 1))
    return list(dict.fromkeys(" ".join(sentences[at : at + count]) for at, count in runs))


def _weigh(texts: pd.Series, selling_words: np.ndarray) -> pd.DataFrame:
    """The weight of each sign in each text. A passage whose signs reach 1 is spam."""
    cited = pc.replace_substring_regex(pa.array(texts, pa.large_string()), _CITATION, " ")
    texts = pd.Series(pd.array(cited, dtype="str"), texts.index)
    signs = {sign: weight * matching(texts, f"(?i){p}") for sign, (weight, p) in _SIGNS.items()}
    signs[_WORDING] = selling_words / 4
    return pd.DataFrame(signs, texts.index, dtype=float)


SPAM = Kind(
    "spam",
    "Spam",
    "An advert, a link or a referral code. An honest review can hold a link, so read before you "
    "drop.",
    "Is this an advert, a link or a referral?",
    _find,
)
