"""The controls above the queue. The URL shows what they say, so a list can be sent as a link."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from starlint.core.findings.kinds import KINDS
from starlint.core.judging import filters
from starlint.core.judging.carry import seen_before
from starlint.core.judging.verdicts import DISPUTED, MISMATCH, verdict_titles
from starlint.core.judging.view import ANY, NOT_JUDGED
from starlint.core.judging.worklist import SORTS
from starlint.core.store.folder import AuditFolder
from starlint.core.store.selections import find_selection
from starlint.core.wording import counted
from starlint.pages.shared.audit import loaded
from starlint.pages.shared.text import literal
from starlint.pages.triage_controls import Controls

CARDS, TABLE, LOG = "Cards", "Table", "Log"
_BOTH = "both"
_ON_THE_PAGE = ("show", "direction", "kind", "verdict", "sort", "words")
_ANY_DAY: dict[str, Any] = {"min_value": date(1900, 1, 1), "max_value": date(2200, 1, 1)}
_MOST_LISTED_CELLS = 500


@dataclass(frozen=True)
class Listing:
    """Which reviews are shown, and how."""

    view: str
    kind: str
    sort: str
    verdict: str
    filters: filters.Filters
    selection: str
    new_only: bool


def choose_listing(audit: AuditFolder, queue: pd.DataFrame, kinds: Sequence[str]) -> Listing:
    """Draws the controls. `kinds` are those of which the audit has findings."""
    controls, plain = Controls(audit), {"label_visibility": "collapsed"}
    good, poor = ("good", "poor") if audit.scale.backwards else ("high", "low")
    directions = {
        _BOTH: "Both directions",
        filters.COMPLAINTS: f"Complaints under {good} ratings",
        filters.PRAISE: f"Praise under {poor} ratings",
    }
    top = st.container(horizontal=True, horizontal_alignment="distribute")
    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    kind = MISMATCH
    if others := [name for name in KINDS if name in kinds and name != MISMATCH]:
        titles = {name: f"Kind: {KINDS[name].title}" for name in (MISMATCH, *others)}
        kind = controls.choice(row.selectbox, "Kind", "kind", titles, width=195, **plain)
    direction, sort = _BOTH, "score"
    if kind == MISMATCH:
        direction = controls.choice(
            top.segmented_control,
            "Direction",
            "direction",
            directions,
            required=True,
            wrap=True,
            **plain,
        )
    else:
        top.caption(literal(KINDS[kind].meaning), width=540)
    views = {view: view for view in (CARDS, TABLE, LOG)}
    view = controls.choice(top.segmented_control, "View", "show", views, required=True, **plain)
    verdicts = {NOT_JUDGED: "Not judged", ANY: "Any verdict"}
    verdicts |= verdict_titles(kind) | {DISPUTED: "Disputed"}
    verdict = controls.choice(row.selectbox, "Verdict", "verdict", verdicts, width=150, **plain)
    if kind == MISMATCH:
        sorts = {
            name: f"Sort: {title}" for name, title in SORTS.items() if queue[name].notna().any()
        }
        sort = MISMATCH
        if len(sorts) > 1:
            sort = controls.choice(row.selectbox, "Sort by", "sort", sorts, width=150, **plain)
    words = controls.field(
        row.text_input,
        "With the words",
        "words",
        str,
        "",
        placeholder="With the words",
        icon=":material/search:",
        **plain,
    )
    with row.popover("Filters", icon=":material/filter_list:", key="more-filters"):
        chosen = _more_filters(controls, audit, queue, words, direction)
        seen = len(seen_before(audit))
        label = f"Only the {len(queue) - seen:,} that are new in this export"
        new_only = seen > 0 and controls.field(st.checkbox, label, "new", "true".__eq__, False)
    if active := [name for name in controls.query if name not in (*_ON_THE_PAGE, "columns")]:
        label = f"Clear {counted(len(active), 'filter')}"
        row.button(label, on_click=controls.clear, args=(active,), type="primary")
    controls.publish()
    selection = st.query_params.get("selection", "")
    return Listing(view, kind, sort, verdict, chosen, selection, new_only)


def passing(audit: AuditFolder, queue: pd.DataFrame, listing: Listing) -> np.ndarray:
    """Which reviews pass the listing, verdicts aside. Says so if they were picked on a chart."""
    original = loaded(audit, AuditFolder.original) if listing.filters.columns else None
    passed = listing.filters.passed(queue, original)
    if listing.new_only:
        passed &= ~filters.among(queue, seen_before(audit))
    if not listing.selection:
        return passed
    selection = find_selection(audit, listing.selection)
    picked = filters.among(queue, selection.reviews if selection else [])
    with st.container(horizontal=True, vertical_alignment="center"):
        if selection:
            st.markdown(f"**Selection of {picked.sum():,}:** {literal(selection.label)}")
        else:
            st.markdown("**This link names a selection that the audit does not have.**")
        st.button("Show the whole queue", size="small", on_click=_drop_selection)
    return passed & picked


def _more_filters(
    controls: Controls, audit: AuditFolder, queue: pd.DataFrame, words: str, direction: str
) -> filters.Filters:
    reading, products, since, until = audit.reading, (), None, None
    if reading.product_column is not None:
        names = sorted(filter(None, queue["product"].dropna().unique()))
        products = controls.several(st, "Product", "product", {name: name for name in names})
    rated = np.sort(queue["rating"].unique()).tolist()
    ratings = controls.several(st, "Rating", "rating", {r: reading.scale.name(r) for r in rated})
    left, right = st.columns(2)
    if queue["date"].notna().any():
        since = controls.field(left.date_input, "From", "since", _day, None, **_ANY_DAY)
        until = controls.field(right.date_input, "To", "until", _day, None, **_ANY_DAY)
    least, most = (
        controls.field(place.number_input, label, name, _count, None, min_value=1)
        for place, label, name in (
            (left, "Words, at least", "min_words"),
            (right, "Words, at most", "max_words"),
        )
    )
    own = {str(column): str(column) for column in reading.columns}
    columns = {
        column: wanted
        for column in controls.several(st, "Columns of your file", "columns", own, "Choose any")
        if (wanted := _column_filter(controls, audit, column))
    }
    label = "Only suspects: more likely wrong than not"
    suspects = controls.field(st.checkbox, label, "suspects", "true".__eq__, False)
    one_way = None if direction == _BOTH else direction
    return filters.Filters(
        products, ratings, one_way, since, until, least, most, words, suspects, columns
    )


def _column_filter(controls: Controls, audit: AuditFolder, column: str) -> Sequence[str] | str:
    cells = loaded(audit, AuditFolder.original)[column].unique()
    if len(cells) > _MOST_LISTED_CELLS:
        return controls.field(st.text_input, f"{literal(column)} holds", f"has.{column}", str, "")
    titles = {cell: cell or "(empty)" for cell in sorted(cells)}
    return controls.several(st, f"{literal(column)} is", f"is.{column}", titles)


def _day(text: str) -> date:
    return min(max(date.fromisoformat(text), _ANY_DAY["min_value"]), _ANY_DAY["max_value"])


def _count(text: str) -> int:
    return min(max(int(text), 1), 10**6)


def _drop_selection() -> None:
    st.query_params.pop("selection", None)
    st.session_state["filter-verdict"] = NOT_JUDGED
