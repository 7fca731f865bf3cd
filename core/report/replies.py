"""Whom to answer: complaints and calls for help under good ratings, which support never sees."""

import numpy as np
import pandas as pd

from starlint.core.findings.themes import review_themes
from starlint.core.judging.filters import Filters, among
from starlint.core.judging.text_facts import ASKS_FOR_HELP, text_facts
from starlint.core.judging.verdicts import RIGHT
from starlint.core.reviews.names import ideas
from starlint.core.store.folder import AuditFolder
from starlint.core.wording import counted

from .exports import free_prefix
from .spreadsheet import to_csv

REPLY_COLUMNS = ["file", "row", "rating", "date", "why", "theme", "answered", "text"]
_NOT = r"(?:not|never|n['’]?t|no|unable to|cannot)"
# English cues and their weights. In other languages the order rests on the score and the date.
_CUES = {
    "Safety": (4, r"scald|\bburn(?:ed|t)\b|injur|caught fire|electric shock|\bunsafe|dangerous"),
    "Money": (
        3,
        r"refund|deducted|debited|overcharg|charged (?:me|twice)|money back|fraud|scam|stole|"
        rf"(?:money|amount|payment|cash ?back)\b.{{0,30}}(?:stuck|lost|{_NOT} (?:added|credited))",
    ),
    "Locked out": (
        2,
        rf"{_NOT} (?:\w+ ){{0,3}}(?:log ?in|sign ?in|access|open|otp)|locked out|"
        r"(?:account|card) (?:\w+ ){0,2}(?:blocked|locked|frozen|suspended)",
    ),
    "Not received": (2, rf"{_NOT} (?:\w+ ){{0,2}}(?:arriv|deliver|rec[ei]+v|came)|where is my"),
    "Asks for help": (2, ASKS_FOR_HELP),
    "May leave": (1, r"uninstall|cancel(?:l?ing)? my|switch(?:ing)? to|never again|lawyer|\bcourt"),
}
_DOUBTFUL = 0.2


def needing_answers(audit: AuditFolder, reviews: pd.DataFrame) -> pd.DataFrame:
    """The lines of `with_shifts` that may need one, with `theme` and `answered`."""
    themes, asks = review_themes(audit), text_facts(audit)["asks_for_help"]
    suspected = (reviews["mismatch"] > _DOUBTFUL) | among(reviews, themes.index)
    doubtful = (reviews["verdict"] != RIGHT) & suspected
    wanted = reviews["flagged"] | among(reviews, asks.index[asks]) | doubtful
    listed = reviews[(reviews["side"] > 0) & wanted]
    theme = themes.reindex(listed.index, fill_value="")
    return listed.assign(theme=theme, answered=_answered(audit, listed.index))


def replies_table(listed: pd.DataFrame) -> pd.DataFrame:
    """From `needing_answers`: `REPLY_COLUMNS`, the pressing first and the answered last."""
    why, urgency = pd.Series("", listed.index, dtype="str"), 2 * listed["chance"]
    for name, (weight, pattern) in _CUES.items():
        found = listed["text"].str.contains(pattern, case=False)
        why, urgency = why.mask(found, why + f", {name.lower()}"), urgency + weight * found
    listed = listed.assign(
        why=why.str.removeprefix(", ").replace("", "complaint").str.capitalize(),
        urgency=urgency.round(),
    )
    order = listed.sort_values(["answered", "urgency", "date"], ascending=[True, False, False])
    return order[REPLY_COLUMNS]


def replies_sentence(replies: pd.DataFrame) -> str:
    if replies.empty:
        return "No complaint or call for help was found under a good rating."
    sentence = f"{counted(len(replies), 'review')} with a good rating may need an answer."
    if answered := replies["answered"].sum():
        sentence += f" The export shows a reply to {answered:,} of them."
    return sentence


def matching(
    replies: pd.DataFrame, why: str | None, theme: str | None, words: str, answered: bool
) -> pd.DataFrame:
    """Those with this reason, theme and words. With `answered`, also those that have a reply."""
    passed = Filters(words=words).passed(replies) & (answered | ~replies["answered"])
    if why:
        passed &= replies["why"].str.contains(why, case=False, regex=False)
    return replies[passed & (replies["theme"] == theme) if theme else passed]


def with_own_columns(audit: AuditFolder, added: pd.DataFrame) -> bytes:
    """A CSV file of these reviews' rows in the export, followed by the columns of `added`."""
    original = audit.original()
    table = original.loc[added.index].join(added.add_prefix(free_prefix(original.columns)))
    return to_csv(table, for_excel=True)


def _answered(audit: AuditFolder, reviews: pd.Index) -> np.ndarray:
    """Whether the export has a reply's text or date for each."""
    replies = [
        str(column)
        for column in audit.reading.columns
        if "reply" in ideas(column) and ideas(column) <= {"reply", "text", "date", "review"}
    ]
    if not replies:
        return np.zeros(len(reviews), bool)
    cells = audit.original(replies).loc[reviews]
    blank = ["", "0", "no", "false", "null", "none", "nan", "n/a"]
    return (
        ~cells.apply(lambda cell: cell.str.strip().str.lower()).isin(blank).all(axis=1).to_numpy()
    )
