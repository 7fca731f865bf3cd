"""How much a column looks like a review's body, its title, or its liked or disliked part."""

from .profile import Profile
from .text import made_from_stars, side

# A body that scores less than this was found by its contents alone.
NAMED_BODY = 5


def body_score(p: Profile) -> int:
    if not p.written:  # an empty text column is reported as such
        return int(p.says("text") and p.says_only("text review"))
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
    named = p.says("title") and p.says_only("title review text")
    if not named or not (p.filled.empty or p.written):
        return 0
    if p.says("review text"):
        return 3
    return 0 if _names_products(p) else 2


def is_side(p: Profile) -> bool:
    named = side(p.column) and not p.says("translation count")
    return bool(named) and p.written and (p.rated < 0.8 or p.words > 2)


def is_unnamed_title(p: Profile, body: Profile) -> bool:
    """Without a header, short opinions just before the text are its titles."""
    before = isinstance(p.column, int) and p.column + 1 == body.column
    return before and p.written and p.opinionated and p.rated < 0.9


def same_text(first: Profile, second: Profile) -> bool:
    a, b = (
        p.sample.str.lower().str.replace(r"[\s!-/:-@]", "", regex=True) for p in (first, second)
    )
    return bool((a.str[:40] == b.str[:40]).mean() > 0.9)


def _names_products(p: Profile) -> bool:
    """Whether a column called "title" repeats as the names of films or places do."""
    if len(p.filled) < 4 or p.variety > 0.5 or p.share("(?i)n/?a|-") > 0.3:
        return False
    if p.filled.nunique() == 1:
        return not made_from_stars(p.filled).any()
    return not p.opinionated
