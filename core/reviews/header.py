"""Where a table begins: under a title, at a header, or straight away with a review."""

import re
from collections.abc import Sequence
from statistics import median_low

from .names import ideas
from .ratings import Spelling, spell

Row = Sequence[str]

# How far down a header is looked for, in rows that are not empty.
_DEPTH = 30


def filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def find_header(rows: Sequence[Row]) -> tuple[int, int]:
    """The first row that is not a title, and how many rows of header begin there."""
    counts = [filled(row) for row in rows]
    used = [i for i, count in enumerate(counts) if count]
    if not used:
        return 0, 0
    usual = median_low(counts[i] for i in used[len(used) // 2 :])
    headers = []
    past_data = False
    for i in used[:_DEPTH]:
        roles = _roles(rows[i])
        if counts[i] < min(max(2, usual * 0.6), max(counts)) and not roles >= {"text", "rating"}:
            continue
        named = roles >= {"text", "rating"} or (i == used[0] and _is_numbering(rows[i]))
        if named or not (past_data or _is_data(rows[i], rows[i + 1 :], roles)):
            headers.append((len(roles), counts[i], -i))
        else:
            past_data |= counts[i] >= usual
    if headers:
        return _whole_header(rows, -max(headers)[2])
    first = next((i for i in used[:_DEPTH] if any(map(_is_rating, rows[i]))), used[0])
    titled = all(counts[i] == 1 and rows[i][0].strip() for i in used if i < first)
    return (first if titled else used[0]), 0


def _whole_header(rows: Sequence[Row], found: int) -> tuple[int, int]:
    """A survey puts codes above its questions, and kinds of answer or import ids below them."""
    asks = any("?" in cell or cell.count(" ") > 3 for cell in rows[found])
    coded = found > 0 and asks and filled(rows[found - 1]) >= filled(rows[found])
    start, end = found - (coded and not any(map(_is_number, rows[found - 1]))), found + 1
    while end < min(start + 3, len(rows) - 1) and _labels_values(rows[end], rows[end + 1 :]):
        end += 1
    return start, end - start


def _labels_values(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row holds no value, but labels where the rows below have numbers or ratings."""
    if any(_is_number(cell) or _is_rating(cell) for cell in row):
        return False
    labels = []
    for position, cell in enumerate(row):
        column = [r[position] for r in below[:_DEPTH] if position < len(r) and r[position].strip()]
        values = sum(_is_number(other) or _is_rating(other) for other in column)
        if len(cell.strip()) > 4 and cell not in column and 2 * values >= len(column) > 0:
            labels.append(cell)
    asking = any("?" in cell or cell.startswith('{"') or "reply" in ideas(cell) for cell in labels)
    return asking or (len(labels) > 1 and not any(cell.endswith((".", "!")) for cell in row))


def _roles(row: Row) -> set[str]:
    """What the cells that are wholly column names stand for."""
    roles: set[str] = set()
    for name in (ideas(cell) for cell in row if len(cell) < 60 and not _is_rating(cell)):
        if "unknown" not in name:
            roles |= name & {"product", "author", "date", "title"}
            if name & {"rating", "overall", "verdict"}:
                roles.add("rating")
            elif name & {"text", "review", "liked", "disliked"}:
                roles.add("text")
    return roles if not any(map(_is_number, row[:2])) or len(roles) > 2 else roles - {"text"}


def _is_numbering(row: Row) -> bool:
    """The header that pandas writes for columns without names."""
    cells = [cell for cell in row if cell]
    return len(cells) > 1 and cells == [str(position) for position in range(len(cells))]


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?\d[\d.,:/TZ+ -]*", cell.strip()))


def _is_rating(cell: str) -> bool:
    return spell(cell) != Spelling()


def _is_data(row: Row, below: Sequence[Row], roles: set[str]) -> bool:
    """Whether a row holds values, or reads like those below it, as "positive,Lovely" does."""
    others = [other for other in below[:_DEPTH] if list(other) != list(row)]
    for position, cell in enumerate(map(str.strip, row)):
        column = [other[position].strip() for other in others if position < len(other)]
        sentence = len(cell) > 300 or (
            not roles and cell.endswith((".", "!")) and cell.count(" ") > 1
        )
        # A survey's second header row repeats some of the first.
        repeated = cell and cell in column[len(others) > 3 :]
        if sentence or _is_number(cell) or spell(cell).value >= 0 or repeated:
            return True
        if (
            _is_rating(cell)
            and "text" not in roles
            and 2 * sum(map(_is_rating, column)) > len(column)
        ):
            return True
    return False
