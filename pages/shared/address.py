"""Where a browser tab is: its audit, whether the tour is on, and the list that Triage shows.

The session owns all three. The URL is read only when the user arrives by a link, a reload or
Back. At any other time it may lag behind a click, so it is only written.
"""

import secrets
from dataclasses import dataclass, field
from urllib.parse import urlencode

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

Query = dict[str, list[str]]
_NOT_OF_THE_LIST = ("audit", "tour")
# Streamlit's own write can come before its change of page, and so spoil the page that is left.
# A script runs after it, and runs again only if its text differs.
_WRITER = '<script>history.replaceState({{}}, "", location.pathname + "{search}") // {run}</script>'


@dataclass
class OpenList:
    """Triage's filters, view and selection, as a link spells them."""

    query: Query
    key: str = field(default_factory=secrets.token_hex)
    """Part of each control's key, so that a browser can't send back an earlier list's values."""


def follow_address(page: str) -> None:
    """Takes in the URL if the user has just arrived at it, and otherwise brings it up to date."""
    state, context = st.session_state, get_script_run_ctx()
    state["first-run"] = "first-run" not in state
    if state["first-run"] or (context and context.is_history_navigation):
        link = {name: st.query_params.get_all(name) for name in st.query_params}
        if audit := st.query_params.get("audit"):
            state["audit"] = audit
        state["tour"] = "tour" in link
        open_list({name: link[name] for name in link if name not in _NOT_OF_THE_LIST})
    if page != "triage":
        open_list(None)
    show_address()


def show_address() -> None:
    """Writes the URL, so that a reload or a link gives what is on screen."""
    state = st.session_state
    query = {"audit": [state["audit"]]} if state.get("audit") else {}
    query |= {"tour": ["on"]} if state.get("tour") else {}
    query |= listed.query if (listed := current_list()) else {}
    search = f"?{urlencode(query, doseq=True)}" if query else ""
    writer = _WRITER.format(search=search, run=secrets.token_hex(4))
    st.sidebar.html(writer, unsafe_allow_javascript=True)
    # Streamlit's copy is what a restarted server gets. Until `browser.js` has loaded, writing it
    # would add a step to the history.
    if not state.get("first-run"):
        st.query_params.from_dict(query)


def open_list(query: Query | None) -> None:
    """Replaces the list. With None, Triage next opens as this browser left it."""
    st.session_state["list"] = None if query is None else OpenList(query)


def current_list() -> OpenList | None:
    return st.session_state.get("list")
