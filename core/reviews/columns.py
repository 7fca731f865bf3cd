"""Which column holds what. Each role scores every column from its name and its contents."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from .choices import Choices, ColumnsError
from .context_columns import author_score, date_score, product_by_contents, product_score
from .names import Column, find_column, fold, ideas, is_shops, quoted, words
from .profile import Profile, profile_columns, stems
from .rating_column import is_constant, rating_score, rating_scores, same_rating
from .scale import Floats
from .table import Table
from .text import made_from_stars, pros_or_cons

# A body that scores less than this was found by its contents alone.
NAMED_BODY = 5


@dataclass(frozen=True)
class Roles:
    text: tuple[Column, ...]
    rating: Column
    product: Column | None
    date: Column | None
    author: Column | None
    passed_over: tuple[Column, ...]  # columns of prose that are not part of the text
    constant: tuple[Column, ...]  # columns that would have been the rating, had they varied
    product_guessed: bool  # whether only its contents speak for the product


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
    constant: list[Profile] = []
    if rating is None:
        found, constant = _find_rating(free(), table, choices)
        rating = given["rating"] = found.column
    if rating in text:
        message = (
            f"{quoted([rating])} cannot be both text and rating. Change one (--text, --rating)."
        )
        raise ColumnsError(message, "text", (), table.cells)
    if not text:
        values = next(p.ratings.values for p in profiles if p.column == rating)
        text = _find_text(free(), values, table)
    guessed = False
    scores = {"date": date_score, "author": author_score, "product": product_score}
    for role, score in scores.items():
        if role not in given:
            best = next(iter(_best(free(), partial(score, others=free()))), None)
            if role == "product" and (best := product_by_contents(best, free())):
                guessed = best.says_only("unknown") and not best.inherited
            given[role] = best.column if best else None
    parts = [p for p in profiles if p.column in text]
    prose = [] if choices.text else [p for p in free() if is_wording(p) and not p.inherited]
    return Roles(
        text,
        rating,
        given["product"],
        given["date"],
        given["author"],
        tuple(p.column for p in prose if not any(is_within(p, part) for part in parts)),
        tuple(p.column for p in constant),
        guessed,
    )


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


def _find_rating(
    profiles: list[Profile], table: Table, choices: Choices
) -> tuple[Profile, list[Profile]]:
    """The rating; and the columns that only lost to it because they never vary."""
    scores = rating_scores(profiles)
    tied = _best(profiles, scores.__getitem__)
    if choices.rating_order:
        answers = {fold(answer) for answer in choices.rating_order}
        having = _best(profiles, lambda p: len(answers & set(map(fold, p.distinct.head(50)))))
        tied = [p for p in tied if p in having] or having or tied
    if ends := choices.scale:  # a given scale picks among spellings of the same rating
        tied.sort(key=lambda p: not p.ratings.scale or p.ratings.scale.high != ends[1])
    found = _only(tied, same_rating, "rating", table)
    constant = [p for p in profiles if is_constant(p) and p is not found]
    named = [p for p in constant if p.says("rating overall verdict") and not p.says("unknown")]
    return found, [p for p in named if rating_score(p, profiles) > scores[found]]


def _find_text(profiles: list[Profile], ratings: Floats, table: Table) -> tuple[Column, ...]:
    """The title, and then the other parts in the file's order."""
    own = _by_reviewers([p for p in profiles if not p.inherited])
    pros_cons = [p for p in own if is_pros_or_cons(p)]
    headings = [p for p in own if p not in pros_cons and title_score(p)]
    rest = [p for p in own if p not in pros_cons + headings and body_score(p)]
    # Replies and the names of things give way to anything that reads as a review.
    things = [p for p in rest if body_score(p) < 8 and names_things(p, ratings, [])]
    prose = [p for p in rest if p not in things and is_prose(p)]
    replies = [p for p in rest if p.answering]
    if prose or pros_cons:
        rest = [p for p in rest if p not in things + replies]
    elif any(p.filled.empty for p in rest):
        rest = [p for p in rest if p not in things and not p.thanking]
    named = [p for p in headings if names_things(p, ratings, _best(rest, body_score))]
    titles = _best([p for p in headings if p not in named], title_score)[:1]
    # A column that is called a title can be a review's whole text, as "Summary" often is.
    bodies = _best(rest + [p for p in headings if p not in named + titles], body_score)
    unnamed = bool(bodies) and body_score(bodies[0]) < NAMED_BODY
    if unnamed and (pros_cons or titles):
        # An unnamed column joins named ones only if it holds more than they do.
        bodies = [p for p in bodies if p.bulk > max(q.bulk for q in pros_cons + titles)]
    if bodies or not (pros_cons or any(p.written for p in titles)):
        bodies = _with_siblings(bodies, prose, unnamed, table)
    bodies += [
        p for p in own if is_unnamed_title(p, ratings) and not any(same_text(p, q) for q in bodies)
    ]
    return tuple(p.column for p in titles + [p for p in own if p in pros_cons + bodies])


def _by_reviewers(profiles: list[Profile]) -> list[Profile]:
    """Leaves out replies. "Answers" are the reviewers' own where they wrote no other body."""
    own = [p for p in profiles if not p.says("reply")]
    if any(
        body_score(p) >= NAMED_BODY or is_prose(p) or is_pros_or_cons(p)
        for p in own
        if not title_score(p)
    ):
        return own
    return [p for p in profiles if p in own or is_answer(p)]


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


