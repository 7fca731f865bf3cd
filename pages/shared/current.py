"""Which audit the browser is looking at. Its id is in the URL, so a reload keeps it."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import streamlit as st

from starlint.core.store.folder import MANIFEST, AuditFolder, list_audits
from starlint.core.store.home import SERVED_AUDIT_VARIABLE, audits_folder
from starlint.pages.shared.job import show_job

Result = TypeVar("Result")
_SERVED = "served"


def served_audit() -> AuditFolder | None:
    """The audit that `starlint serve DIR` was given, unless it has been deleted since."""
    folder = os.environ.get(SERVED_AUDIT_VARIABLE)
    return AuditFolder(Path(folder)) if folder and Path(folder, MANIFEST).exists() else None


def known_audits() -> dict[str, AuditFolder]:
    """Ids are only ever looked up here, so one from a URL can't name any other folder."""
    served = served_audit()
    audits = {audit.path.name: audit for audit in list_audits(audits_folder())}
    return ({_SERVED: served} if served else {}) | audits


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
    st.switch_page(
        Path(__file__).parents[1] / f"{page}.py", query_params={"audit": audit_id, **query}
    )


def current_audit(title: str) -> AuditFolder:
    """Draws the page's title and the audit's job, or stops the page if no audit is open."""
    st.title(title)
    audits = known_audits()
    chosen = st.session_state.setdefault("audit", next(iter(audits), None))
    if chosen not in audits:
        st.info("No audit is open. Start one, or open an earlier one, on the Upload page.")
        st.page_link(Path(__file__).parents[1] / "upload.py", label="Go to Upload")
        st.stop()
    audit = audits[chosen]
    with st.sidebar:
        st.caption("Audit")
        st.text(audit.name)
        st.caption(f"{audit.reading.usable_rows:,} reviews, {audit.settings.effort} effort")
    with st.container():
        show_job(audit)
    return audit


def loaded(audit: AuditFolder, read: Callable[..., Result], *arguments: Any) -> Result:
    """`read(audit, *arguments)`, kept until the audit's results change.

    All browsers share the one object, so never change it in place.
    """
    name = f"{read.__module__}.{read.__qualname__}"
    return _load(str(audit.path), audit.stamp(), name, arguments, lambda: read(audit, *arguments))


@st.cache_resource(max_entries=24, show_spinner=False)
def _load(path: str, stamp: int, name: str, arguments: Any, _read: Callable[[], Any]) -> Any:
    return _read()
