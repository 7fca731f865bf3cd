"""A review as the HTML of a card. Its style is in `pages/shared/panel/panel.css`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from starlint.core.findings.kinds import KINDS
from starlint.core.ranking import evidence
from starlint.core.reviews import Scale
from starlint.core.store.database import person
from starlint.core.verdicts.agreement import in_words
from starlint.core.verdicts.log import MISMATCH, Source, is_correction
from starlint.core.verdicts.view import QueueView

Review = Mapping[str, Any]
_QUOTED_CHARACTERS = 600
_GROUP_QUOTES = 3
_SAMPLE_RULE = (
    "It is a mismatch if the text belongs on the other side of the scale: praise under a poor "
    "rating, or a complaint under a good one. One step off is not. If you can't tell, say Unclear; "
    "there is no skipping, which would bend the sample."
)


@dataclass(frozen=True)
class CardEvidence:
    """What the audit has measured for some of its cards."""

    evidence: pd.DataFrame
    neighbours: pd.DataFrame
    without_evidence: str
    """Why no more evidence can be asked for, or "" if it can."""
    can_measure: bool

    def missing(self, review: int) -> str | None:
        """The task that would add to this review's card."""
        if self.can_measure and review not in self.neighbours.index:
            return "neighbours"
        wanted = self.can_measure and not self.without_evidence
        return "evidence" if wanted and review not in self.evidence.index else None


def queue_card(
    view: QueueView, stored: CardEvidence, reviews: list[int], lines: Sequence[Any]
) -> dict[str, Any]:
    """A card of Triage: its `html`, and what the buttons beside it need.

    Args:
        view: The list that the card is in.
        stored: The evidence that there is.
        reviews: The card's review, followed by its copies.
        lines: The standing verdicts on that review.
    """
    review, scale, copies = view.queue.loc[reviews[0]], view.scale, len(reviews) - 1
    said = _verdicts_so_far(lines, scale)
    own = next((line for line in lines if person(line.who) == person(view.who)), None)
    card = {
        "cause": own.cause if own else "",
        "note": own.note if own else "",
        "copies": _copies(view, reviews, scale),
    }
    if view.kind != MISMATCH:
        flagged = _flagged_review(review, scale, KINDS[view.kind].title, copies)
        return card | {"html": flagged + said + _rest_of_group(view, review, scale), "choices": []}
    measured = stored.evidence.loc[review.name] if review.name in stored.evidence.index else None
    html = scored_review(review, scale, measured, copies) + said
    html += _nearest(view, stored, review) + _model_facts(review, measured)
    task = None if review["unread"] else stored.missing(review.name)
    offers = {"neighbours": "Find the nearest reviews", "evidence": "Mark the telling sentences"}
    return card | {
        "html": html,
        "choices": _rating_choices(scale, review["rating"], "triage"),
        "hint": "" if measured is not None else stored.without_evidence,
        "measure": offers[task] if task else "",
    }


def sample_card(review: Review, scale: Scale) -> dict[str, Any]:
    """A card of Estimate: the review as its readers saw it, with nothing that a model thinks."""
    rating = _figure("Rated", _rating(review["rating"], scale))
    return {
        "html": _section(_origin(review), rating, _text([(review["text"], 0)], 0, "alone")),
        "choices": _rating_choices(scale, review["rating"], "sample"),
        "hint": _SAMPLE_RULE,
    }


@cache
def _rating_choices(scale: Scale, given: float, source: Source) -> list[int]:
    """The places in `scale.values()` of the ratings that would make this one a mismatch."""
    fitting = is_correction(scale, np.array([given]), np.array(scale.values()), source)
    return np.flatnonzero(fitting).tolist()


def scored_review(review: Review, scale: Scale, measured: Review | None, copies: int = 0) -> str:
    """A review with what the models make of it, and its passages marked if `measured`."""
    figures = [_figure("Rated", _rating(review["rating"], scale))]
    if review["unread"]:
        figures.append(_figure("The text", "Unread by the models"))
    else:
        figures += [
            _figure("The text suggests", _rating(review["suggested_rating"], scale)),
            _figure("Chance of a mismatch", _percent(review["mismatch"])),
        ]
    pieces, legend = [(review["text"], 0.0)], ""
    if measured is not None and not review["unread"]:
        pieces = evidence.marked_passages(review["text"], measured["passages"], measured["effects"])
        legend = _legend([effect * review["lean"] for _, effect in pieces])
    text = _text(pieces, review["lean"])
    reason = _faint(escape(review["reason"]))
    return _section(_origin(review, copies), _across(figures), text, _faint(legend), reason)


