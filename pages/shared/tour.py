"""A guided tour through the finding. The URL says that it is on, and so does the session."""

import streamlit as st

from starlint.core.judging.examples import best_example
from starlint.core.store import results

from .audit import DashboardAudit
from .current import known_audits, open_page
from .selection import open_in_triage

_STEPS = {
    "summary": "**The finding.** How many ratings contradict their text, and what to do about it.",
    "themes": "**What it is about.** The faults that people name, and how much of each hides under "
    "good ratings.",
    "triage": "**The evidence.** One case, with what gave it away. A suspect counts only once a "
    "person has confirmed it.",
    "map": "**The whole file.** Reviews on one subject lie together, and the ringed ones are "
    "suspects.",
    "attacks": "**How far to trust the model.** Typos were added on purpose, to see how often "
    "they change its mind.",
    "report": "**Take it with you.** One file holds the findings, the method and its limits.",
}
_NEEDS = {"themes": results.THEMES, "map": results.MAP, "attacks": results.ATTACKS}


def start_tour() -> None:
    open_page(next(iter(_STEPS)), tour="on")


def show_tour(page: str) -> None:
    if "tour" in st.query_params:
        st.session_state["tour"] = True
    audit = st.session_state.get("tour") and known_audits().get(st.session_state.get("audit", ""))
    if not audit:
        return
    st.query_params["tour"] = "on"
    example = best_example(audit.store)
    pages = [name for name in _STEPS if _has_step(audit, name, example)]
    if page not in pages:
        return
    step = pages.index(page)
    # Every step has the same three buttons, before its text, so that they never move.
    with st.container(border=True, horizontal=True, vertical_alignment="top", gap="xsmall"):
        back = st.button("Back", disabled=step == 0)
        onward = st.button("Next", type="primary", disabled=step == len(pages) - 1)
        st.button("End the tour", on_click=_end_tour)
        st.markdown(f":blue-badge[Step {step + 1} of {len(pages)}] {_STEPS[page]}", width="stretch")
    if back or onward:
        target = pages[step + (1 if onward else -1)]
        if target == "triage" and example:
            open_in_triage([example.review], example.label)
        open_page(target)


def _has_step(audit: DashboardAudit, page: str, example: object) -> bool:
    if page == "triage":
        return example is not None
    return page not in _NEEDS or audit.store.results.has(_NEEDS[page])


def _end_tour() -> None:
    st.session_state.pop("tour", None)
    st.query_params.pop("tour", None)
