"""Settles the scale of the rating column, and says what was assumed or must be asked."""

import math

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError

from .choices import Choices, ColumnsError
from .gathering import Gathered
from .names import Column, fold, ideas, quoted
from .profile import expected_ratings, sample_rows
from .ratings import Ratings, read_ratings
from .scale import Floats, Scale
from .table import Table

MOST_ANSWERS = 11
_MISSING = "n/a"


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
    own = read_ratings(table.cells[column], table.heading(column)).scale
    if chosen.scale is None:
        return False
    inside = ((chosen.values >= chosen.scale.low) & (chosen.values <= chosen.scale.high)).sum()
    sure = own and not (own.assumed or own.labels) and inside >= 30
    return inside > 0.75 * (~chosen.blank).sum() and not (
        own and sure and own.high != chosen.scale.high
    )


def read_scale(
    gathered: Gathered, column: Column, text: pd.Series, choices: Choices, notes: list[str]
) -> tuple[Ratings, Scale]:
    table, name = gathered.table, quoted([column])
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
    if not given and len(gathered.sizes) > 1:
        _check_one_scale(gathered, cells, heading)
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
    answers = filled.str.strip().unique().tolist()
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


def _check_one_scale(gathered: Gathered, cells: pd.Series, heading: Column) -> None:
    """Refuses files of which some stop at a top that others pass too often for it to be chance."""
    files: dict[float, list[tuple[str, Scale, Floats]]] = {}
    ends = np.cumsum(list(gathered.sizes.values()))
    for (file, size), end in zip(gathered.sizes.items(), ends, strict=True):
        own = read_ratings(cells.iloc[end - size : end], heading)
        known = own.values[np.isfinite(own.values)]
        if own.scale and (np.ptp(known) or own.scale.high >= 5):
            files.setdefault(own.scale.high, []).append((file, own.scale, known))
    ratings = {top: np.concatenate([known for *_, known in some]) for top, some in files.items()}
    for top in sorted(ratings)[:-1]:
        widest = ratings[max(ratings)]
        chance = ((widest <= top).sum() + 1) / (len(widest) + 2)
        if len(ratings[top]) * np.log(chance) < np.log(0.05):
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
                gathered.table.cells,
            )
