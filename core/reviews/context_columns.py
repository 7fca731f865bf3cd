"""How much a column looks like a review's date, author or product. Zero rules it out."""

from .names import FOLDER
from .profile import Profile


def date_score(p: Profile, others: list[Profile]) -> int:
    named = p.says("date created")
    # A survey's "response date" is on every row, while a seller answers only some.
    answered = p.says("reply") and len(p.filled) < len(p.sample)
    if p.inherited or answered or (not named and p.says("id other")):
        return 0
    if p.words > 12 or (p.says("author product") and not p.says("review created text")):
        return 0
    plain = named and p.says_only("date created review rating text")
    if p.dated < (0.3 if named else 0.8):
        # Taking "2 weeks ago" for the date column lets the notes say why there are no dates.
        return int(plain and p.says("date") and p.written and p.words > 1)
    counted = p.share(r"\d+([.,]\d+)?") > 0.5
    if counted and not named and (isinstance(p.column, str) or p.share(r"1\d{9}(\d{3})?") < 1):
        return 0
    return 10 + 4 * named + 4 * plain - 7 * p.says("later reply") - counted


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
        people = p.variety > 0.5 and not _names_works(p, others)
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
        works = _names_works(p, others) or (p.says("title") and p.capitalised)
        return 10 if repeats else 7 if works else int(not p.opinionated and not p.personal)
    if p.says("site") and identifies and p.says_only("site name title id"):
        return 5 if p.written else 4
    if identifies and p.says("product") and p.says_only("product name title id text unknown"):
        return 3 if p.variety < 1 else 0
    # Whatever is named or numbered and comes back again and again: "beer_name", "Clothing ID".
    if p.name == {"unknown", "name"} and repeats and p.filled.nunique() > 1:
        return 3
    if p.name == {"unknown", "id"} and p.variety <= 0.8:
        return 2
    if _lists_works(p):
        return 2
    if isinstance(p.column, int) and repeats and p.filled.nunique() > 1:
        return int(p.share(r"[A-Za-z][\w -]{3,60}") > 0.8 and p.rated < 0.5)
    return 0


def _lists_works(p: Profile) -> bool:
    """Whether it holds titles of books or films, with no other name than "title"."""
    titles = p.name == {"title"} or (isinstance(p.column, int) and _names_works(p, []))
    return titles and p.written and p.capitalised


def _names_works(p: Profile, others: list[Profile]) -> bool:
    """Whether it holds the names of films or books: phrases, or names with a year of release."""
    phrases = p.distinct.str.contains(
        r"(?i)\b(?:the|of|and|in|to|at|on|for|les?|el|das) |: |(?: \S+){3}"
    )
    years = (q for q in others if not q.says("author later") and q.share(r"(19|20)\d\d") > 0.9)
    return bool(phrases.mean() > 0.25) or any(q.filled.min() < "2005" for q in years)
