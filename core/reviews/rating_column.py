"""The rating's column: how much a column looks like it, where zero rules it out, and its scale."""

import math
import re

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError

from .choices import Choices, ColumnsError
from .context_columns import product_score
from .names import Column, fold, ideas, is_grouping, is_shops, quoted, words
from .profile import Profile, expected_ratings, sample_rows
from .ratings import Ratings, bare_ratings, rating_spans, read_ratings, spell
from .scale import Floats, Scale
from .table import Table

# Only the order of these matters, and the gaps that the deductions below can bridge.
_OVERALL, _PLAIN, _IMPLIED, _ASPECT, _UNREADABLE, _LABEL, _UNNAMED = 36, 32, 24, 20, 16, 14, 12
_TWO_CLASS, _UNORDERED_LABEL, _GUESS, _PROBABILITY, _UNORDERED, _EMPTY = 8, 6, 4, 3, 2, 1
_IF_FIXED, _IF_FRACTIONAL, _IF_SPARSE = 8, 6, 2
# Unknown words may be a rating if there are no more of them than a scale has steps.
_MOST_WORDS = 7
# Ratings take both sides if the rarer side has this share. Less may be slips.
_RARER_SIDE = 0.08
# The longest usual scale runs from 0 to 10.
MOST_ANSWERS = 11
_MISSING = "n/a"


def rating_score(p: Profile, others: list[Profile]) -> int:
    if p.inherited or p.listed or (p.words > 8 and p.rated < 0.5) or _is_something_else(p):
        return 0
    if p.filled.empty:
        return _EMPTY if p.name == {"rating"} else 0
    if p.ratings.scale is None or p.rated < 0.5:
        # A rating that cannot be read is reported, rather than passed over for a worse column.
        terse = p.words <= 3 and p.filled.nunique() <= 11 and not p.ratings.blank.all()
        plain = p.says("rating") and p.says_only("rating overall review")
        return _UNREADABLE if plain and (terse or p.rated >= 0.5) else _unordered_score(p)
    if _is_verdict(p):
        return _verdict_score(p)
    values = p.ratings.values[np.isfinite(p.ratings.values)]
    fractional = bool(np.any(values * 2 % 1))
    fixed = _is_fixed(p, others)
    if p.says("average") or (fixed and fractional):
        return 0
    score = (
        (_named_score(p) or _unnamed_score(p, values, others))
        - _IF_FIXED * (fixed and p.says("rating"))
        - _IF_FRACTIONAL * fractional
        - _IF_SPARSE * (len(values) < len(p.sample) / 2)
    )
    # Fractions between 0 and 1 are mostly a model's confidence.
    return min(score, _PROBABILITY) if fractional and values.max() <= 1 else score


def rating_scores(profiles: list[Profile]) -> dict[Profile, int]:
    """Each column's score. One that never varies gives way to any that could be the rating."""
    scores = {p: rating_score(p, profiles) for p in profiles}
    constant = [p for p in profiles if scores[p] and is_constant(p)]
    rivals = [p for p in profiles if scores[p] and p not in constant and len(p.filled)]
    for p in constant:
        # Words are more often one question, asked of every text, than its answer.
        some = [q for q in rivals if scores[q] > _GUESS or p.ratings.worded]
        plain = p.ratings.evident or p.says_only("rating overall verdict review author")
        if not plain or any(_displaces(q, p) for q in some):
            scores[p] = 0
    return scores


def is_constant(p: Profile) -> bool:
    """Whether more than two rows have a rating, and all the same."""
    known = p.ratings.values[np.isfinite(p.ratings.values)]
    return len(known) > 2 and not np.ptp(known)


def _displaces(rival: Profile, constant: Profile) -> bool:
    """In an export of only five stars, or only one, other ratings mostly lean the same way."""
    own, scale = constant.ratings.scale, rival.ratings.scale
    value = np.nanmax(constant.ratings.values)
    if own is None or scale is None or own.low < value < own.high:
        return True
    sides = pd.Series(scale.side(rival.ratings.values)).dropna()
    return bool(min((sides < 0).mean(), (sides > 0).mean()) >= _RARER_SIDE)


def same_rating(first: Profile, second: Profile) -> bool:
    """Whether two columns put the reviews in the same order, as 1 to 5 and 20 to 100 do."""
    ranks = _both(first, second).rank(method="dense")
    return len(ranks) > 0 and bool((ranks[0] == ranks[1]).mean() > 0.98)


def _both(first: Profile, second: Profile) -> pd.DataFrame:
    return pd.DataFrame({0: first.ratings.values, 1: second.ratings.values}).dropna()


