"""A review's text: joined as typed for people, and cleaned for the models."""

import html
import re
from collections.abc import Sequence

import pandas as pd

from .names import Column, ideas
from .ratings import spell

_BATCH_ROWS = 25_000
# Known tags only, so that "size <3" and "<cough>" stay.
_BREAK = (
    r"(?i)</?(?:br|p|div|li|ul|ol|h[1-6]|tr|td|hr|blockquote)(?:\s[^<>]*=[^<>]*)?\s*/?>|"
    r"\\r\\n|\\n|_x000D_"
)
_TAG = r"(?i)</?(?:a|b|i|u|em|strong|span|font|img|sup|sub|small)(?:\s[^<>]*=[^<>]*)?/?>"
# Google puts its translation before the original or after it. Where it stands alone, it stays.
_TRANSLATION = (
    r"(?is)^\(translated by google\)(?:.*\(original\)\s*(\S))?|"
    r"(\S)\s*\(translated by google\).*"
)
_FURNITURE = r"(?i)\[\[(?:videoid|asin):[^\]\s]*\]*|the media could not be loaded\."
_ODD_SPACES = "[ \t\r\n\xa0\u200b]{2,}|[\t\r\n\xa0\u200b]"
_REPLACEMENTS = {_BREAK: " ", _TAG: "", _TRANSLATION: r"\1\2", _FURNITURE: " ", r'\\"': '"'}
_PLACEHOLDER = (
    r"(?i)no (?:negative|positive)|[(\[]?(?:no (?:comments?|title|text|review(?: text)?)|untitled|"
    r"deleted|removed)[)\]]|there are no comments available for this review\.?|"
    r"(?:this \w+ )?(?:did not|didn['’]t) (?:leave|write) a (?:comment|review)\.?"
)
_UNANSWERED = r"(?i)(?:n/?a|-+|\.+|null)"
_NO_COMPLAINT = (
    r"(?i)(?:nothing(?: at all| really)?|none|no|nil|nichts|keine|rien|aucun|ras|nada|niente|"
    r"nulla|niets|geen|brak)[.!]*"
)


def side(column: Column) -> str:
    """The label of a column that holds only praise or only complaints, else ""."""
    name = ideas(column)
    if "disliked" in name or re.search(
        r"(?i)(not|n['’]t)( you)?[ _]?like|improve|least", str(column)
    ):
        return "Disliked"
    return "Liked" if "liked" in name else ""


def made_from_stars(titles: pd.Series) -> pd.Series:
    """Which titles only restate a rating, as "Five Stars" does."""
    short = titles[
        titles.str.contains(r"(?i)st[aejr]|toile|gwiaz|★|⭐|\*|/") & (titles.str.len() < 30)
    ]
    restating = [title for title in short.unique() if _restates(title)]
    return titles.isin(restating)


def _restates(title: str) -> bool:
    # "5 stars - love it" says more than the rating.
    return spell(title).evident and not re.search(r"[-–:=(] ?(?!star)[^\W\d]", title.lower())


def join_text(table: pd.DataFrame, columns: Sequence[Column]) -> tuple[pd.Series, pd.Series]:
    """Each review as typed, and as the models read it."""
    # In batches, since every step copies its text.
    starts = range(0, len(table), _BATCH_ROWS)
    typed, cleaned = zip(*(_join(table[i : i + _BATCH_ROWS], columns) for i in starts), strict=True)
    return pd.concat(typed), pd.concat(cleaned)


def _join(table: pd.DataFrame, columns: Sequence[Column]) -> tuple[pd.Series, pd.Series]:
    typed, cleaned = [], []
    for column in columns:
        cells = table[column].str.strip()
        label = side(column)
        clean = _clean(cells)
        empty = clean.str.fullmatch(_PLACEHOLDER)
        if label:
            empty |= clean.str.fullmatch(_UNANSWERED)
        if label == "Disliked":  # a model takes "Disliked: nothing" for a complaint
            empty |= clean.str.fullmatch(_NO_COMPLAINT)
        if "title" in ideas(column) or (len(columns) > 1 and column == columns[0]):
            clean = clean.str.replace(r"^\d[.,]\d out of 5 stars\s*", "", regex=True)
            empty |= made_from_stars(clean)
        typed.append(_labelled(cells, label))
        cleaned.append(_labelled(clean.mask(empty, ""), label))
    return _joined(typed, sentences=False), _joined(cleaned, sentences=True)


def _clean(cells: pd.Series) -> pd.Series:
    marked = cells.str.contains(r"(?i)[<&\\]|\[\[|_x000D_|\(translated by|could not be loaded")
    if marked.any():
        some = cells[marked].str.replace(r"&#?\w+;", _unescape, regex=True)
        for pattern, replacement in _REPLACEMENTS.items():
            some = some.str.replace(pattern, replacement, regex=True)
        cells = cells.mask(marked, some)
    return cells.str.replace(_ODD_SPACES, " ", regex=True).str.strip()


def _unescape(entity: re.Match[str]) -> str:
    return html.unescape(entity[0])


def _labelled(cells: pd.Series, label: str) -> pd.Series:
    return (f"{label}: " + cells).where(cells != "", "") if label else cells


def _joined(parts: list[pd.Series], sentences: bool) -> pd.Series:
    text = parts[0]
    for part in parts[1:]:
        gap = pd.Series(" " if sentences else "\n", index=text.index)
        if sentences:
            gap = gap.where(text.str.endswith(tuple(".!?…,;:")), ". ")
        text = text + gap.where((text != "") & (part != ""), "") + part
    return text
