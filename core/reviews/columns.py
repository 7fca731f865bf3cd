"""Which column holds what. Each role scores every column from its name and its contents."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .choices import Choices, ColumnsError
from .names import Column, fold
from .profile import Profile, profile_columns
from .table import Table
from .text import made_from_stars, side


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
    for role, score in (
        ("date", _date_score),
        ("author", _author_score),
        ("product", _product_score),
    ):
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
    products = [p for p in profiles if _product_score(p) >= 2]
    tied = _best(profiles, lambda profile: _rating_score(profile, products))
    if ends and len(tied) > 1:  # a given scale picks among spellings of the same rating
        tied.sort(key=lambda p: abs(np.nanmax(p.ratings.values) - ends[1]))
    return _only(tied, _same_rating, "rating", table).column


def _rating_score(p: Profile, products: list[Profile]) -> float:
    """Plain names (4) beat sub-ratings (2.5), then come unnamed numbers (1.5) and yes or no."""
    if p.inherited or p.words > 8 or _is_no_rating(p):
        return 0
    if p.filled.empty:
        return 0.1 * (p.name == {"rating"})  # to be reported as empty
    scale, values = p.ratings.scale, p.ratings.values[np.isfinite(p.ratings.values)]
    if scale is None or p.rated < 0.5:
        # A rating that cannot be read is reported, rather than passed over for a worse column.
        terse = p.words <= 3 and p.filled.nunique() <= 11 and not p.ratings.blank.all()
        plain = p.says("rating") and p.says_only("rating overall review")
        return 2 if plain and (terse or p.rated >= 0.5) else 0
    if len(scale.values()) == 2 or (p.ratings.worded and scale.high == 1):
        return _verdict_score(p)
    fractional = bool(np.any(values * 2 % 1))
    fixed = _is_fixed(p, products)
    if p.says("average") or (fixed and fractional):
        return 0
    sparse = len(values) < len(p.sample) / 2
    return _graded_score(p, values) - 0.75 * fractional - 0.25 * sparse - fixed * p.says("rating")


def _is_no_rating(p: Profile) -> bool:
    if p.says("count"):
        return not (p.says_only("count rating") and _is_stars(p))
    asked = (
        p.says("rating overall verdict") and len(str(p.column).split()) > 4
    )  # a survey's question
    return not asked and (
        p.says("reply id date other") or (p.says("title text") and not p.says("rating"))
    )


def _graded_score(p: Profile, values: np.ndarray) -> float:
    if p.says("rating overall"):
        if p.says_only("rating overall review author"):
            return 4 + 0.5 * p.says("overall review")
        return 2.5 + p.says("overall") + 0.25 * p.says_only("product rating review")
    if p.ratings.evident:
        return 3
    if p.says("review") and p.says_only("review author product"):  # Bewertung, valoración
        return 1.75 if p.ratings.worded else 3
    if p.says("verdict") or p.ratings.worded:
        return 1.75
    top = p.ratings.scale.high if p.ratings.scale else 0
    usual = top <= 10 or bool(np.all(values % 10 == 0))
    if p.says_only("unknown") and usual and not _is_serial(values) and np.mean(values == 0) < 0.4:
        return 1.5 - 0.125 * (top != 5)
    return 0


def _verdict_score(p: Profile) -> float:
    if p.says("rating overall") or p.name == {"review"}:
        return 1.25 if p.says_only("rating overall review author verdict") else 1
    if p.says("verdict liked"):
        return 1.125 if p.says_only("verdict liked review") else 1
    flag = isinstance(p.column, str) and p.share(r"(?i)true|false|\w{1,3}|nein|[01]\.0") > 0.5
    labels = p.share("(?i)pos|neg|bad|up|[12]") > 0.9 or not flag
    return 0.5 if labels and p.filled.nunique() > 1 else 0


def _is_stars(p: Profile) -> bool:
    """As in "number of stars", unlike "number of ratings"."""
    return any(
        word in fold(str(p.column)) for word in ("star", "ster", "etoile", "estrel", "stelle")
    )


def _is_serial(values: np.ndarray) -> bool:
    return len(values) > 2 and values[0] <= 1 and bool(np.all(np.diff(values) == 1))


def _is_fixed(p: Profile, products: list[Profile]) -> bool:
    """Whether the value may be the product's: it never varies among a product's reviews."""
    if p.filled.nunique() == 1:
        return len(p.filled) > 2
    return any(
        len(p.sample) - product.sample.nunique() >= 5
        and p.sample.groupby(product.sample).nunique().max() == 1
        for product in products
    )


def _same_rating(first: Profile, second: Profile) -> bool:
    both = pd.DataFrame({"a": first.ratings.values, "b": second.ratings.values}).dropna()
    ranks = both.rank(method="dense")
    return len(both) > 0 and bool((ranks["a"] == ranks["b"]).mean() > 0.98)


def _find_text(profiles: list[Profile], table: Table) -> tuple[Column, ...]:
    own = [p for p in profiles if not p.inherited and not p.says("reply")]
    sides = [p for p in own if _is_side(p)]
    titles = _best([p for p in own if p not in sides], _title_score)[:1]
    rest = [p for p in own if p not in sides and p not in titles]
    bodies = _best(rest, _body_score)
    if bodies and (sides or titles) and _body_score(bodies[0]) < 2:
        # An unnamed column joins named ones only if it holds more than they do.
        bodies = [p for p in bodies if p.bulk > max(q.bulk for q in sides + titles)]
    if bodies or not (sides or any(p.written for p in titles)):
        longest = max((p.bulk for p in bodies), default=0)
        close = [p for p in bodies if p.bulk * 2 >= longest]
        bodies = [_only(close, _same_text, "text", table)]
        titles = titles or _unnamed_title(rest, bodies[0])
    return tuple(p.column for p in titles + [p for p in own if p in sides + bodies])


def _is_side(p: Profile) -> bool:
    named = side(p.column) and not p.says("translation count")
    return bool(named) and p.written and (p.rated < 0.8 or p.words > 2)


def _body_score(p: Profile) -> float:
    if not p.written:
        return 0.1 * (p.says("text") and p.says_only("text review"))  # to be reported as empty
    if p.says("translation"):
        return 2.25 if p.says("text review") else 0.5
    if (
        p.says("product site")
        and not p.says("review text")
        and p.says_only("product site name title description id")
    ):
        return 0
    if p.says("text review") and not p.says("title name"):
        if p.words < 3 and p.variety < 0.2 and not p.opinionated:
            return 0.75  # a status or a kind of review
        return 4 if p.says_only("text review author description") else 3 if p.words >= 3 else 0.75
    if p.says("author name") or (p.variety < 0.1 and not p.opinionated):
        return 0
    if p.says("product site count id date other") and not p.opinionated:
        return 0
    if p.says("description"):
        return 2
    if p.words >= 3 or p.opinionated:
        return 1
    return 0.4 * (not p.name and not p.personal and p.variety > 0.5)


def _title_score(p: Profile) -> float:
    if p.name == {"name"}:  # schema.org's word for a review's title
        return 0.5 * (p.opinionated and p.filled.nunique() > 3)
    if (
        not p.says("title")
        or not p.says_only("title review text")
        or (len(p.filled) and not p.written)
    ):
        return 0
    if p.says("review text"):
        return 2
    return 0 if _names_products(p) else 1


def _names_products(p: Profile) -> bool:
    """Whether a column called "title" repeats as the names of films or places do."""
    if len(p.filled) < 4 or p.variety > 0.5 or p.share("(?i)n/?a|-") > 0.3:
        return False
    if p.filled.nunique() == 1:
        return not made_from_stars(p.filled).any()
    return not p.opinionated


def _unnamed_title(profiles: list[Profile], body: Profile) -> list[Profile]:
    """Without a header, short opinions just before the text are its titles."""
    before = [p for p in profiles if isinstance(p.column, int) and p.column + 1 == body.column]
    return [p for p in before if p.written and p.opinionated and p.rated < 0.9]


def _same_text(first: Profile, second: Profile) -> bool:
    a, b = (
        p.sample.str.lower().str.replace(r"[\s[:punct:]]+", "", regex=True).str[:40]
        for p in (first, second)
    )
    return bool((a == b).mean() > 0.9)


def _date_score(p: Profile) -> float:
    named = p.says("date created")
    # A survey's "response date" is on every row, while a seller answers only some.
    answered = p.says("reply") and len(p.filled) < len(p.sample)
    if p.inherited or answered or (not named and p.says("id other")):
        return 0
    if p.words > 12 or (p.says("author product") and not p.says("review created")):
        return 0
    if p.dated < (0.3 if named else 0.8):
        # Taking "2 weeks ago" for the date column lets the notes say why there are no dates.
        return 0.1 if p.written and p.says("date") and p.says_only("date created review") else 0
    counted = p.share(r"[\d.,]+") > 0.5 and p.share(r"\d\d?\.\d\d?\.\d+") < 0.5
    if counted and not named and (isinstance(p.column, str) or p.share(r"1\d{9}(\d{3})?") < 1):
        return 0
    plain = named and p.says_only("date created review rating text")
    return 2 + named + plain - 1.75 * p.says("later reply") - 0.25 * counted


def _author_score(p: Profile) -> float:
    if p.filled.empty or p.inherited or p.words > 5 or p.share(r"(?i)https?:.*|true|false") > 0.5:
        return 0
    if p.says("author") and p.says_only("author name title id review text created"):
        return 2 if p.says("id") else 3
    if p.says("author") and p.says("id name") and p.says_only("author id name text unknown"):
        return 1.75
    if "mail" in fold(str(p.column)) and p.says_only("author other") and p.share(r"\S+@\S+") > 0.8:
        return 1.5
    if p.says("name") and p.says_only("name review"):
        return 2.5 if p.written and (p.variety > 0.5 or p.says("review")) else 0
    unnamed = isinstance(p.column, int) or p.name == {"unknown", "name"}
    return 1 if unnamed and p.personal and p.variety > 0.5 else 0


def _product_score(p: Profile) -> float:
    if p.filled.empty or p.share(r"(?i)true|false") > 0.5:
        return 0
    repeats = p.variety <= 0.5
    if p.says("product") and p.says_only("product site name title id review"):
        return 5 if p.says("name title") else 4 if p.written else 3
    if p.inherited and p.says("name title id") and p.says_only("name title id site unknown"):
        return 2 + p.says("name title")
    if p.name in ({"name"}, {"title"}):
        return (
            0
            if not p.written
            else 4.5
            if repeats
            else 0.75 * (not p.opinionated and not p.personal)
        )
    if p.says("site") and p.says("name title id") and p.says_only("site name title id"):
        return 2 + 0.5 * p.written
    if (
        p.says("product")
        and p.says_only("product name title id text unknown")
        and p.says("name title id")
    ):
        return 1.5 if p.variety < 1 else 0
    if p.name == {"unknown", "name"} and repeats and p.filled.nunique() > 1:  # "beer_name"
        return 1.25
    if p.name == {"unknown", "id"} and p.variety <= 0.8:  # "Clothing ID"
        return 1
    coded = p.share(r"[A-Za-z][\w -]{3,60}") > 0.8 and p.rated < 0.5 and p.filled.nunique() > 1
    return 0.5 if isinstance(p.column, int) and repeats and coded else 0
