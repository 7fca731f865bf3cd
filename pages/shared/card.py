"""A review as the HTML of a card. Its style is in `panel/panel.css`."""

from collections.abc import Iterable, Mapping
from functools import cache
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from starlint.core.judging.agreement import in_words
from starlint.core.judging.verdicts import Source, is_correction
from starlint.core.ranking import evidence
from starlint.core.reviews import Scale

Review = Mapping[str, Any]
_QUOTED_CHARACTERS = 600


@cache
def rating_choices(scale: Scale, given: float, source: Source) -> list[int]:
    """The places in `scale.values()` of the ratings that would make this one a mismatch."""
    fitting = is_correction(scale, np.array([given]), np.array(scale.values()), source)
    return np.flatnonzero(fitting).tolist()


def plain_review(review: Review, scale: Scale) -> str:
    """The review as its readers saw it, with nothing that a model thinks."""
    rating = _figure("Rated", _rating(review["rating"], scale))
    return _section(_origin(review), rating, _text([(review["text"], 0)], 0, "alone"))


def scored_review(review: Review, scale: Scale, measured: Review | None, copies: int = 0) -> str:
    figures = [_figure("Rated", _rating(review["rating"], scale))]
    if review["unread"]:
        figures.append(_figure("The text", "Unread by the models"))
    else:
        figures += [
            _figure("The text suggests", _rating(review["suggested_rating"], scale)),
            _figure("Chance of a mismatch", _chance(review["mismatch"])),
        ]
    pieces, legend = [(review["text"], 0.0)], ""
    if measured is not None and not review["unread"]:
        pieces = evidence.marked_passages(review["text"], measured["passages"], measured["effects"])
        legend = _legend([effect * review["lean"] for _, effect in pieces])
    text = _text(pieces, review["lean"])
    reason = _faint(escape(review["reason"]))
    return _section(_origin(review, copies), _across(figures), text, _faint(legend), reason)


def flagged_review(review: Review, scale: Scale, title: str, copies: int) -> str:
    """A review with a finding of another kind than a mismatch."""
    figures = [
        _figure("Rated", _rating(review["rating"], scale)),
        _figure("Finding", escape(title)),
    ]
    if pd.notna(review["group"]):
        figures.append(_figure("Group", f"{review['group']:,}"))
    text = _text([(review["text"], 0)], 0)
    return _section(_origin(review, copies), _across(figures), text, escape(review["reason"]))


def model_facts(review: Review, measured: Review | None) -> str:
    """Surprise and the typo test as far as they were measured, behind a disclosure."""
    if review["unread"]:
        return ""
    meanings = {
        "dsa": "Closer to the other side's reviews than {}% of this file is.",
        "rde": "More unusual for its side of the scale than {}% of this file.",
    }
    facts = [
        _figure(name.upper(), f"Percentile {int(percentile)}", meaning.format(int(percentile)))
        for name, meaning in meanings.items()
        if pd.notna(percentile := review[f"{name}_percentile"])
    ]
    if measured is not None:
        kept = evidence.survived(measured["typo_leans"], review["lean"])
        meaning = f"Tries with {evidence.TYPOS} typos that still read on the suggested side."
        if measured["lean"] * review["lean"] <= 0:
            meaning = "Even without typos, the tuned model disagrees with the others."
        facts.append(_figure("With typos", f"Holds in {kept} of {evidence.TRIES}", meaning))
    summary = '<summary class="faint">How out of place the tuned model finds it</summary>'
    return f"<details>{summary}{_across(facts)}</details>" if facts else ""


def quoted_reviews(groups: Mapping[str, Iterable[str]]) -> str:
    """Other reviews' texts, in a column under each title."""
    columns = []
    for title, texts in groups.items():
        starts = (escape(text[:_QUOTED_CHARACTERS].replace("\n", " · ")) for text in texts)
        quotes = "".join(f'<div class="quote" dir="auto" title="{t}">{t}</div>' for t in starts)
        if quotes:
            columns.append(_section(_faint(escape(title)), quotes))
    return _section(_across(columns)) if columns else ""


def verdicts_so_far(lines: Iterable[Any], scale: Scale) -> str:
    said = []
    for line in lines:
        note = f" “{line.note}”" if line.note else ""
        words = escape(f"{line.when[:10]}: {in_words(line, scale)}.{note}")
        said.append(f"<div><b>{escape(line.who)}</b>, {words}</div>")
    return _section(*said)


def _section(*parts: str) -> str:
    return f"<div>{''.join(parts)}</div>" if any(parts) else ""


def _origin(review: Review, copies: int = 0) -> str:
    day = "" if pd.isna(review["date"]) else f"{review['date']:%Y-%m-%d}"
    more = f" and {copies:,} {'copy' if copies == 1 else 'copies'}" if copies else ""
    parts = [f"Row {review['row']}{more}", review["product"], day]
    origin = escape(" · ".join(part for part in parts if isinstance(part, str) and part))
    hint = escape(f"{review['file']}: ") + origin
    return f'<div class="faint line" title="{hint}">{origin}</div>'


def _chance(chance: float) -> str:
    return "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{chance:.0%}"


def _rating(rating: float, scale: Scale) -> str:
    name = escape(scale.name(rating))
    if scale.labels:
        return name
    if (scale.low, scale.high, scale.step) == (1, 5, 1) and not scale.backwards:
        full = round(rating)
        stars = f"{'★' * full}<span>{'★' * (5 - full)}</span>"
        return f'{name} <span class="stars" aria-hidden="true">{stars}</span>'
    best = scale.low if scale.backwards else scale.high
    return f'{name} <span class="faint">({best:g} is best)</span>'


def _text(pieces: Iterable[tuple[str, float]], lean: float, style: str = "") -> str:
    def mark(text: str, effect: float) -> str:
        if not effect:
            return escape(text)
        return f'<mark class="{"for" if effect * lean > 0 else "against"}">{escape(text)}</mark>'

    body = "".join(mark(text, effect) for text, effect in pieces)
    return f'<div class="review {style}" dir="auto" tabindex="0">{body}</div>'


def _legend(pulls: list[float]) -> str:
    marks = []
    if max(pulls) > 0:
        marks.append("<mark>Marked</mark> words drive the suggestion.")
    if min(pulls) < 0:
        marks.append('<mark class="against">Underlined</mark> words pull the other way.')
    return " ".join(marks) or "No sentence moves the model's reading much."


def _figure(label: str, value: str, meaning: str = "") -> str:
    return f'<div>{_faint(label)}<div class="figure">{value}</div>{_faint(meaning)}</div>'


def _across(cells: list[str]) -> str:
    return f'<div class="across">{"".join(cells)}</div>'


def _faint(markup: str) -> str:
    return f'<div class="faint">{markup}</div>' if markup else ""
