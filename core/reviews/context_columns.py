"""How much a column looks like a review's date, author or product. Zero rules it out."""

from functools import cache, lru_cache

import numpy as np

from .names import FOLDER, fold, is_grouping, is_shops
from .profile import Profile

# An unknown id with fewer values than this more often stands for a form, a campaign or a source.
_FEWEST_IDS = 5
# Words at least this common on the Zipf scale name kinds ("Family", "Couple", "Male"). The names
# of shops and goods, even "Netflix", nearly always have a rarer one.
_EVERYDAY = 4.4
_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "pl")
# Names stand for a column of codes if they tell apart this share of what the codes do.
_AS_FINE = 0.8


def date_score(p: Profile, others: list[Profile]) -> int:
    named = p.says("date created")
    if p.inherited or (not named and p.says("id other")):
        return 0
    if p.words > 12 or (p.says("author product") and not p.says("review created text")):
        return 0
    plain = named and p.says_only("date created review rating text")
    if p.dated < (0.3 if named else 0.8):
        # Taking "2 weeks ago" for the date column lets the notes say why there are no dates.
        return int(plain and p.says("date") and p.written and p.words > 1)
    if _dates_replies(p, others):
        return 0
    counted = p.share(r"\d+([.,]\d+)?") > 0.5
    if counted and not named and (isinstance(p.column, str) or p.share(r"1\d{9}(\d{3})?") < 1):
        return 0
    return 10 + 4 * named + 4 * plain - 7 * p.says("later reply") - counted


def _dates_replies(p: Profile, others: list[Profile]) -> bool:
    """Whether the dates are the shop's. A survey's "response date" is on every row, and alone."""
    rest = [q for q in others if q is not p]
    if not p.says("reply"):
        return any(p.is_filled_with(q) and (q.answering or is_shops(q.heading)) for q in rest)
    if is_shops(p.heading) or len(p.filled) < len(p.sample):
        return True
    return any(
        (q.says("reply") and q.written and q.words >= 4)
        or (q.says("date created") and q.says_only("date created review") and len(q.filled) > 0)
        for q in rest
    )


def author_score(p: Profile, others: list[Profile]) -> int:
    if p.filled.empty or p.words > 5 or p.share(r"(?i)https?:.*|true|false") > 0.5:
        return 0
    if p.inherited:  # a review that lists its own comments
        return int(p.says("author") and p.variety > 0.3)
    if p.name <= {"author"} and any(_lists_works(q) and p.is_fixed_by(q) for q in others):
        return 0  # of the book, and not of the review
    if p.says("author") and p.says_only("author name title id review text created"):
        return 4 if p.says("id") else 6
    if p.says("name") and p.says_only("name review"):
        people = p.variety > 0.5 and not names_works(p, others)
        return 5 if p.written and (people or p.says("review")) else 0
    if p.says("author") and p.says("id name") and p.says_only("author id name text unknown"):
        return 3
    if p.says_only("author other") and p.share(r"\S+@\S+\.\w+") > 0.8:
        return 2
    unnamed = isinstance(p.column, int) or p.name == {"unknown", "name"}
    return int(unnamed and p.personal and p.variety > 0.5)


def product_score(p: Profile, others: list[Profile]) -> int:
    if p.filled.empty or p.share(r"(?i)true|false") > 0.5:
        return 0
    repeats, identifies = p.variety <= 0.5, p.says("name title id")
    if p.says("product") and p.says_only("product site name title id review"):
        return 11 if p.says("name title") else 6 if p.variety > 0.9 else 8 + p.written
    if p.inherited and p.column == FOLDER:
        return 3
    if p.inherited and p.says("title") and len(p.distinct) == 1:  # the document's own
        return 0
    if p.inherited and identifies and p.says_only("name title id site unknown"):
        return 5 if p.says("name title") else 4
    if p.name in ({"name"}, {"title"}) and p.written:
        works = names_works(p, others) or (p.says("title") and p.capitalised)
        return 10 if repeats else 7 if works else int(not p.opinionated and not p.personal)
    if p.says("site") and identifies and p.says_only("site name title id"):
        return 5 if p.written else 4
    if identifies and p.says("product") and p.says_only("product name title id text unknown"):
        return 3 if p.variety < 1 else 0
    # Whatever is named or numbered and comes back again and again: "beer_name", "Clothing ID".
    if p.name == {"unknown", "name"} and repeats and p.filled.nunique() > 1:
        return 3
    if p.name == {"unknown", "id"} and p.variety <= 0.8 and len(p.distinct) >= _FEWEST_IDS:
        return 0 if is_grouping(p.heading) else 2
    if _lists_works(p):
        return 2
    if isinstance(p.column, int) and repeats and p.filled.nunique() > 1:
        return int(p.share(r"[A-Za-z][\w -]{3,60}") > 0.8 and p.rated < 0.5)
    return 0


