"""The queue, one review at a time."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from starlint.core import jobs
from starlint.core.findings.kinds import KINDS
from starlint.core.judging.verdicts import MISMATCH
from starlint.core.judging.view import QueueView
from starlint.core.reviews import Scale
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import EVIDENCE, NEIGHBOURS
from starlint.pages.shared import card
from starlint.pages.shared.audit import loaded
from starlint.pages.shared.presses import Json, Wants
from starlint.pages.shared.verdict_panel import CARDS_AHEAD, entry, verdict_panel
from starlint.pages.triage_progress import explain_empty, progress_line

_MEASURED_ON_REQUEST = {"evidence": 30, "neighbours": 500}
_GROUP_QUOTES = 3


@dataclass(frozen=True)
class Extras:
    """What the audit has stored for some of its cards."""

    scale: Scale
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


def show_cards(view: QueueView, listing: Any) -> None:
    extras = _extras(view.audit)
    events = verdict_panel(
        view.audit,
        view.who,
        listing,
        lambda wants: _cards(replace(view), extras, wants),
        kind=view.kind,
        version=(extras.can_measure, extras.without_evidence),
    )
    if events.measure is not None and (task := extras.missing(events.measure)):
        done = extras.evidence if task == "evidence" else extras.neighbours
        following = view.queue.index[view.listed].difference(done.index, sort=False)
        reviews = [events.measure, *following[: _MEASURED_ON_REQUEST[task]].tolist()]
        jobs.start(view.audit, task, reviews=list(dict.fromkeys(reviews)))
        st.rerun()


def _extras(audit: AuditFolder) -> Extras:
    summary, missing = audit.summary(), "Marked sentences and the typo test need the tuned model"
    if summary and summary["left_out"]:
        why = f"{missing}. {summary['left_out']}"
    elif not audit.settings.budget.training_tokens:
        why = f"{missing}, which a quick audit leaves out. The Model page can run the rest."
    elif audit.busy:
        why = "More evidence may appear when the job above is done. Your verdicts are kept."
    else:
        why = "" if summary else f"{missing}. Resume the audit to get them."
    idle = bool(summary) and audit.writable and not audit.busy
    evidence, neighbours = loaded(audit, _stored)
    return Extras(audit.scale, evidence, neighbours, why, idle)


def _stored(audit: AuditFolder) -> list[pd.DataFrame]:
    tables = map(audit.results.find, (EVIDENCE, NEIGHBOURS))
    return [pd.DataFrame() if table is None else table for table in tables]


def _cards(view: QueueView, extras: Extras, wants: Wants) -> Json:
    cards = view.next_cards(CARDS_AHEAD, wants.behind, wants.with_copies)
    if wants.undone and wants.undone[0] in view.queue.index:
        cards = [wants.undone, *(each for each in cards if set(each).isdisjoint(wants.undone))]
    firsts = [reviews[0] for reviews in cards]
    said = view.lines_on(firsts)
    entries = [
        entry(wants, reviews, proposal, lines, partial(_card, view, extras, reviews, lines))
        for reviews, proposal in zip(cards, view.proposals(firsts), strict=True)
        for lines in [said.get(reviews[0], [])]
    ]
    finished = "You have been through every review in this list."
    empty = "" if cards else finished if len(view.listed) else explain_empty(view)
    return {"entries": entries, "progress": progress_line(view), "empty": empty}


def _card(view: QueueView, extras: Extras, reviews: list[int], lines: list[Any]) -> Json:
    review, scale = view.queue.loc[reviews[0]], extras.scale
    said = card.verdicts_so_far(lines, scale)
    own = next((line for line in lines if line.who == view.who), None)
    shared = {
        "cause": own.cause if own else "",
        "note": own.note if own else "",
        "copies": _copies(view, reviews, scale),
    }
    if view.kind != MISMATCH:
        flagged = card.flagged_review(review, scale, KINDS[view.kind].title, len(reviews) - 1)
        return shared | {
            "html": flagged + said + _rest_of_group(view, review, scale),
            "choices": [],
        }
    measured = extras.evidence.loc[review.name] if review.name in extras.evidence.index else None
    html = card.scored_review(review, scale, measured, len(reviews) - 1) + said
    html += _nearest(view, extras, review) + card.model_facts(review, measured)
    task = None if review["unread"] else extras.missing(review.name)
    offers = {"neighbours": "Find the nearest reviews", "evidence": "Mark the telling sentences"}
    return shared | {
        "html": html,
        "choices": card.rating_choices(scale, review["rating"], "triage"),
        "hint": "" if measured is not None else extras.without_evidence,
        "measure": offers[task] if task else "",
    }


def _copies(view: QueueView, reviews: list[int], scale: Scale) -> str:
    if len(reviews) == 1:
        return ""
    ratings = " or ".join(map(scale.name, sorted(view.queue["rating"].loc[reviews[1:]].unique())))
    copies = "its copy" if len(reviews) == 2 else f"its {len(reviews) - 1:,} copies"
    return f"Also for {copies} in this list, rated {ratings}"


def _nearest(view: QueueView, extras: Extras, review: pd.Series) -> str:
    if review.name not in extras.neighbours.index:
        return ""
    found, groups = extras.neighbours.loc[review.name], {}
    for ids in (found["as_given"], found["as_proposed"]):
        if len(ids):
            rated = extras.scale.name(view.queue.at[ids[0], "rating"])
            title = f"{'Closest in wording' if found['by_words'] else 'Nearest'}, rated {rated}"
            groups[title] = [view.queue.at[other, "text"] for other in ids]
    return card.quoted_reviews(groups)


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
    return card.quoted_reviews({f"{len(others):,} more in this group": texts})
