"""How much a column looks like the review's own rating. Zero rules it out."""

import re

import numpy as np
import pandas as pd

from .context_columns import product_score
from .names import fold
from .profile import Profile

# Only the order of these matters, and the gaps that the deductions below can bridge.
_OVERALL, _PLAIN, _IMPLIED, _ASPECT, _UNREADABLE, _LABEL, _UNNAMED = 36, 32, 24, 20, 16, 14, 12
_TWO_CLASS, _GUESS, _EMPTY = 8, 4, 1
_IF_FIXED, _IF_FRACTIONAL, _IF_SPARSE = 8, 6, 2


def rating_score(p: Profile, others: list[Profile]) -> int:
    if p.inherited or (p.words > 8 and p.rated < 0.5) or _is_something_else(p):
        return 0
    if p.filled.empty:
        return _EMPTY if p.name == {"rating"} else 0
    if p.ratings.scale is None or p.rated < 0.5:
        # A rating that cannot be read is reported, rather than passed over for a worse column.
        terse = p.words <= 3 and p.filled.nunique() <= 11 and not p.ratings.blank.all()
        plain = p.says("rating") and p.says_only("rating overall review")
        return _UNREADABLE if plain and (terse or p.rated >= 0.5) else 0
    if _is_verdict(p):
        return _verdict_score(p)
    values = p.ratings.values[np.isfinite(p.ratings.values)]
    fractional = bool(np.any(values * 2 % 1))
    fixed = _is_fixed(p, others)
    if p.says("average") or (fixed and fractional):
        return 0
    return (
        (_named_score(p) or _unnamed_score(p, values, others))
        - _IF_FIXED * (fixed and p.says("rating"))
        - _IF_FRACTIONAL * fractional
        - _IF_SPARSE * (len(values) < len(p.sample) / 2)
    )


def same_rating(first: Profile, second: Profile) -> bool:
    """Whether two columns put the reviews in the same order, as 1 to 5 and 20 to 100 do."""
    ranks = _both(first, second).rank(method="dense")
    return len(ranks) > 0 and bool((ranks[0] == ranks[1]).mean() > 0.98)


def _both(first: Profile, second: Profile) -> pd.DataFrame:
    return pd.DataFrame({0: first.ratings.values, 1: second.ratings.values}).dropna()


def _is_something_else(p: Profile) -> bool:
    name = fold(str(p.heading))
    if p.says("count"):  # "number of stars" is a rating, and "number of ratings" is not
        return not (p.says_only("count rating") and re.search("st[ae]r|etoile|strel|stelle", name))
    if p.says("rating overall verdict") and len(name.split()) > 4:  # a survey's question
        return False
    return p.says("reply id date other") or (p.says("title text") and not p.says("rating"))


def _named_score(p: Profile) -> int:
    if p.says("rating overall") and p.says_only("rating overall review author"):
        return _OVERALL if p.says("overall review") else _PLAIN
    if p.says("overall") or (p.says("verdict") and p.ratings.scale and p.ratings.scale.high == 10):
        return _PLAIN - 4  # the second asks "How likely are you to recommend us?"
    if p.says("rating"):
        return _ASPECT + 2 * p.says_only("product rating review")
    if p.says("verdict") or p.ratings.worded:
        return _LABEL
    # Bewertung and valoración mean both a review and a rating.
    called_review = p.says("review") and p.says_only("review author product")
    return _IMPLIED if p.ratings.evident or called_review else 0


def _unnamed_score(p: Profile, values: np.ndarray, others: list[Profile]) -> int:
    top = p.ratings.scale.high if p.ratings.scale else 0
    usual = top <= 10 or bool(np.all(values % 10 == 0))
    serial = len(values) > 2 and values[0] <= 1 and bool(np.all(np.diff(values) == 1))
    # Counts thin out after 0, while the ratings beside a 0 for "not rated" lean high.
    counted = np.mean(values == 0) >= 0.4 and 2 * values.sum() <= top * np.count_nonzero(values)
    averaged = np.mean(np.round(values * 100) % 10 > 0) > 0.5
    if not p.says_only("unknown") or not usual or serial or counted or averaged:
        return 0
    # Stars beat a yes or no, but numbers that have nothing to do with it are not stars.
    verdicts = [q for q in others if q.says("verdict rating liked") and _is_verdict(q)]
    if verdicts and not any(_both(p, q).corr().loc[0, 1] > 0.3 for q in verdicts):
        return _GUESS
    return _UNNAMED if top == 5 else _UNNAMED - 1


def _is_verdict(p: Profile) -> bool:
    """Whether it has two classes, or two and a neutral one."""
    scale = p.ratings.scale if p.words <= 8 and p.rated >= 0.5 else None
    return scale is not None and (
        len(scale.values()) == 2 or (p.ratings.worded and scale.high == 1)
    )


def _verdict_score(p: Profile) -> int:
    if p.says("rating overall") or p.name == {"review"}:
        return _TWO_CLASS + 2 * p.says_only("rating overall review author verdict")
    if p.says("verdict liked"):
        return _TWO_CLASS + p.says_only("verdict liked review")
    # Under any other name, yes and no answer another question, such as "verified".
    flag = isinstance(p.column, str) and p.share(r"(?i)true|false|\w{1,3}|nein|[01]\.0") > 0.5
    labels = not flag or p.share("(?i)pos|neg|[12]") > 0.9
    return _GUESS if labels and p.filled.nunique() > 1 else 0


def _is_fixed(p: Profile, others: list[Profile]) -> bool:
    """Whether the value may be the product's: it never varies among a product's reviews."""
    if p.filled.nunique() == 1:
        return len(p.filled) > 2
    named = (q for q in others if q.says("product site name title"))
    return any(
        len(p.sample) - q.sample.nunique() >= 5
        and product_score(q, others) >= 4
        and p.is_fixed_by(q)
        for q in named
    )
