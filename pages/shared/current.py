"""Which audit the browser is looking at."""

from collections.abc import Iterable
from typing import NoReturn

import streamlit as st

from starlint.core.audit.dashboard import damaged_audits
from starlint.core.audit.triage import ANY, MISMATCH
from starlint.pages import page_file

from .address import open_list
from .audit import DashboardAudit
from .job import show_jobs
from .sample import show_sample_note
from .text import literal


def known_audits() -> dict[str, DashboardAudit]:
    """The audits by id. Ids are only looked up here, so one from a URL names no other folder."""
    return DashboardAudit.listed()


def open_page(page: str, audit_id: str | None = None, **listed: str) -> NoReturn:
    """Goes to a page of this audit or another. For Triage, `listed` says which list to open."""
    st.session_state["audit"] = audit_id or st.session_state["audit"]
    open_list({name: [value] for name, value in listed.items()} or None)
    st.switch_page(page_file(page), query_params={"audit": st.session_state["audit"]})


def current_audit(title: str) -> DashboardAudit:
    """Draws the page's title and the audit's jobs, or stops the page if no audit is open."""
    st.title(title)
    audits = known_audits()
    chosen = st.session_state.setdefault("audit", next(iter(audits), ""))
    if chosen not in audits:
        if why := damaged_audits().get(chosen):
            st.error(literal(why))
        else:
            st.info("No audit is open. Start one, or open an earlier one, on the Upload page.")
        st.page_link(page_file("upload"), label="Go to Upload")
        st.stop()
    audit = audits[chosen]
    with st.sidebar:
        st.caption("Audit")
        st.text(audit.name)
        facts = f"{audit.reading.usable_rows:,} reviews, {audit.settings.effort} effort"
        st.caption(facts if audit.writable else f"{facts}, read-only")
    show_sample_note(audit)
    with st.container(key="jobs"):
        show_jobs(audit)
    return audit


def open_in_triage(review_ids: Iterable[int], label: str, kind: str = MISMATCH) -> NoReturn:
    """Call it from a page's body: a widget's callback can't change the page."""
    name = known_audits()[st.session_state["audit"]].save_selection(review_ids, label)
    open_page("triage", selection=name, verdict=ANY, kind=kind)
