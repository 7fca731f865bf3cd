"""Summary's table of findings by kind, those with none included."""

import streamlit as st

from starlint.core.findings.kinds import Search
from starlint.core.findings.overview import examples, kind_counts
from starlint.core.findings.stage import load_findings
from starlint.core.store.folder import AuditFolder
from starlint.core.wording import without_flags
from starlint.pages.shared.audit import DashboardAudit
from starlint.pages.shared.selection import open_in_triage

_LISTED = 50


def show_findings(audit: DashboardAudit) -> None:
    st.header("Findings by kind")
    if audit.store.summary() is None:
        st.write("Copies, spam, personal data and the rest follow when the queue is finished.")
        return
    with st.spinner("Running the checks"):
        found = audit.load(load_findings)
    counts = kind_counts(found)
    st.caption("Click a kind to see its reviews. A finding says where to look, and proves nothing.")
    cells = st.dataframe(
        counts[["title", "reviews"]].assign(remark=counts["remark"].map(without_flags)),
        hide_index=True,
        height="content",
        placeholder="–",
        column_config={
            "title": st.column_config.TextColumn("Kind", width=220),
            "reviews": st.column_config.NumberColumn("Reviews", format="localized", width=80),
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
            _show_kind(audit, found, counts.index[row], counts["title"].iloc[row])


def _show_kind(audit: DashboardAudit, found: Search, kind: str, title: str) -> None:
    records = audit.load(AuditFolder.records)
    listed = examples(found, kind, _LISTED).join(records, on="review")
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
        key=f"kind-{kind}-{audit.store.run.results}",
    ).selection.rows
    chosen = found.findings[found.findings["kind"] == kind]
    if picked:
        by = "group" if grouped else "review"
        chosen = chosen[chosen[by].isin(listed[by].iloc[picked])]
    # A rating without a text can lie in a burst, but has no card.
    reviews = chosen.loc[chosen["review"].map(records["skipped"]) == "", "review"]
    label = f"Open {'the ticked' if picked else 'all'} in Triage ({len(reviews):,})"
    if st.button(label, disabled=reviews.empty):
        open_in_triage(reviews, title, kind)
