"""Compare: what changed since an earlier audit, or between two periods of this one."""

import streamlit as st

from starlint.core.report.charts import summary as charts
from starlint.core.report.comparison import compare_audits, compare_periods, middle_day
from starlint.core.store.folder import AuditFolder
from starlint.pages.shared.current import current_audit, known_audits
from starlint.pages.shared.job import stop_without
from starlint.pages.shared.text import literal

PERIODS = "periods"

audit = current_audit("Compare")
queue = audit.load(AuditFolder.shown_queue)
if queue is None or audit.store.summary() is None:
    stop_without(audit, "what changed")
dates = queue["date"]
others = {
    key: other.store
    for key, other in known_audits().items()
    if other.folder != audit.folder and other.store.summary() is not None
}
after = audit.store.after
titles = {key: f"{store.name} ({store.created:%d %b %Y, %H:%M})" for key, store in others.items()}
if middle := middle_day(dates):
    titles = {PERIODS: "Its own earlier reviews"} | titles
if not titles:
    st.info("There is nothing to compare with. Audit a second export, or one with dates.")
    st.stop()

followed = [key for key, store in others.items() if store.path == after]
with st.container(horizontal=True):
    chosen = st.selectbox(
        "Compare this audit with",
        list(titles),
        index=list(titles).index(followed[0]) if followed else 0,
        format_func=titles.__getitem__,
        width=380,
    )
    if chosen == PERIODS:
        since = st.date_input(
            "The later period begins", middle, dates.min(), dates.max(), width=200
        )
        comparison = compare_periods(audit.store, since)
    else:
        comparison = compare_audits(others[chosen], audit.store)

st.markdown(f"##### {literal(comparison.sentence)}")
st.caption(literal(comparison.basis))
left, right = st.columns(2, gap="medium")
with left:
    st.dataframe(
        comparison.figure_texts,
        hide_index=True,
        column_config={
            "title": st.column_config.TextColumn("Figure", width=195),
            "old": st.column_config.TextColumn("Earlier", width=58),
            "new": st.column_config.TextColumn("Later", width=58),
            "change": st.column_config.TextColumn("Change", width=70),
        },
    )
    st.caption(charts.MEANINGS["comparison"])
with right:
    if comparison.why_no_themes:
        st.info(literal(comparison.why_no_themes))
    elif len(comparison.themes):
        st.plotly_chart(charts.theme_changes(comparison.themes), config={"displayModeBar": False})
