"""The audits that were started earlier."""

import streamlit as st

from core.workspace.folder import AuditFolder
from core.workspace.status import read_status

from .current import known_audits, open_page


def list_earlier_audits() -> None:
    audits = known_audits()
    if audits:
        st.header("Earlier audits")
    for audit_id, audit in audits.items():
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            with st.container(gap=None):
                st.text(audit.name)
                st.caption(_facts(audit))
            if st.button("Open", key=f"open-{audit_id}"):
                open_page("summary", audit_id)


def _facts(audit: AuditFolder) -> str:
    summary, status = audit.summary(), read_status(audit.path)
    facts = [
        f"{audit.created.astimezone():%d %b %Y, %H:%M}",
        f"{audit.reading.usable_rows:,} reviews",
        summary and f"{summary['suspects']:,} suspect",
        f"{audit.settings.effort} effort",
        status.state != "done" and status.state,
    ]
    return " · ".join(fact for fact in facts if fact)
