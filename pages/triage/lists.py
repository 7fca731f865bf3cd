"""The listed reviews as cards, one at a time, or as a table with one verdict for many rows."""

from collections.abc import Hashable
from functools import partial

import streamlit as st

from starlint.core.audit.triage import ReviewList
from starlint.core.report import lists
from starlint.core.report.cards import CardEvidence, queue_card
from starlint.pages.shared.audit import DashboardAudit
from starlint.pages.shared.presses import Json, Wants
from starlint.pages.shared.verdict_panel import CARDS_AHEAD, entry, verdict_panel

_MOST_ROWS = 500


def show_cards(
    audit: DashboardAudit, listed: ReviewList, stored: CardEvidence, key: Hashable
) -> None:
    """Draws the cards with their `stored` evidence. They start afresh when `key` changes."""
    events = verdict_panel(
        audit.recorder(),
        listed.who,
        key,
        partial(_cards, listed, stored),
        kind=listed.listing.kind,
        version=(stored.can_measure, stored.without_evidence),
    )
    if events.measure is not None and (task := stored.missing(events.measure)):
        audit.start(task, reviews=listed.to_measure(task, events.measure, stored))
        st.rerun()


def show_table(audit: DashboardAudit, listed: ReviewList, key: Hashable) -> None:
    """Draws the table. It starts afresh when `key` changes."""
    listing = listed.listing
    columns = lists.table_columns(listing.kind, listing.sort, listing.verdict)
    rows = partial(_rows, listed, columns)
    verdict_panel(audit.recorder(), listed.who, key, rows, kind=listing.kind, columns=columns)


def _cards(listed: ReviewList, stored: CardEvidence, wants: Wants) -> Json:
    view = listed.view()
    cards = view.next_cards(CARDS_AHEAD, wants.behind, wants.with_copies, wants.undone)
    firsts = [reviews[0] for reviews in cards]
    said = view.lines_on(firsts)
    entries = [
        entry(wants, reviews, proposal, lines, partial(queue_card, view, stored, reviews, lines))
        for reviews, proposal in zip(cards, view.proposals(firsts), strict=True)
        for lines in [said.get(reviews[0], [])]
    ]
    finished = "You have been through every review in this list."
    empty = "" if cards else finished if len(view.listed) else lists.explain_empty(view)
    return {"entries": entries, "progress": lists.progress_line(view), "empty": empty}


def _rows(listed: ReviewList, columns: list[str], wants: Wants) -> Json:
    view = listed.view()
    entries = [
        entry(wants, [row.review], row.suggested_rating, row.verdict, cells)
        for row in lists.table_lines(view, _MOST_ROWS)
        for cells in [partial(lists.table_row, row, columns, view.scale)]
    ]
    below = lists.below_table(view, len(entries))
    return {"entries": entries, "progress": lists.progress_line(view), "empty": below}
