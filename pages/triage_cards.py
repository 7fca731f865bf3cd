"""The queue, one review at a time."""

import numpy as np
import pandas as pd
import streamlit as st

from starlint.core import jobs
from starlint.core.judging.filters import among
from starlint.core.judging.worklist import with_copies, worklist
from starlint.core.ranking.neighbours import Neighbours, find_neighbours
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import EVIDENCE
from starlint.pages.shared import card
from starlint.pages.shared.audit import loaded
from starlint.pages.shared.sitting import Sitting
from starlint.pages.shared.text import literal
from starlint.pages.shared.verdict_keys import undo_button, verdict_keys
from starlint.pages.triage_view import Desk

_NEIGHBOURS = 2
_MEASURED_ON_REQUEST = 30


def show_cards(desk: Desk, sitting: Sitting) -> None:
    waiting = desk.listed & ~among(desk.queue, [*sitting.judged, *sitting.skipped])
    if sitting.card is None:
        sitting.card = next(iter(desk.first(waiting, 1).tolist()), None)
    if sitting.card is None:
        _show_end(desk, sitting)
        return
    review = desk.queue.loc[sitting.card]
    left, right = st.columns([13, 5])
    with left:
        _show_review(desk, review, waiting)
    with right, st.container(gap="xsmall"):
        same = with_copies(desk.queue, [sitting.card], desk.verdicts.index)
        key = f"copies-{sitting.card}"
        verdict_keys(
            sitting,
            review["rating"],
            review["proposal"],
            lambda: same if st.session_state.get(key) else same[:1],
        )
        if len(same) > 1:
            label = f"Also for {len(same) - 1:,} more with the same text and rating"
            st.checkbox(label, True, key)
        sitting.show_last()


def _show_review(desk: Desk, review: pd.Series, waiting: np.ndarray) -> None:
    audit, scale = desk.audit, desk.audit.reading.scale
    summary = audit.summary() or {}
    evidence = loaded(audit, _evidence)
    known = pd.Index([], int) if evidence is None else evidence.index
    measured = evidence.loc[review.name] if evidence is not None and review.name in known else None
    neighbours = loaded(audit, _neighbours)
    ratings = pd.Series([review["rating"], review["proposal"]]).dropna()
    nearest = [neighbours.nearest(review.name, rating, _NEIGHBOURS) for rating in ratings]
    groups = [
        desk.queue.loc[list(ids), ["rating", "text"]] for ids in dict.fromkeys(map(tuple, nearest))
    ]
    card.draw_card(
        card.scored_review(review, scale, summary.get("backwards", False), measured),
        card.verdicts_so_far(desk.standing[desk.standing["review"] == review.name], scale),
        card.model_facts(review, measured),
        card.nearest_reviews(groups, scale, neighbours.by_words),
    )
    if measured is not None:
        return
    missing = "Marked sentences, the typo test, DSA and RDE need the tuned model"
    if summary.get("left_out"):
        st.caption(f"{missing}. {literal(summary['left_out'])}")
    elif not audit.settings.budget.training_tokens:
        st.caption(f"{missing}, which a quick audit leaves out. The Model page can run the rest.")
    elif audit.busy:
        st.caption("More evidence may appear when the job above is done. Your verdicts are kept.")
    elif not summary:
        st.caption(f"{missing}. Resume the audit to get them.")
    else:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("Sentences and typos have not been measured this far down the queue.")
            if st.button(f"Measure the next {_MEASURED_ON_REQUEST}", shortcut="E", size="small"):
                following = desk.first(waiting & ~among(desk.queue, known), _MEASURED_ON_REQUEST)
                reviews = dict.fromkeys([int(review.name), *following.tolist()])
                jobs.start(audit, "evidence", reviews=list(reviews))
                st.rerun()


def _show_end(desk: Desk, sitting: Sitting) -> None:
    skipped = (desk.listed & among(desk.queue, sitting.skipped)).sum()
    if skipped:
        st.info(f"This is the end of the list. You skipped {skipped:,} on the way.")
    elif desk.listed.any():
        st.success("You have been through every review in this list.")
    else:
        desk.explain_empty()
    with st.container(horizontal=True, vertical_alignment="center"):
        if skipped:
            st.button("Go back to them", on_click=sitting.return_to_skipped, shortcut="S")
        undo_button(sitting, stretch=False)
        sitting.show_last()


def _neighbours(audit: AuditFolder) -> Neighbours:
    return find_neighbours(audit, loaded(audit, worklist))


def _evidence(audit: AuditFolder) -> pd.DataFrame | None:
    return audit.results.find(EVIDENCE)
