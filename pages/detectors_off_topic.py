"""The reviews that are least like the rest of the export."""

import pandas as pd
import streamlit as st

from starlint.core.store.folder import AuditFolder
from starlint.pages.shared.audit import DashboardAudit
from starlint.pages.shared.selection import open_in_triage

_SHOWN = 50


def show_off_topic(audit: DashboardAudit, distances: pd.DataFrame | None) -> None:
    if distances is None:
        return
    with st.expander("Reviews least like the rest"):
        _show_farthest(audit, distances)


def _show_farthest(audit: DashboardAudit, distances: pd.DataFrame) -> None:
    st.caption(
        "Texts on another subject, in another language or with no content come first, and the "
        "model's view of them deserves less trust. A typical review has a distance of 1. Every "
        "export has its farthest reviews, so read them before you conclude anything."
    )
    farthest = distances.nlargest(_SHOWN, "distance").join(audit.load(AuditFolder.reviews))
    st.dataframe(
        farthest[["distance", "row", "model_text"]],
        hide_index=True,
        height=320,
        column_config={
            "distance": st.column_config.NumberColumn("Distance", format="%.2f", width=80),
            "row": st.column_config.NumberColumn("Row", width=70),
            "model_text": st.column_config.TextColumn("Text", width=800),
        },
    )
    if st.button(f"Open these {len(farthest)} in Triage"):
        open_in_triage(farthest.index.tolist(), "Least like the rest")
