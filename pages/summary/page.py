"""Summary: whether the rating can be trusted, what hurts most, what changed, and what to do."""

import streamlit as st

from starlint.core.report.brief import Brief
from starlint.core.report.charts import timeline as timeline_charts
from starlint.core.report.charts.ratings import rating_histogram
from starlint.core.report.charts.themes import theme_sizes
from starlint.pages.shared.current import current_audit, open_page
from starlint.pages.shared.figures import analysis_of, show_chart, show_headline, show_quote
from starlint.pages.shared.text import literal
from starlint.pages.shared.tour import start_tour
from starlint.pages.summary.checks import show_findings

_CHARTED_THEMES = 8

audit = current_audit("Summary")
analysis = analysis_of(audit, "the findings")
brief, timeline = Brief(analysis), analysis.timeline

show_headline(brief.headline)
for place, answer in zip(st.columns(3), brief.answers, strict=False):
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
    if timeline.has_dates:
        subject = next(iter(timeline.subjects), None)
        show_chart(timeline_charts.over_time(timeline, timeline.usual_period, subject, True))
    elif analysis.themes["reviews"].any():
        show_chart(theme_sizes(analysis.themes.head(_CHARTED_THEMES)))
    else:
        show_chart(rating_histogram(analysis.records["rating"].dropna(), analysis.scale))
with right:
    if brief.steps:
        st.markdown("**What to do**")
    for step in brief.steps:
        first = step is brief.steps[0]
        place = st.container(gap="xxsmall")
        if place.button(literal(step.action), type="primary" if first else "secondary"):
            st.session_state["theme"] = step.theme
            open_page(step.page)
        place.caption(literal(step.reason))
    if not st.session_state.get("tour") and st.button(
        "Take the tour", type="tertiary", icon=":material/tour:"
    ):
        start_tour()

if brief.mismatches:
    st.header("Mismatches")
    st.write(literal(brief.mismatches))
    for place, quote in zip(st.columns(2), brief.quotes, strict=False):
        with place:
            show_quote(quote.title, quote.text)
    st.caption("A mismatch is a rating at odds with its text, not a sign that the review is fake.")

show_findings(audit)

if brief.notes:
    st.header("About this audit")
    st.caption("\n".join(f"- {literal(note)}" for note in brief.notes))