def body_score(p: Profile) -> int:
    if not p.written:  # an empty text column is reported as such
        return int(
            p.says("text review" if p.filled.empty else "text") and p.says_only("text review")
        )
    if p.listed:  # whatever it is called, it may as well hold captions or other people's comments
        return 4 if p.words >= 3 else 0
    if p.says("translation"):
        return 6 if p.says("text review") else 2
    if p.says("text review") and not p.says("title name"):
        if p.words < 3 and p.variety < 0.2 and not p.opinionated:  # a status, or a kind of review
            return 3
        return 8 if p.says_only("text review author description") else 7 if p.words >= 3 else 3
    blurb = p.says("product site") and p.says_only("product site name title description id")
    suspect = p.says("product site count id date other") or p.variety < 0.1
    if blurb or p.says("author name") or (suspect and not p.opinionated):
        return 0
    if p.says("description"):
        return NAMED_BODY
    if p.words >= 3 or p.opinionated:
        return 4
    return 2 if not p.name and not p.personal and p.variety > 0.5 else 0


def title_score(p: Profile) -> int:
    if p.name == {"name"}:  # schema.org's word for a review's title
        return int(p.opinionated and p.filled.nunique() > 3)
    named = p.says("title") and not p.listed and p.says_only("title review text")
    if not named or not (p.filled.empty or p.written):
        return 0
    return 3 if p.says("review text") else 2


def is_pros_or_cons(p: Profile) -> bool:
    named = pros_or_cons(p.heading) and not p.says("translation count name id")
    return bool(named) and p.written and (p.rated < 0.8 or p.words > 2)


def is_prose(p: Profile) -> bool:
    """Whether the cells read as something that reviewers wrote, whatever the column is called."""
    worded = p.opinionated or (p.words >= 5 and p.variety > 0.5 and not p.capitalised)
    return body_score(p) >= 4 and worded and not p.answering and p.rated < 0.9


def is_answer(p: Profile) -> bool:
    """Whether a column called "answers" or "response" may hold what reviewers wrote in a form."""
    usual = 2 * len(p.filled) > len(p.sample)
    return usual and body_score(p) >= 4 and not (is_shops(p.heading) or p.thanking) and p.words >= 5


def is_wording(p: Profile) -> bool:
    """Whether the cells are sentences or headlines of any kind, such as replies or blurbs."""
    if not p.written or p.personal or (p.rated >= 0.9 and p.words <= 8):
        return False
    worded = p.listed or p.opinionated or p.says("text review reply description title unknown")
    if p.says("count other id date") and not worded:  # an address, or "3 people found this helpful"
        return False
    varied = p.variety > 0.5 or len(p.distinct) > 3
    unnamed = isinstance(p.column, int) and varied
    return p.words >= 6 or unnamed or (varied and (p.opinionated or p.words >= 3))


def is_unnamed_title(p: Profile, ratings: Floats) -> bool:
    """Whether a column without a header holds headlines: phrases that go with the ratings."""
    if not (isinstance(p.column, int) and is_wording(p)) or p.answering:
        return False
    return p.words >= 1.5 and p.predicts(ratings) >= 0.5


def names_things(p: Profile, ratings: Floats, bodies: list[Profile]) -> bool:
    """Whether the cells name books, product options or jobs, rather than give an opinion."""
    if len(p.filled) < 4 or p.share("(?i)n/?a|-") > 0.3 or made_from_stars(p.filled).mean() > 0.3:
        return False
    if p.opinionated:
        return False
    link = p.predicts(ratings)
    if p.capitalised or p.variety <= 0.5:
        return link < 0.5
    # Everything on a shelf has a title, reviewed or not, and it says nothing of the rating.
    shelf = len(p.filled) > 0.95 * len(p.sample) and link < 0.15
    return shelf and any(
        2 * len(q.filled) < len(p.filled)
        or (len(q.filled) > 200 and q.predicts(ratings) > 0.4 > 8 * link)
        for q in bodies
    )


def are_siblings(first: Profile, second: Profile) -> bool:
    """Whether two names make parts of one text, as "benefitsReview" and "commentsReview" do."""
    names = words(first.heading), words(second.heading)
    if min(map(len, names)) < 2 or second.says("translation title other date"):
        return False
    for end, rest in ((-1, slice(-1)), (0, slice(1, None))):
        shared, parts = ideas(names[0][end]), [ideas(" ".join(name[rest])) for name in names]
        whole = any(part & {"review", "author"} or (end == 0 and "text" in part) for part in parts)
        if names[0][end] == names[1][end] and shared & {"text", "review"} and not whole:
            return True
    return False


def is_within(first: Profile, second: Profile) -> bool:
    """Whether `first` is a copy of `second`, and has next to nothing that `second` lacks."""
    return first.bulk <= 1.5 * second.bulk and same_text(first, second)


def same_text(first: Profile, second: Profile) -> bool:
    """Whether one is a copy of the other, perhaps cleaned or cut short."""
    pairs = zip(first.sample.head(200), second.sample.head(200), strict=True)
    found = [(set(stems(a)), set(stems(b))) for a, b in pairs]
    shares = [len(a & b) / min(len(a), len(b)) for a, b in found if a and b]
    return bool(np.mean(shares) > 0.75) if shares else first.sample.equals(second.sample)