def _is_something_else(p: Profile) -> bool:
    name = fold(str(p.heading))
    if p.says("predicted") and len(name.split()) <= 4:  # but a survey may ask what one suggests
        return True
    if p.says("count"):  # "number of stars" is a rating, and "number of ratings" is not
        return not (p.says_only("count rating") and re.search("st[ae]r|etoile|strel|stelle", name))
    if p.says("verdict") and "total" in words(p.heading):  # of labels or recommendations
        return True
    if p.says("rating overall verdict") and len(name.split()) > 4:  # a survey's question
        return False
    if p.says("reply") and is_shops(p.heading):
        return True
    return p.says("id date other") or (p.says("title text") and not p.says("rating"))


def _unordered_score(p: Profile) -> int:
    """A few words that come back again and again may be ratings in a language that is unknown."""
    few = 1 < len(p.distinct) <= _MOST_WORDS and p.variety <= 0.5
    if not (few and p.written and p.words <= 3 and 2 * len(p.filled) > len(p.sample)):
        return 0
    if p.says("rating verdict overall"):
        return _UNORDERED_LABEL
    unnamed = p.says_only("unknown review reply question") and not is_grouping(p.heading)
    return _UNORDERED if unnamed else 0


def _named_score(p: Profile) -> int:
    if p.says("rating overall") and p.says_only("rating overall review author reply"):
        if p.says("reply"):  # an annotator's response, but perhaps a mark for the shop's
            return _IMPLIED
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
    if not p.says_only("unknown reply question") or not usual or serial or counted or averaged:
        return 0
    # Stars beat a yes or no, but numbers that have nothing to do with it are not stars.
    verdicts = [q for q in others if q.says("verdict rating liked") and _is_verdict(q)]
    if verdicts and not any(_both(p, q).corr().loc[0, 1] > 0.3 for q in verdicts):
        return _GUESS
    return _UNNAMED if top == 5 else _UNNAMED - 1


def _is_verdict(p: Profile) -> bool:
    """Whether it has two classes, or two and a neutral one."""
    scale = p.ratings.scale if p.rated >= 0.5 else None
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


def check_choices(choices: Choices) -> None:
    ends, order = choices.scale, choices.rating_order
    if ends and not (math.isfinite(ends[1] - ends[0]) and 0 < ends[1] - ends[0] <= 1000):
        raise StarlintError(
            f"{ends[0]:g} to {ends[1]:g} is not a rating scale. "
            "Give the lowest rating and then the highest (--scale 1 5)."
        )
    if order and not 1 < len(order) == len(set(map(fold, order))):
        raise StarlintError(
            f"{quoted(order)} is no order of ratings. Give two or more different answers, from "
            "the worst to the best (--rating-order Poor Fair Good)."
        )


def suits(table: Table, column: Column, choices: Choices) -> bool:
    """Whether a scale or an order that was chosen for another file could be this one's."""
    chosen = read_ratings(table.cells[column], column, choices.scale, choices.rating_order or ())
    if chosen.scale is None:
        return False
    inside = ((chosen.values >= chosen.scale.low) & (chosen.values <= chosen.scale.high)).sum()
    tops = pd.Series([spell(cell).top for cell in table.cells[column].head(1000)]).dropna()
    stated_otherwise = len(tops) > 0 and chosen.scale.high not in tops.to_numpy()  # as in "4/5"
    return inside > 0.75 * (~chosen.blank).sum() and not stated_otherwise


def read_scale(
    table: Table,
    sizes: dict[str, int],
    column: Column,
    text: pd.Series,
    choices: Choices,
    notes: list[str],
    *,
    vouched: bool,
) -> tuple[Ratings, Scale]:
    """The ratings in `column`, and their scale.

    Args:
        table: The rows of all the files.
        sizes: How many of those rows each file has.
        column: The rating's column.
        text: Each row's text, which tells whether a 0 is a rating.
        choices: What the user overrides, now or from memory.
        notes: Gains whatever was assumed.
        vouched: Whether the scale was given for these very files, which says that they share it.
    """
    name = quoted([column])
    cells, heading = table.cells[column], table.heading(column)
    given = bool(choices.scale or choices.rating_order)
    ratings = read_ratings(cells, heading, choices.scale, choices.rating_order or ())
    if not given and _zero_is_unrated(ratings, text):
        cells = cells.mask(ratings.values == 0, _MISSING)
        ratings = read_ratings(cells, heading)
        notes.append(
            f'A 0 in {name} was taken for "not rated". If it is the worst rating, set the scale '
            "(--scale LOW HIGH)."
        )
    _check_readable(table, column, ratings, choices)
    if not vouched and not choices.rating_order and len(sizes) > 1:
        _check_one_scale(table, sizes, cells, heading)
    notes += _several_ratings(cells, name)
    known, scale = ratings.values[np.isfinite(ratings.values)], ratings.scale
    seen = (
        f"run from {known.min():g} to {known.max():g}" if np.ptp(known) else f"are all {known[0]:g}"
    )
    if scale is None:
        raise ColumnsError(
            f"The ratings in {name} {seen}, which is no usual scale. "
            "Give the scale (--scale LOW HIGH), or choose another column (--rating COLUMN).",
            "scale",
            (),
            table.cells,
        )
    named = ideas(heading) & {"rating", "overall", "verdict", "review"}
    if choices.rating is None and not (named or ratings.evident or ratings.worded):
        notes.append(f"The ratings were taken from {name}, going by its contents alone.")
    if scale.assumed or (not given and (known.min() < scale.low or known.max() > scale.high)):
        notes.append(
            f"The scale {scale.low:g} to {scale.high:g} is assumed: the ratings {seen}. "
            "If that is wrong, set the scale (--scale LOW HIGH)."
        )
    return ratings, scale


