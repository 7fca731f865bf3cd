"""Which audit the browser is looking at. Its id is in the URL, so a reload keeps it."""

import os
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st

from starlint.core.store.folder import AuditFolder, list_audits, unreadable_audits
from starlint.core.store.home import SERVED_AUDIT_VARIABLE, audits_folder
from starlint.core.store.manifest import MANIFEST

from .audit import DashboardAudit
from .job import show_jobs
from .text import literal

_SERVED = "served"
_PAGES = Path(__file__).parents[1]


def served_audit() -> Path | None:
    """The folder that `starlint serve DIR` was given, unless its audit has been deleted since."""
    folder = os.environ.get(SERVED_AUDIT_VARIABLE)
    return Path(folder) if folder and Path(folder, MANIFEST).exists() else None


def known_audits() -> dict[str, DashboardAudit]:
    """Ids are only ever looked up here, so one from a URL can't name any other folder."""
    served = served_audit()
    stores = {store.path.name: store for store in list_audits(audits_folder())}
    stores = ({_SERVED: AuditFolder(served)} if served else {}) | stores
    return {audit_id: DashboardAudit(store) for audit_id, store in stores.items()}


def damaged_audits() -> dict[str, str]:
    """The ids of the audits that don't open, each with the cause and the way out."""
    return {path.name: why for path, why in unreadable_audits(audits_folder()).items()}


def keep_audit_in_url() -> None:
    """Streamlit clears the query when the page changes; the session puts the id back."""
    chosen = st.query_params.get("audit") or st.session_state.get("audit")
    if chosen:
        st.session_state["audit"] = chosen
        if "audit" not in st.query_params:
            st.query_params["audit"] = chosen


def open_page(page: str, audit_id: str | None = None, **query: Any) -> NoReturn:
    """Goes to a page of this audit or another, with `query` in its URL."""
    audit_id = audit_id or st.session_state["audit"]
    st.switch_page(_PAGES / f"{page}.py", query_params={"audit": audit_id, **query})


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
        st.page_link(_PAGES / "upload.py", label="Go to Upload")
        st.stop()
    audit = audits[chosen]
    with st.sidebar:
        st.caption("Audit")
        st.text(audit.name)
        facts = f"{audit.reading.usable_rows:,} reviews, {audit.settings.effort} effort"
        st.caption(facts if audit.store.writable else f"{facts}, read-only")
    with st.container():
        show_jobs(audit)
    return audit