def _lists_works(p: Profile) -> bool:
    """Whether it holds titles of books or films, with no other name than "title"."""
    titles = p.name == {"title"} or (isinstance(p.column, int) and names_works(p, []))
    return titles and p.written and p.capitalised and not p.opinionated


def names_works(p: Profile, others: list[Profile]) -> bool:
    """Whether it holds the names of films or books: phrases, or names with a year of release."""
    phrases = p.distinct.str.contains(
        r"(?i)\b(?:the|of|and|in|to|at|on|for|les?|el|das) |: |(?: \S+){3}"
    )
    years = (q for q in others if not q.says("author later") and q.share(r"(19|20)\d\d") > 0.9)
    return bool(phrases.mean() > 0.25) or any(q.filled.min() < "2005" for q in years)


def product_by_contents(best: Profile | None, others: list[Profile]) -> Profile | None:
    """The column of products' names, or else `best`.

    Args:
        best: The column that its header makes the likeliest, if any.
        others: Every column that has no role yet.
    """
    if best and best.written:
        return best
    names = [p for p in others if _may_name(p)]
    if best and (beside := [p for p in names if _names_codes(p, best, others)]):
        return max(beside, key=lambda p: (p.says("name title"), names_works(p, [])))
    if best and best.says("product site"):
        return best
    found = [p for p in names if p.says_only("unknown") and _names_products(p)]
    return max(found, key=lambda p: (not _are_people(p), len(p.distinct)), default=best)


def _may_name(p: Profile) -> bool:
    named = p.says_only("name title product site unknown") and not is_grouping(p.heading)
    return named and p.written and p.words <= 12 and not p.opinionated and p.rated < 0.5


def _names_codes(p: Profile, codes: Profile, others: list[Profile]) -> bool:
    """Whether each code has a name of its own in `p`, as an ISBN has a title."""
    coded = codes.sample.isin(codes.filled)
    pairs = p.sample[coded].groupby(codes.sample[coded]).nunique()
    if pairs.max() != 1 or p.sample[coded].nunique() < _AS_FINE * len(pairs):
        return False
    if codes.variety > 0.9:  # any column goes with codes that never repeat
        return p.capitalised and not _are_people(p) and names_works(p, others)
    if len(pairs) == 1:  # and so does any that never varies, with a single code
        return p.says("name") and p.inherited == codes.inherited
    return p.says("name title") or _are_names(p)


def _names_products(p: Profile) -> bool:
    works = p.capitalised and names_works(p, [])
    return len(p.distinct) > 1 and (p.variety <= 0.5 or works) and _are_names(p)


def _are_people(p: Profile) -> bool:
    return p.personal and p.words > 1.5


def _are_names(p: Profile) -> bool:
    """Whether most cells are proper names: not kinds, states, short codes or countries."""
    return bool(np.mean([_is_name(cell) for cell in p.distinct.head(50)]) > 0.5)


@lru_cache(maxsize=4096)
def _is_name(cell: str) -> bool:
    from wordfreq import zipf_frequency

    plain = cell.islower() and "." not in cell  # but "shop.dk" is a name
    if plain or len(cell) < 4 or cell.endswith((".", "!")) or fold(cell) in _countries():
        return False
    return any(
        all(zipf_frequency(word, language, "small") < _EVERYDAY for language in _LANGUAGES)
        for word in cell.split()
        if any(map(str.isalpha, word))
    )


@cache
def _countries() -> set[str]:
    import pycountry

    return {fold(getattr(each, "common_name", each.name)) for each in pycountry.countries}
