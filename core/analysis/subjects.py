"""What sets some reviews apart from the others: a theme, a part, or a wording."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from starlint.core.themes.words import stem_of, words_of

from .significance import p_of_more
from .surges import LEAST_REVIEWS

SECOND_LEVEL = 0.001
"""For a further test of what has already stood out in a whole search."""
WORDING_SURGE = 4
"""Times the number that the complaints explain, as any word rises a little with them."""
MOST_COMPLAINTS = 30_000
"""Wordings are sought in this many, which takes a few seconds."""
# Characters of a text that are searched for wordings. A complaint has named its subject by then.
_READ = 600
# Of a sharper subject's reviews must be the incident's own, or it is another event of those days.
_SHARED = 0.3
# Times as steep as the incident. A part that is most of its theme rises no more than that.
_SHARPER = 1.3


def members_of(scores: pd.DataFrame) -> pd.DataFrame:
    """The lines whose `score` makes the review a member of their `subject`."""
    return scores[scores["score"] >= 1]


def sharper_subjects(
    name: str, members: pd.Index, steepness: float, lines: pd.DataFrame, inside: pd.Series
) -> list[str]:
    """Those that say more of a surge, as "Declined" does of "Card". The surest is first.

    Args:
        name: The subject that surged.
        members: Its reviews in the surge.
        steepness: How many times the expected number they are. These are steeper.
        lines: Each `review` and `subject` that it raises.
        inside: Whether each dated review is from the surge's days.
    """
    lines = lines[lines["review"].isin(inside.index)]
    within, own = inside[lines["review"]].to_numpy(), lines["review"].isin(members)
    tally = pd.DataFrame({"found": within, "rest": ~within, "own": own})
    tally = tally.groupby(lines["subject"]).sum()
    size, others = inside.sum(), (~inside).sum()
    tally["p"] = p_of_more(tally["found"], size, tally["rest"], others)
    tally = tally[
        (tally["found"] >= LEAST_REVIEWS)
        & (tally["found"] * others > _SHARPER * steepness * tally["rest"] * size)
        & (tally["own"] >= _SHARED * tally["found"])
        & (tally["p"] < SECOND_LEVEL)
    ]
    surest_first = tally.sort_values("p", kind="stable").index
    return [subject for subject in surest_first if _stems(subject) - _stems(name)]


def telling_subject(
    reviews: pd.DataFrame, themes: pd.DataFrame, inside: pd.Index, others: pd.Index
) -> tuple[str, int]:
    """The theme, or else the wording, that sets some reviews apart; and how many of them have it.

    Args:
        reviews: Each review's `text`.
        themes: A line for each `review` and `subject`, with a `score` that is 1 for a member.
        inside: The records to describe.
        others: Those to tell them from.
    """
    inside, others = (reviews.index.intersection(each) for each in (inside, others))
    texts = reviews["text"][inside[:MOST_COMPLAINTS].append(others[:MOST_COMPLAINTS])]
    for subjects, read in ((members_of(themes), reviews.index), (wordings(texts), texts.index)):
        groups = [read.intersection(each) for each in (inside, others)]
        found, rest = (
            subjects["subject"][subjects["review"].isin(g)].value_counts() for g in groups
        )
        found = found[found >= LEAST_REVIEWS]
        rest, (size, other_size) = rest.reindex(found.index, fill_value=0), map(len, groups)
        p_values = pd.Series(p_of_more(found, size, rest, other_size), found.index)
        steep = found * other_size >= WORDING_SURGE * rest * size
        if len(telling := p_values[steep & (p_values * len(found) < SECOND_LEVEL)]):
            return str(telling.idxmin()), int(found[telling.idxmin()])
    return "", 0


def wordings(texts: pd.Series) -> pd.DataFrame:
    """A line for each `review` and `subject` that its text has: a word, or two in a row."""
    lowered = pc.utf8_lower(pa.array(texts.str.slice(0, _READ).to_numpy(object), pa.large_string()))
    # Masks such as [phone number] are not the reviewer's words. In the scripts that have no
    # spaces, each character stands for a word.
    for pattern, new in ((r"\[[a-z -]+\]", " "), ("’", "'"), (r"[\p{Han}\p{Katakana}]", r" \0 ")):
        lowered = pc.replace_substring_regex(lowered, pattern, new)
    split = pc.split_pattern_regex(lowered, r"(?:^\pM+|[^\pL\pM']\pM*)+")
    words = pc.list_flatten(split).to_pandas().astype("str").str.strip("'")
    reviews = texts.index[pc.list_parent_indices(split).to_numpy()]
    table = pd.DataFrame({"review": reviews, "subject": words})[words != ""]
    following = table.shift(-1)
    pairs = table.assign(subject=table["subject"] + " " + following["subject"])
    table = pd.concat([table, pairs[following["review"] == table["review"]]])
    return table.drop_duplicates(ignore_index=True)


def _stems(name: str) -> set[str]:
    return set(map(stem_of, words_of(name)))
