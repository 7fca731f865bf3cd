"""A guided tour through the finding."""

import streamlit as st

from .current import known_audits, open_in_triage, open_page
from .text import literal

_STEPS = {
    "summary": "**The answers.** Whether the rating can be trusted, what hurts most, what changed, "
    "and what to do.",
    "timeline": "**What broke, and when.** starlint looks for incidents by itself{incident}.",
    "themes": "**What it is about.** The faults that people name, and how much of each hides under "
    "good ratings.",
    "groups": "**Where.** Any column splits the reviews. What chance can't explain is named.",
    "compare": "**Before and after.** The file is cut where it changed most.",
    "triage": "**The evidence.** One case, with what gave it away. A suspect counts only once a "
    "person has confirmed it.",
    "map": "**The whole file.** Reviews on one subject lie together, and the ringed ones are "
    "suspects.",
    "attacks": "**How far to trust the model.** Typos were added on purpose, to see how often "
    "they change its mind.",
    "report": "**Take it with you.** One file holds the findings, the method and its limits.",
}


def start_tour() -> None:
    st.session_state["tour"] = True
    open_page(next(iter(_STEPS)))


def show_tour(page: str) -> None:
    audit = st.session_state.get("tour") and known_audits().get(st.session_state.get("audit", ""))
    if not audit:
        return
    example = audit.best_example()
    timeline = audit.timeline() if audit.is_ranked else None
    dated, incidents = timeline and timeline.has_dates, timeline.incidents if timeline else []
    has = {
        "triage": example,
        "timeline": dated,
        "compare": dated,
        "groups": audit.possible_groupings,
    }
    missing = audit.missing_results() | {name for name, found in has.items() if not found}
    pages = [name for name in _STEPS if name not in missing]
    if page not in pages:
        return
    step = pages.index(page)
    # Every step has the same three buttons, before its text, so that they never move.
    with st.container(border=True, key="tour", horizontal=True, gap="xsmall"):
        back = st.button("Back", disabled=step == 0)
        onward = st.button("Next", type="primary", disabled=step == len(pages) - 1)
        st.button("End the tour", on_click=_end_tour)
        story = (
            f". Here it is “{literal(incidents[0].name)}”: follow it on the next pages"
            if incidents
            else ""
        )
        text = _STEPS[page].format(incident=story)
        st.markdown(f":blue-badge[Step {step + 1} of {len(pages)}] {text}", width="stretch")
    if back or onward:
        target = pages[step + (1 if onward else -1)]
        if target == "triage" and example:
            open_in_triage([example.review], example.label)
        if target == "themes" and incidents:
            st.session_state["theme"] = incidents[0].name
        open_page(target)


def _end_tour() -> None:
    st.session_state.pop("tour", None)
