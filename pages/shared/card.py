"""A review as a card. It is one piece of HTML, which draws faster than many elements would."""

from collections.abc import Iterable
from html import escape

import pandas as pd
import streamlit as st

from starlint.core.judging.verdicts import CAUSES, MISMATCH, VERDICTS
from starlint.core.ranking import evidence
from starlint.core.reviews import Scale

# Greys are translucent and text keeps the theme's colour, so one style serves light and dark.
_STYLE = """<style>
.card { border: 1px solid #8884; border-radius: 10px; }
.card > div { padding: 12px 18px; }
.card > div + div { border-top: 1px solid #8883; }
.card .faint { opacity: .72; font-size: .86rem; line-height: 1.35; }
.card .across { display: flex; gap: 4px 28px; }
.card .even > * { flex: 1; min-width: 0; }
.card .figure { font-size: 1.1rem; font-weight: 600; }
.card .stars { color: #e0a020; letter-spacing: 1px; }
.card .stars span { color: #8885; }
.card .review { font-size: 1.13rem; line-height: 1.55; margin: 10px 0 8px; min-height: 5.3rem;
  max-height: 12.5rem; overflow-y: auto; white-space: pre-wrap; overflow-wrap: anywhere; }
.card .review.alone { min-height: 14rem; max-height: 26rem; }
.card mark { color: inherit; background: #f5b94255; border-radius: 3px; }
.card mark.against { background: none; text-decoration: underline 2px #3b82c4;
  text-underline-offset: 3px; }
.card .line { white-space: nowrap; overflow: hidden; text-overflow: ellipsis; }
.card .neighbour { font-size: .9rem; line-height: 1.35; margin-top: 6px; overflow: hidden;
  display: -webkit-box; -webkit-line-clamp: 3; -webkit-box-orient: vertical;
  overflow-wrap: anywhere; border-left: 2px solid #8884; padding-left: 8px; }
</style>"""
_NEIGHBOUR_CHARACTERS = 600


def style_cards() -> None:
    st.html(_STYLE)


def draw_card(*sections: str) -> None:
    st.html(f'<div class="card">{"".join(f"<div>{s}</div>" for s in sections if s)}</div>')


def plain_review(review: pd.Series, scale: Scale, backwards: bool) -> str:
    """The review as its readers saw it, with nothing that a model thinks."""
    rating = _figure("Rated", _rating(review["rating"], scale, backwards))
    return _origin(review) + rating + _text([(review["text"], 0)], 0, "alone")


def scored_review(
    review: pd.Series, scale: Scale, backwards: bool, measured: pd.Series | None
) -> str:
    score = "over 99%" if review["mismatch"] > 0.99 else f"{review['mismatch']:.0%}"
    figures = [
        _figure("Rated", _rating(review["rating"], scale, backwards)),
        _figure("The text suggests", _rating(review["suggested_rating"], scale, backwards)),
        _figure("Chance of a mismatch", "under 1%" if review["mismatch"] < 0.01 else score),
    ]
    pieces, legend = [(review["text"], 0.0)], ""
    if measured is not None:
        pieces = evidence.marked_passages(review["text"], measured["passages"], measured["effects"])
        legend = _legend([effect * review["lean"] for _, effect in pieces])
    return (
        _origin(review)
        + _across(figures)
        + _text(pieces, review["lean"])
        + _faint(legend)
        + _faint(escape(review["reason"]))
    )


def model_facts(review: pd.Series, measured: pd.Series | None) -> str:
    """Surprise and the typo test, as far as they were measured."""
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
    return _across(facts) if facts else ""


def nearest_reviews(groups: Iterable[pd.DataFrame], scale: Scale, by_words: bool) -> str:
    """Each group holds reviews with one rating."""
    columns = []
    for reviews in groups:
        if len(reviews):
            rated = escape(scale.name(reviews["rating"].iloc[0]))
            title = _faint(f"{'Closest in wording' if by_words else 'Nearest'}, rated {rated}")
            starts = reviews["text"].str.slice(0, _NEIGHBOUR_CHARACTERS)
            texts = map(escape, starts.str.replace("\n", " · "))
            quotes = "".join(f'<div class="neighbour" title="{t}">{t}</div>' for t in texts)
            columns.append(f"<div>{title}{quotes}</div>")
    return _across(columns) if columns else ""


def verdicts_so_far(standing: pd.DataFrame, scale: Scale) -> str:
    lines = []
    for entry in standing.itertuples():
        said = [VERDICTS[entry.verdict], CAUSES.get(entry.cause, "").lower()]
        if entry.verdict == MISMATCH:
            said.insert(1, f"should be {scale.name(entry.corrected_rating)}")
        note = f" “{entry.note}”" if entry.note else ""
        words = escape(f"{', '.join(filter(None, said))}.{note}")
        lines.append(f"<div><b>{escape(entry.who)}</b>, {entry.when[:10]}: {words}</div>")
    return "".join(lines)


def _origin(review: pd.Series) -> str:
    day = "" if pd.isna(review["date"]) else f"{review['date']:%Y-%m-%d}"
    parts = [f"Row {review['row']}", review["product"], day]
    origin = escape(" · ".join(part for part in parts if isinstance(part, str) and part))
    hint = escape(f"{review['file']}: ") + origin
    return f'<div class="faint line" style="margin-bottom:8px" title="{hint}">{origin}</div>'


def _rating(rating: float, scale: Scale, backwards: bool) -> str:
    name = escape(scale.name(rating))
    if scale.labels:
        return name
    if (scale.low, scale.high, scale.step) == (1, 5, 1) and not backwards:
        full = round(rating)
        stars = f"{'★' * full}<span>{'★' * (5 - full)}</span>"
        return f'{name} <span class="stars" aria-hidden="true">{stars}</span>'
    best = scale.low if backwards else scale.high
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
    return f'<div class="across even">{"".join(cells)}</div>'


def _faint(markup: str) -> str:
    return f'<div class="faint">{markup}</div>' if markup else ""
