"""Which column holds what. Each role scores every column from its name and its contents."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from .choices import Choices, ColumnsError
from .context_columns import author_score, date_score, product_score
from .names import Column, find_column, fold, quoted
from .profile import Profile, profile_columns
from .rating_column import rating_score, same_rating
from .scale import Floats
from .table import Table
from .text_columns import (
    NAMED_BODY,
    are_siblings,
    body_score,
    is_prose,
    is_side,
    names_things,
    same_text,
    title_score,
)


@dataclass(frozen=True)
class Roles:
    text: tuple[Column, ...]
    rating: Column
    product: Column | None
    date: Column | None
    author: Column | None
    passed_over: tuple[Column, ...]  # columns that might have been part of the text


def find_roles(table: Table, choices: Choices) -> Roles:
    """The user's choices, and the best column left for every other role."""
    text = tuple(dict.fromkeys(_named(name, "text", table) for name in choices.text or ()))
    given: dict[str, Column | None] = {
        role: None if name == "" else _named(name, role, table)
        for role in ("rating", "product", "date", "author")
        if (name := getattr(choices, role)) is not None
    }
    profiles = profile_columns(table)

    def free() -> list[Profile]:
        return [p for p in profiles if p.column not in (*text, *given.values())]

    rating = given.get("rating")
    if rating is None:
        rating = given["rating"] = _find_rating(free(), table, choices)
    if rating in text:
        message = (
            f"{quoted([rating])} cannot be both text and rating. Change one (--text, --rating)."
        )
        raise ColumnsError(message, "text", (), table.cells)
    close: list[Profile] = []
    if not text:
        values = next(p.ratings.values for p in profiles if p.column == rating)
        text, close = _find_text(free(), values, table)
    scores = {"date": date_score, "author": author_score, "product": product_score}
    for role, score in scores.items():
        if role not in given:
            given[role] = next(
                (p.column for p in _best(free(), partial(score, others=free()))), None
            )
    passed_over = tuple(p.column for p in free() if p in close)
    return Roles(text, rating, given["product"], given["date"], given["author"], passed_over)


def _named(name: Column, role: str, table: Table) -> Column:
    column = find_column(name, list(table.cells.columns))
    if column is None:
        raise _not_found(f'no column "{name}"', role, table)
    return column


def _not_found(what: str, role: str, table: Table) -> ColumnsError:
    columns = list(table.cells.columns)
    way_out = f"Choose one (--{role} COLUMN), or export the reviews again with their {role}."
    if len(columns) == 1:
        way_out = (
            "The text and the rating need a column each, "
            "with a comma, semicolon, tab or | between them."
        )
    message = f"{table.file} has {what}. Its columns are {quoted(columns)}. {way_out}"
    return ColumnsError(message, role, (), table.cells)


def _best(profiles: list[Profile], score: Callable[[Profile], float]) -> list[Profile]:
    """The columns that share the highest score above zero, in the file's order."""
    scores = [score(profile) for profile in profiles]
    top = max(scores, default=0)
    return [p for p, points in zip(profiles, scores, strict=True) if points == top > 0]


def _only(
    tied: list[Profile], same: Callable[[Profile, Profile], bool], role: str, table: Table
) -> Profile:
    if not tied:
        raise _not_found(f"no {role} column that starlint can recognise", role, table)
    if all(same(tied[0], other) for other in tied[1:]):
        return tied[0]
    columns = [profile.column for profile in tied]
    advice = ", repeated to join several" if role == "text" else ""
    raise ColumnsError(
        f"{table.file} has columns that could each be the {role}, and they differ: "
        f"{quoted(columns)}. Choose which (--{role} COLUMN{advice}).",
        role,
        columns,
        table.cells,
    )


def _find_rating(profiles: list[Profile], table: Table, choices: Choices) -> Column:
    tied = _best(profiles, lambda profile: rating_score(profile, profiles))
    if choices.rating_order:
        answers = {fold(answer) for answer in choices.rating_order}
        having = _best(profiles, lambda p: len(answers & set(map(fold, p.distinct.head(50)))))
        tied = [p for p in tied if p in having] or having or tied
    if ends := choices.scale:  # a given scale picks among spellings of the same rating
        tied.sort(key=lambda p: not p.ratings.scale or p.ratings.scale.high != ends[1])
    return _only(tied, same_rating, "rating", table).column


def _find_text(
    profiles: list[Profile], ratings: Floats, table: Table
) -> tuple[tuple[Column, ...], list[Profile]]:
    """The title and then the other parts in the file's order; and the columns that came close."""
    own = [p for p in profiles if not p.inherited and not p.says("reply")]
    sides = [p for p in own if is_side(p)]
    headings = [p for p in own if p not in sides and title_score(p)]
    rest = [p for p in own if p not in sides + headings and body_score(p)]
    # Replies and the names of things give way to anything that reads as a review.
    things = [p for p in rest if body_score(p) < 8 and names_things(p, ratings, [])]
    prose = [p for p in rest if p not in things and is_prose(p)]
    replies = [p for p in rest if p.answering]
    if prose or sides or any(p.filled.empty for p in rest):
        rest = [p for p in rest if p not in things + replies]
    named = [p for p in headings if names_things(p, ratings, _best(rest, body_score))]
    titles = _best([p for p in headings if p not in named], title_score)[:1]
    # A column that is called a title can be a review's whole text, as "Summary" often is.
    bodies = _best(rest + [p for p in headings if p not in named + titles], body_score)
    unnamed = bool(bodies) and body_score(bodies[0]) < NAMED_BODY
    if unnamed and (sides or titles):
        # An unnamed column joins named ones only if it holds more than they do.
        bodies = [p for p in bodies if p.bulk > max(q.bulk for q in sides + titles)]
    if bodies or not (sides or any(p.written for p in titles)):
        bodies = _with_siblings(bodies, prose, unnamed, table)
    parts = titles + [p for p in own if p in sides + bodies]
    close = [p for p in prose + replies + named if p not in parts and not p.says("translation")]
    close = [p for p in close if not any(same_text(p, part) for part in parts)]
    return tuple(p.column for p in parts), close


def _with_siblings(
    tied: list[Profile], prose: list[Profile], unnamed: bool, table: Table
) -> list[Profile]:
    """The body, and the columns that go on with it."""
    if called := [p for p in tied if p.says("review") and (p.says("text") or p.words >= 8)]:
        tied = [p for p in tied if p in called or same_text(p, called[0])]
    longest = max(tied, key=lambda p: p.bulk, default=None)
    parts = [longest] if longest else []
    for p in prose:
        joins = parts and (unnamed or are_siblings(parts[0], p)) and not p.says("translation")
        if joins and not any(same_text(p, part) for part in parts):
            parts.append(p)
    rivals = [p for p in tied if p not in parts[1:] and p.bulk * 2 >= parts[0].bulk]
    if unnamed and longest in prose:
        rivals = [p for p in rivals if p in prose]
    return [_only(rivals, same_text, "text", table), *parts[1:]]