def _several_ratings(cells: pd.Series, name: str) -> list[str]:
    listed = cells[cells.str.endswith(("]", "}"))]
    differing = sum(len({cell[a:b] for a, b in rating_spans(cell)}) > 1 for cell in listed)
    note = f"Reviews with several ratings in {name} that differ: {differing:,}. The first is used."
    return [note] if differing else []


def _zero_is_unrated(ratings: Ratings, text: pd.Series) -> bool:
    """Whether rows rated 0 lack the texts that rated rows have, or have texts like any others."""
    zero, rated = ratings.values == 0, ratings.values > 0
    if not (ratings.scale and ratings.scale.low == 0 and ratings.scale.high >= 4 and rated.any()):
        return False
    written = (text != "").to_numpy()
    due = zero.sum() * written[rated].mean()
    if due >= 2 and 3 * written[zero].sum() <= due:
        return True
    if written[zero].sum() < 15:
        return False
    pools = (np.flatnonzero(kind & written) for kind in (zero, rated))
    rows = np.concatenate([pool[sample_rows(len(pool))] for pool in pools])
    given = ratings.values[rows]
    expected = pd.Series(expected_ratings(text.iloc[rows], np.where(given == 0, np.nan, given)))
    low = expected[(given > 0) & (given < ratings.scale.middle)]
    high = expected[given > ratings.scale.middle]
    told_apart = min(len(low), len(high)) >= 15 and high.mean() - low.mean() > high.std()
    return bool(told_apart and expected[given == 0].mean() > (low.mean() + high.mean()) / 2)


def _check_readable(table: Table, column: Column, ratings: Ratings, choices: Choices) -> None:
    """Asks for the order of a few answers if some are not understood."""
    filled = table.cells[column][~ratings.blank]
    unread = filled[np.isnan(ratings.values[~ratings.blank])]
    answers = bare_ratings(filled).unique().tolist()
    none = len(unread) == len(filled)
    some = ratings.worded and not choices.rating_order and len(unread) > 1 + len(filled) / 20
    if (none or some) and 1 < len(answers) <= MOST_ANSWERS:
        raise ColumnsError(
            f"{quoted([column])} holds answers that starlint cannot put in order: "
            f"{quoted(answers)}. List them from the worst to the best (--rating-order ANSWER "
            "ANSWER ...), or choose another column (--rating COLUMN).",
            "rating_order",
            answers,
            table.cells,
        )
    if none:
        raise ColumnsError(
            f"{quoted([column])} holds no ratings that starlint can read, such as 4, 4/5, ★★★★☆ "
            "or positive. Choose another column (--rating COLUMN), or turn it into numbers.",
            "rating",
            (),
            table.cells,
        )


def _check_one_scale(
    table: Table, sizes: dict[str, int], cells: pd.Series, heading: Column
) -> None:
    """Refuses files of which some stop at a top that others pass too often for it to be chance."""
    files: dict[float, list[tuple[str, Scale, Floats]]] = {}
    ends = np.cumsum(list(sizes.values()))
    for (file, size), end in zip(sizes.items(), ends, strict=True):
        own = read_ratings(cells.iloc[end - size : end], heading)
        known = own.values[np.isfinite(own.values)]
        if own.scale and (np.ptp(known) or own.scale.high >= 5):
            files.setdefault(own.scale.high, []).append((file, own.scale, known))
    ratings = {top: np.concatenate([known for *_, known in some]) for top, some in files.items()}
    for top in sorted(ratings)[:-1]:
        widest = ratings[max(ratings)]
        probability = ((widest <= top).sum() + 1) / (len(widest) + 2)
        if len(ratings[top]) * np.log(probability) < np.log(0.05):
            scales = [
                f"{f} runs from {s.low:g} to {s.high:g}"
                for some in files.values()
                for f, s, _ in some[:5]
            ]
            raise ColumnsError(
                f"The files are on different rating scales: {', '.join(scales)}. Audit them one "
                "by one or, if they do share a scale, give it (--scale LOW HIGH).",
                "scale",
                (),
                table.cells,
            )
