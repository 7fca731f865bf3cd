"""Summary's table of findings by kind."""

import pandas as pd
import streamlit as st

from starlint.core.audit.answers import CheckedFindings
from starlint.core.report.sentences import empty_checks
from starlint.core.wording import without_flags
from starlint.pages.shared.audit import DashboardAudit
from starlint.pages.shared.current import open_in_triage

_LISTED = 50


def show_findings(audit: DashboardAudit) -> None:
    with st.spinner("Running the checks"):
        findings = audit.checked_findings()
    if findings is None:
        return
    st.header("Other findings")
    others = findings.counts.drop("mismatch")
    counts = others[others["reviews"].fillna(0) > 0]
    if len(counts):
        _show_counts(findings, counts)
    st.caption(empty_checks(others))


def _show_counts(findings: CheckedFindings, counts: pd.DataFrame) -> None:
    st.caption("Click a kind to see its reviews. A finding says where to look, and proves nothing.")
    cells = st.dataframe(
        counts[["title", "reviews", "confirmed", "cleared"]].assign(
            remark=counts["remark"].map(without_flags)
        ),
        hide_index=True,
        height="content",
        placeholder="–",
        column_config={
            "title": st.column_config.TextColumn("Kind", width=170),
            "reviews": st.column_config.NumberColumn("Reviews", format="localized", width=80),
            "confirmed": st.column_config.NumberColumn("Confirmed", format="localized", width=90),
            "cleared": st.column_config.NumberColumn("False alarms", format="localized", width=100),
            "remark": st.column_config.TextColumn("Remark", width=560),
        },
        on_select="rerun",
        selection_mode="single-cell",
        key="kinds",
    ).selection.cells
    for row, _ in cells:
        with st.container(border=True):
            st.subheader(counts["title"].iloc[row], anchor=False)
            st.caption(counts["meaning"].iloc[row])
            _show_kind(findings, counts.index[row], counts["title"].iloc[row])


def _show_kind(findings: CheckedFindings, kind: str, title: str) -> None:
    listed = findings.examples(kind, _LISTED)
    if listed.empty:
        return
    grouped = listed["group"].notna().all()
    picked = st.dataframe(
        listed[
            ["reviews" if grouped else "row", *["author"] * (kind == "author"), "text", "reason"]
        ],
        hide_index=True,
        height="auto" if len(listed) <= 5 else 210,
        column_config={
            "reviews": st.column_config.NumberColumn("Reviews", width=70),
            "row": st.column_config.NumberColumn("Row", width=70),
            "author": "Author",
            "text": st.column_config.TextColumn("Example" if grouped else "Text", width=360),
            "reason": st.column_config.TextColumn("Why", width=400),
        },
        on_select="rerun",
        key=f"kind-{kind}-{hash(tuple(listed['review']))}",
    ).selection.rows
    reviews = findings.reviews(kind, listed.iloc[picked])
    label = f"Open {'the ticked' if picked else 'all'} in Triage ({len(reviews):,})"
    if st.button(label, disabled=reviews.empty):
        open_in_triage(reviews, title, kind)