def _flagged_review(review: Review, scale: Scale, title: str, copies: int) -> str:
    """A review with a finding of another kind than a mismatch."""
    figures = [
        _figure("Rated", _rating(review["rating"], scale)),
        _figure("Finding", escape(title)),
    ]
    if pd.notna(review["group"]):
        figures.append(_figure("Group", f"{review['group']:,}"))
    text = _text([(review["text"], 0)], 0)
    return _section(_origin(review, copies), _across(figures), text, escape(review["reason"]))


def _model_facts(review: Review, measured: Review | None) -> str:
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


def _quoted_reviews(groups: Mapping[str, Iterable[str]]) -> str:
    """Other reviews' texts, in a column under each title."""
    columns = []
    for title, texts in groups.items():
        starts = (escape(text[:_QUOTED_CHARACTERS].replace("\n", " · ")) for text in texts)
        quotes = "".join(f'<div class="quote" dir="auto" title="{t}">{t}</div>' for t in starts)
        if quotes:
            columns.append(_section(_faint(escape(title)), quotes))
    return _section(_across(columns)) if columns else ""


def _verdicts_so_far(lines: Iterable[Any], scale: Scale) -> str:
    said = []
    for line in lines:
        note = f" “{line.note}”" if line.note else ""
        words = escape(f"{line.when[:10]}: {in_words(line, scale)}.{note}")
        said.append(f"<div><b>{escape(line.who)}</b>, {words}</div>")
    return _section(*said)


def _copies(view: QueueView, reviews: list[int], scale: Scale) -> str:
    if len(reviews) == 1:
        return ""
    ratings = " or ".join(map(scale.name, sorted(view.queue["rating"].loc[reviews[1:]].unique())))
    copies = "its copy" if len(reviews) == 2 else f"its {len(reviews) - 1:,} copies"
    return f"Also for {copies} in this list, rated {ratings}"


def _nearest(view: QueueView, stored: CardEvidence, review: pd.Series) -> str:
    if review.name not in stored.neighbours.index:
        return ""
    found, groups = stored.neighbours.loc[review.name], {}
    for ids in (found["as_given"], found["as_proposed"]):
        if len(ids):
            rated = view.scale.name(view.queue.at[ids[0], "rating"])
            title = f"{'Closest in wording' if found['by_words'] else 'Nearest'}, rated {rated}"
            groups[title] = [view.queue.at[other, "text"] for other in ids]
    return _quoted_reviews(groups)


def _rest_of_group(view: QueueView, review: pd.Series, scale: Scale) -> str:
    if pd.isna(review["group"]):
        return ""
    members = view.queue.index[view.queue["group"].eq(review["group"]).fillna(False)]
    others = members.drop(review.name)
    texts = [
        f"Row {view.queue.at[other, 'row']}, rated {scale.name(view.queue.at[other, 'rating'])}: "
        + view.queue.at[other, "text"]
        for other in others[:_GROUP_QUOTES]
    ]
    return _quoted_reviews({f"{len(others):,} more in this group": texts})


def _section(*parts: str) -> str:
    return f"<div>{''.join(parts)}</div>" if any(parts) else ""


def _origin(review: Review, copies: int = 0) -> str:
    day = "" if pd.isna(review["date"]) else f"{review['date']:%Y-%m-%d}"
    more = f" and {copies:,} {'copy' if copies == 1 else 'copies'}" if copies else ""
    parts = [f"Row {review['row']}{more}", review["product"], day]
    origin = escape(" · ".join(part for part in parts if isinstance(part, str) and part))
    hint = escape(f"{review['file']}: ") + origin
    return f'<div class="faint line" title="{hint}">{origin}</div>'


def _percent(probability: float) -> str:
    return (
        "over 99%"
        if probability > 0.99
        else "under 1%"
        if probability < 0.01
        else f"{probability:.0%}"
    )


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
    return " ".join(marks) or "No one passage decides the model's reading."


def _figure(label: str, value: str, meaning: str = "") -> str:
    return f'<div>{_faint(label)}<div class="figure">{value}</div>{_faint(meaning)}</div>'


def _across(cells: list[str]) -> str:
    return f'<div class="across">{"".join(cells)}</div>'


def _faint(markup: str) -> str:
    return f'<div class="faint">{markup}</div>' if markup else ""
