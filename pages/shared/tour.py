"""A guided tour through the finding, in five steps. The step is in the URL."""

import streamlit as st

from starlint.pages.shared.current import open_page

STEPS = {
    "summary": "**The finding.** How many ratings contradict their text, and what that does to "
    "each product's average.",
    "triage": "**The evidence.** The clearest case comes first, with the words that gave it away. "
    "It counts only once a person has confirmed it.",
    "map": "**The whole file.** Reviews that read alike lie together, so a mismatch is a point of "
    "one colour among those of the other.",
    "attacks": "**How far to trust the model.** Typos were added on purpose, to see how often "
    "they change its mind.",
    "report": "**Take it with you.** One file holds the findings, the method and its limits.",
}


def start_tour() -> None:
    open_page(next(iter(STEPS)), tour="on")


def show_tour(page: str) -> None:
    if "tour" not in st.query_params or page not in STEPS:
        return
    pages = list(STEPS)
    step = pages.index(page)
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f":blue-badge[Step {step + 1} of {len(pages)}] {STEPS[page]}", width="stretch")
        if step and st.button("Back"):
            open_page(pages[step - 1], tour="on")
        if step + 1 < len(pages) and st.button("Next", type="primary"):
            open_page(pages[step + 1], tour="on")
        st.button("End the tour", on_click=_end_tour)


def _end_tour() -> None:
    st.query_params.pop("tour", None)
