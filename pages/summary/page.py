"""Summary: whether the rating can be trusted, what hurts most, what changed, and what to do."""

import plotly.graph_objects as go
import streamlit as st

from starlint.pages.shared.current import current_audit, open_page
from starlint.pages.shared.figures import show_chart, show_headline, show_quote
from starlint.pages.shared.job import stop_without
from starlint.pages.shared.text import literal
from starlint.pages.shared.tour import start_tour
from starlint.pages.summary.checks import show_findings

audit = current_audit("Summary")
if (overview := audit.overview()) is None:
    stop_without(audit, "the findings")

show_headline(overview.headline)
for place, answer in zip(st.columns(3), overview.answers, strict=False):
    with place.container(border=True, gap="xsmall", height="stretch"):
        st.metric(answer.question, literal(answer.number))
        st.container(height="stretch").markdown(literal(answer.sentence))
        if st.button(
            answer.link, type="tertiary", icon=":material/arrow_forward:", icon_position="right"
        ):
            st.session_state["theme"] = answer.theme
            open_page(answer.page)

left, right = st.columns([2, 1], gap="medium")
with left:
    show_chart(go.Figure(overview.chart))
with right:
    if overview.steps:
        st.markdown("**What to do**")
    for step in overview.steps:
        first = step is overview.steps[0]
        place = st.container(gap="xxsmall")
        if place.button(literal(step.action), type="primary" if first else "secondary"):
            st.session_state["theme"] = step.theme
            open_page(step.page)
        place.caption(literal(step.reason))
    if not st.session_state.get("tour") and st.button(
        "Take the tour", type="tertiary", icon=":material/tour:"
    ):
        start_tour()

if overview.mismatches:
    st.header("Mismatches")
    st.write(literal(overview.mismatches))
    for place, quote in zip(st.columns(2), overview.quotes, strict=False):
        with place:
            show_quote(quote.title, quote.text)
    st.caption("A mismatch is a rating at odds with its text, not a sign that the review is fake.")

show_findings(audit)

if overview.notes:
    st.header("About this audit")
    st.caption("\n".join(f"- {literal(note)}" for note in overview.notes))
