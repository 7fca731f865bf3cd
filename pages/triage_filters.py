"""The controls above the queue. Each is kept in the URL under its key."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from starlint.core.judging import filters
from starlint.core.judging.carry import seen_before
from starlint.core.judging.worklist import SORTS
from starlint.core.store.folder import AuditFolder
from starlint.core.store.selections import find_selection
from starlint.pages.shared.text import literal

CARDS, TABLE, LOG = "Cards", "Table", "Log"
_IN_URL: dict[str, Any] = {"bind": "query-params"}
_FILTER_KEYS = ("product", "rating", "direction", "since", "until", "min_words", "max_words")
_ANY_DAY: dict[str, Any] = {"min_value": date(1900, 1, 1), "max_value": date(2200, 1, 1)}


@dataclass(frozen=True)
class Listing:
    """Which reviews are shown, and how."""

    view: str
    sort: str
    verdict: str
    filters: filters.Filters
    selection: str
    new_only: bool


def choose_listing(audit: AuditFolder, queue: pd.DataFrame) -> tuple[Listing, np.ndarray]:
    """Draws the controls. Returns what they say, and which reviews pass, verdicts aside."""
    seen = seen_before(audit)
    sorts = [sort for sort in SORTS if queue[sort].notna().any()]
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        view = st.segmented_control(
            "View", [CARDS, TABLE, LOG], default=CARDS, required=True, key="show", **_IN_URL
        )
        verdicts = [filters.UNREAD, filters.ANY, *filters.VERDICT_FILTERS]
        verdict = st.selectbox("Verdict", verdicts, key="verdict", width=140, **_IN_URL)
        sort = st.selectbox(
            "Sort by",
            sorts,
            format_func=SORTS.__getitem__,
            key="sort",
            width=160,
            help="The mismatch score is the best guide. DSA and RDE say how out of place the "
            "tuned model finds a review among those on its side of the scale.",
            **_IN_URL,
        )
        words = st.text_input("With the words", key="words", icon=":material/search:", **_IN_URL)
        with st.popover(_filters_label(), icon=":material/filter_list:", key="more-filters"):
            chosen = _more_filters(audit, queue, words)
            new_only = len(seen) > 0 and st.checkbox(
                f"Only the {len(queue) - len(seen):,} that are new in this export",
                key="new",
                **_IN_URL,
            )
    passed = chosen.passed(queue) & _selected(audit, queue)
    if new_only:
        passed &= ~filters.among(queue, seen)
    selection = st.query_params.get("selection", "")
    return Listing(view, sort, verdict, chosen, selection, new_only), passed


def _filters_label() -> str:
    keys = (*_FILTER_KEYS, "suspects", "new")
    active = sum(bool(st.session_state.get(key) or st.query_params.get(key)) for key in keys)
    return f"Filters ({active})" if active else "Filters"


def _more_filters(audit: AuditFolder, queue: pd.DataFrame, words: str) -> filters.Filters:
    reading, products, since, until = audit.reading, [], None, None
    if reading.product_column is not None:
        names = sorted(filter(None, queue["product"].dropna().unique()))
        products = st.multiselect("Product", names, key="product", placeholder="Any", **_IN_URL)
    left, right = st.columns(2)
    ratings = left.multiselect(
        "Rating",
        np.sort(queue["rating"].unique()).tolist(),
        format_func=reading.scale.name,
        key="rating",
        placeholder="Any",
        **_IN_URL,
    )
    directions = [filters.ABOVE, filters.BELOW]
    direction = right.selectbox(
        "Direction", directions, None, key="direction", placeholder="Either", **_IN_URL
    )
    if queue["date"].notna().any():
        since = left.date_input("From", None, key="since", **_ANY_DAY, **_IN_URL)
        until = right.date_input("To", None, key="until", **_ANY_DAY, **_IN_URL)
    least = left.number_input("Words, at least", 1, value=None, key="min_words", **_IN_URL)
    most = right.number_input("Words, at most", 1, value=None, key="max_words", **_IN_URL)
    suspects = st.checkbox("Only suspects: more likely wrong than not", key="suspects", **_IN_URL)
    return filters.Filters(
        tuple(products), tuple(ratings), direction, since, until, least, most, words, suspects
    )


def _selected(audit: AuditFolder, queue: pd.DataFrame) -> np.ndarray:
    """The reviews that were picked on a chart, or all of them."""
    name = st.query_params.get("selection")
    if not name:
        return np.ones(len(queue), bool)
    selection = find_selection(audit, name)
    picked = filters.among(queue, selection.reviews if selection else [])
    with st.container(horizontal=True, vertical_alignment="center"):
        if selection:
            st.markdown(f"**Selection of {picked.sum():,}:** {literal(selection.label)}")
        else:
            st.markdown("**This link names a selection that the audit does not have.**")
        st.button("Show the whole queue", size="small", on_click=_drop_selection)
    return picked


def _drop_selection() -> None:
    st.query_params.pop("selection", None)
    st.session_state["verdict"] = filters.UNREAD
