"""The audits that were started earlier."""

import streamlit as st

from starlint.core.errors import StarlintError
from starlint.core.wording import counted
from starlint.pages.shared.audit import DashboardAudit
from starlint.pages.shared.current import known_audits, open_page
from starlint.pages.shared.text import literal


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
            if st.button("Delete", key=f"delete-{audit_id}", type="tertiary"):
                _confirm_deletion(audit)


@st.dialog("Delete this audit?")
def _confirm_deletion(audit: DashboardAudit) -> None:
    st.text(audit.name)
    st.write(
        "Its reviews, results and **verdicts** are removed from this machine, and so is what the "
        "cache holds for it alone. This can't be undone. Your own export is not touched."
    )
    if st.button("Delete for good", type="primary"):
        try:
            audit.delete(verdicts=True)
        except (StarlintError, OSError) as error:
            st.error(literal(str(error)))
            return
        st.cache_resource.clear()
        st.session_state.clear()
        st.query_params.clear()
        st.rerun()


def _facts(audit: DashboardAudit) -> str:
    summary, status = audit.store.summary(), audit.store.status()
    facts = [
        f"{audit.store.created.astimezone():%d %b %Y, %H:%M}",
        f"{audit.reading.usable_rows:,} reviews",
        summary and counted(summary["suspects"], "suspect"),
        f"{audit.settings.effort} effort",
        status.state != "done" and status.state,
    ]
    return " · ".join(fact for fact in facts if fact)
