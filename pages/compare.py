"""Compare: what changed since an earlier audit, or between two periods of this one."""

import streamlit as st

from starlint.core.report import sentences
from starlint.core.report.charts import summary as charts
from starlint.core.report.claims import repeats_note
from starlint.pages.shared.current import current_audit, known_audits
from starlint.pages.shared.figures import ranked_analysis, show_chart, show_headline
from starlint.pages.shared.text import literal

PERIODS = "periods"

audit = current_audit("Compare")
timeline = ranked_analysis(audit, "what changed").timeline
others = known_audits()
titles = {key: title for key, other in others.items() if (title := audit.comparable(other))}
followed = [key for key in titles if audit.follows(others[key])]
if timeline.strongest_day:
    titles = {PERIODS: "Its own earlier reviews"} | titles
if not titles:
    st.info("There is nothing to compare with. Audit a second export, or one with dates.")
    st.stop()

headline = st.container()
with st.container(horizontal=True):
    chosen = st.selectbox(
        "Compare this audit with",
        list(titles),
        index=list(titles).index(followed[0]) if followed else 0,
        format_func=titles.__getitem__,
        width=380,
    )
    if chosen == PERIODS:
        first, last = (timeline.calendar.day(at).date() for at in (0, -1))
        day = st.session_state.get(f"since-{audit.folder}", timeline.strongest_day)
        since = st.date_input("The later period begins", day, first, last, width=200)
        comparison = audit.comparison(since)
    else:
        comparison = audit.comparison(others[chosen])

with headline:
    show_headline(sentences.comparison_sentence(comparison))
    st.caption(literal(f"{sentences.comparison_basis(comparison)} {repeats_note(timeline)}"))
left, right = st.columns(2, gap="medium")
with left:
    st.dataframe(
        sentences.comparison_figures(comparison),
        hide_index=True,
        column_config={
            "title": st.column_config.TextColumn("Figure", width=185),
            "old": st.column_config.TextColumn("Earlier", width=52),
            "new": st.column_config.TextColumn("Later", width=52),
            "change": st.column_config.TextColumn("Change", width=68),
        },
    )
    st.caption(charts.MEANINGS["comparison"])
with right:
    if parts := sentences.parts_sentence(comparison):
        st.write(literal(parts))
        show_chart(charts.parts_of_change(comparison.parts))
        st.caption(charts.MEANINGS["parts"])
if len(comparison.themes):
    with left if parts else right:
        show_chart(charts.theme_changes(comparison.themes))
