"""How much a column looks like a review's body, its title, or another part of its text."""

import numpy as np

from .names import ideas, words
from .profile import Profile, stems
from .scale import Floats
from .text import made_from_stars, side

# A body that scores less than this was found by its contents alone.
NAMED_BODY = 5


def body_score(p: Profile) -> int:
    if not p.written:  # an empty text column is reported as such
        return int(
            p.says("text review" if p.filled.empty else "text") and p.says_only("text review")
        )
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
    return 3 if p.says("review text") else 2


def is_side(p: Profile) -> bool:
    named = side(p.heading) and not p.says("translation count name id")
    return bool(named) and p.written and (p.rated < 0.8 or p.words > 2)


def is_prose(p: Profile) -> bool:
    """Whether the cells read as something that reviewers wrote, whatever the column is called."""
    worded = p.opinionated or (p.words >= 5 and p.variety > 0.5 and not p.capitalised)
    return body_score(p) >= 4 and worded and not p.answering and p.rated < 0.9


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


def same_text(first: Profile, second: Profile) -> bool:
    """Whether one is a copy of the other, perhaps cleaned or cut short."""
    pairs = zip(first.sample.head(200), second.sample.head(200), strict=True)
    found = [(set(stems(a)), set(stems(b))) for a, b in pairs]
    shares = [len(a & b) / min(len(a), len(b)) for a, b in found if a and b]
    return bool(np.mean(shares) > 0.75) if shares else first.sample.equals(second.sample)
