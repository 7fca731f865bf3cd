"""Which column holds what. Each role scores every column from its name and its contents."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .choices import Choices, ColumnsError
from .context_columns import author_score, date_score, product_score
from .names import Column, fold
from .profile import Profile, profile_columns
from .rating_column import rating_score, same_rating
from .table import Table
from .text_columns import NAMED_BODY, body_score, is_side, is_unnamed_title, same_text, title_score


@dataclass(frozen=True)
class Roles:
    text: tuple[Column, ...]
    rating: Column
    product: Column | None
    date: Column | None
    author: Column | None


def find_roles(table: Table, choices: Choices) -> Roles:
    """The user's choices, and the best column left for every other role."""
    text = tuple(dict.fromkeys(_named(name, "text", table) for name in choices.text or ()))
    given: dict[str, Column | None] = {
        role: None if name == "" else _named(name, role, table)
        for role in ("rating", "product", "date", "author")
        if (name := getattr(choices, role)) is not None
    }
    profiles = profile_columns(table.cells, table.inherited)

    def free() -> list[Profile]:
        return [p for p in profiles if p.column not in (*text, *given.values())]

    rating = given.get("rating")
    if rating is None:
        rating = given["rating"] = _find_rating(free(), table, choices.scale)
    if rating in text:
        message = f"{quoted([rating])} cannot be both text and rating. Change --text or --rating."
        raise ColumnsError(message, "text", (), table.cells)
    text = text or _find_text(free(), table)
    scores = {"date": date_score, "author": author_score, "product": product_score}
    for role, score in scores.items():
        if role not in given:
            given[role] = next((p.column for p in _best(free(), score)), None)
    return Roles(text, rating, given["product"], given["date"], given["author"])


def quoted(columns: Sequence[Column]) -> str:
    shown = [f'"{c[:60]}"' if isinstance(c, str) else f"column {c}" for c in columns[:40]]
    return ", ".join(shown) + (", …" if len(columns) > 40 else "")


def _named(name: Column, role: str, table: Table) -> Column:
    for column in table.cells.columns:
        if fold(str(column)) == fold(str(name)):
            return column
    raise _not_found(f'no column "{name}"', role, table)


def _not_found(what: str, role: str, table: Table) -> ColumnsError:
    columns = list(table.cells.columns)
    way_out = f"Choose one with --{role} COLUMN, or export the reviews again with their {role}."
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
    advice = " (repeat it to join several)" if role == "text" else ""
    raise ColumnsError(
        f"{table.file} has columns that could each be the {role}, and they differ: "
        f"{quoted(columns)}. Choose with --{role} COLUMN{advice}.",
        role,
        columns,
        table.cells,
    )


def _find_rating(profiles: list[Profile], table: Table, ends: tuple[float, float] | None) -> Column:
    tied = _best(profiles, lambda profile: rating_score(profile, profiles))
    if ends:  # a given scale picks among spellings of the same rating
        tied.sort(key=lambda p: not p.ratings.scale or p.ratings.scale.high != ends[1])
    return _only(tied, same_rating, "rating", table).column


def _find_text(profiles: list[Profile], table: Table) -> tuple[Column, ...]:
    """The title, then the body and the liked and disliked parts in the file's order."""
    own = [p for p in profiles if not p.inherited and not p.says("reply")]
    sides = [p for p in own if is_side(p)]
    titles = _best([p for p in own if p not in sides], title_score)[:1]
    rest = [p for p in own if p not in sides + titles]
    bodies = _best(rest, body_score)
    if bodies and (sides or titles) and body_score(bodies[0]) < NAMED_BODY:
        # An unnamed column joins named ones only if it holds more than they do.
        bodies = [p for p in bodies if p.bulk > max(q.bulk for q in sides + titles)]
    if bodies or not (sides or any(p.written for p in titles)):
        longest = max((p.bulk for p in bodies), default=0)
        bodies = [_only([p for p in bodies if p.bulk * 2 >= longest], same_text, "text", table)]
        titles = titles or [p for p in rest if is_unnamed_title(p, bodies[0])]
    return tuple(p.column for p in titles + [p for p in own if p in sides + bodies])
