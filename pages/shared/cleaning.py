"""The choice of what to clean, which the Report and Model pages share."""

import streamlit as st

from starlint.core.findings.overview import kind_counts
from starlint.core.findings.stage import load_findings
from starlint.core.judging.cleaning import Cleaning

from .audit import DashboardAudit


def choose_cleaning(audit: DashboardAudit) -> Cleaning:
    """The choice is kept for the session, so that what was tested is what gets downloaded."""
    counts = kind_counts(audit.load(load_findings)).fillna({"reviews": 0})
    labels = counts["title"] + counts["reviews"].map(" ({:,})".format)
    found, name = counts.index[counts["reviews"] > 0], audit.folder.name
    drop = st.multiselect(
        "Also drop, without a verdict",
        found,
        format_func=labels.get,
        placeholder="No kind",
        key=f"drop-{name}",
        persist_state="session",
    )
    with st.container(horizontal=True):
        relabel, mask = (
            st.checkbox(
                label, key=f"{kind}-{name}", disabled=kind not in found, persist_state="session"
            )
            for kind, label in {
                "mismatch": "Give unread suspects their suggested rating",
                "personal_data": "Mask all personal data",
            }.items()
        )
    return Cleaning(tuple(drop), relabel or None, mask or None)
