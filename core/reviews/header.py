"""Where a table begins: under a title, at a header, or straight away with a review."""

import re
from collections.abc import Sequence
from statistics import median_low

from .names import fold, ideas
from .ratings import Spelling, spell

Row = Sequence[str]

# How far down a header is looked for, in rows that are not empty.
_DEPTH = 30


def filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def find_start(rows: Sequence[Row]) -> tuple[int, bool]:
    """The first row that is not a title, and whether it is a header."""
    counts = [filled(row) for row in rows]
    used = [i for i, count in enumerate(counts) if count]
    if not used:
        return 0, False
    usual = median_low(counts[i] for i in used[len(used) // 2 :])
    best: tuple[int, int, int] | None = None
    past_data = False
    for i in used[:_DEPTH]:
        roles = _roles(rows[i])
        named = roles >= {"text", "rating"}
        has_values = any(_is_value(cell) for cell in rows[i])
        wide = counts[i] >= min(max(2, usual * 0.6), max(counts))
        if wide and (
            named or not (past_data or has_values or _repeats(rows[i], rows[i + 1 :], roles))
        ):
            rank = (len(roles), counts[i], -i)
            best = max(best or rank, rank)
        past_data |= has_values and counts[i] >= usual and (best is not None or usual == 2)
    if best:
        return -best[2], True
    first = next((i for i in used[:_DEPTH] if any(map(_is_rating, rows[i]))), used[0])
    titled = all(counts[i] == 1 and rows[i][0].strip() for i in used if i < first)
    return (first if titled else used[0]), False


def _roles(row: Row) -> set[str]:
    """What the cells that are wholly column names stand for."""
    roles = set()
    for name in (ideas(cell) for cell in row if len(cell) < 60):
        if "unknown" not in name:
            roles |= name & {"product", "author", "date", "title"}
            if name & {"rating", "overall", "verdict"}:
                roles.add("rating")
            elif name & {"text", "review", "liked", "disliked"}:
                roles.add("text")
    return roles if not any(map(_is_number, row[:2])) or len(roles) > 2 else roles - {"text"}


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?\d[\d.,:/TZ+ -]*", cell.strip()))


def _is_rating(cell: str) -> bool:
    return spell(cell) != Spelling()


def _is_value(cell: str) -> bool:
    return _is_number(cell) or spell(cell).value >= 0 or len(cell) > 300


def _repeats(row: Row, below: Sequence[Row], roles: set[str]) -> bool:
    """Whether a row of words reads like those below it, as "positive, Lovely" does."""
    others = [other for other in below[:_DEPTH] if list(other) != list(row)]
    for position, cell in enumerate(row):
        column = [other[position] for other in others if position < len(other)]
        if cell.strip() and fold(cell) in map(fold, column):
            return True
        if _is_rating(cell) and "text" not in roles and any(map(_is_rating, column)):
            return True
    return False
