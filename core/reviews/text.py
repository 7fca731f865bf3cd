"""A review's text: joined as typed for people, and cleaned or given typos for the models."""

import html
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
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
# Accents and Korean vowels that are stored apart from their letters, as macOS does.
_COMBINING = "[\u0300-\u036f\u1160-\u11ff\u3099\u309a]"
_CONTROLS = r"\x1b\[[0-9;]*m|\x00"  # a terminal's colours, and padding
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
_LIST_OF_RECORDS = r'(?s)\[\s*\{\s*".*\}\s*\]'
_ASKING = {"title", "name", "id", "question", "verdict", "other"}


def pros_or_cons(column: Column) -> str:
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


def unfolded(cells: pd.Series) -> pd.Series:
    """The cells, with the answers of a JSON list written out, one to a line."""
    listed = lists_records(cells)
    return cells.mask(listed, cells[listed].map(_written_out)) if listed.any() else cells


def _written_out(cell: str) -> str:
    lines = []
    for question, answer in answers(cell):
        label = pros_or_cons(question)
        if answer and not (label == "Disliked" and re.fullmatch(_NO_COMPLAINT, answer)):
            lines.append(f"{label}: {answer}" if label else answer)
    return "\n".join(lines)


def join_text(table: pd.DataFrame, columns: Sequence[Column]) -> tuple[pd.Series, pd.Series]:
    """Each review as typed, and as the models read it."""
    # In batches, since every step copies its text.
    starts = range(0, len(table), _BATCH_ROWS)
    typed, cleaned = zip(*(_join(table[i : i + _BATCH_ROWS], columns) for i in starts), strict=True)
    return pd.concat(typed), pd.concat(cleaned)


def _join(table: pd.DataFrame, columns: Sequence[Column]) -> tuple[pd.Series, pd.Series]:
    typed, cleaned = [], []
    for column in columns:
        cells = unfolded(table[column].str.strip())
        label = pros_or_cons(column)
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
    if (apart := cells.str.contains(_COMBINING)).any():
        cells = cells.mask(apart, cells[apart].str.normalize("NFC"))
    return (
        cells.str.replace(_CONTROLS, "", regex=True)
        .str.replace(_ODD_SPACES, " ", regex=True)
        .str.strip()
    )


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


def lists_records(cells: pd.Series) -> pd.Series:
    """Which cells are JSON lists of records."""
    return cells.str.fullmatch(_LIST_OF_RECORDS)


def answers(cell: str) -> list[tuple[str, str]]:
    """The questions in such a cell, each with what was written in answer.

    A record is either {question: answer}, or has the question and the answer in fields of their
    own. A cell that is not valid JSON is one answer.
    """
    try:
        records = json.loads(cell, strict=False)
    except (ValueError, RecursionError):
        return [("", cell)]
    return [pair for record in records if isinstance(record, dict) for pair in _answers(record)]


def _answers(record: dict[str, Any]) -> Iterator[tuple[str, str]]:
    written = {key: text.strip() for key, text in record.items() if isinstance(text, str)}
    # A key of several words is itself a question, whatever those words are.
    names = {key: ideas(key) if " " not in key else frozenset() for key in written}
    question = " ".join(text for key, text in written.items() if names[key] & _ASKING)
    called = [key for key in written if names[key] & {"text", "reply", "description", "review"}]
    for key in called or written:
        if len(record) == 1 and not names[key] & {"link", "id"}:
            yield key, written[key]
        elif not names[key] & (_ASKING | {"author", "date", "link", "created"}):
            yield question or key, written[key]


def add_typos(text: str, typos: int, random: np.random.RandomState) -> str:
    """Positions are drawn with replacement, so two typos can undo each other.

    The legacy `RandomState` draws what CheckList draws after `numpy.random.seed`.
    """
    if len(text) < 2:
        return text
    characters = list(text)
    for at in random.choice(len(text) - 1, typos):
        characters[at], characters[at + 1] = characters[at + 1], characters[at]
    return "".join(characters)


def typos_at_rate(text: str, rate: float, random: np.random.RandomState) -> int:
    """Rounded up or down by chance, so that on average short texts get the same share."""
    return int(rate * len(text.split()) + random.random_sample())
