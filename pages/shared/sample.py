"""The note on the sample's shipped audit, with the way to compute it here."""

import streamlit as st

from .access import may_manage
from .audit import DashboardAudit


def show_sample_note(audit: DashboardAudit) -> None:
    """Draws nothing for any other audit, or while a run is planned or at work."""
    if not (audit.is_shipped and audit.is_finished):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            "This sample, an invented shop with model-written reviews, was computed earlier. "
            "New attacks and tests need a run on this machine.",
            width="content",
        )
        st.button(
            "Run it afresh",
            type="tertiary",
            icon=":material/refresh:",
            help="Takes a few minutes, after a first download of models. Your verdicts are kept.",
            on_click=audit.start_afresh,
            disabled=audit.busy or not may_manage(audit),
        )
