"""An audit's background job: its stage, progress and time left, with Cancel and Resume."""

from dataclasses import replace
from typing import NoReturn

import streamlit as st

from starlint.core import jobs
from starlint.core.store.folder import AuditFolder
from starlint.core.store.status import read_status
from starlint.pages.shared.text import literal

_STOPPED = {
    "cancelled": "The job was cancelled.",
    "interrupted": "The job was interrupted: starlint was stopped, or memory ran out.",
}


def show_job(audit: AuditFolder) -> None:
    status = read_status(audit.path)
    if status.active:
        _watch(audit, audit.stamp())
    elif status.state != "done":
        if status.state == "failed":
            st.error(literal(status.message))
        else:
            st.warning(f"{_STOPPED[status.state]} What it had finished is kept.")
        st.button("Resume", icon=":material/play_arrow:", on_click=jobs.resume, args=(audit,))


@st.fragment(run_every=1.5)
def _watch(audit: AuditFolder, stamp: int) -> None:
    status = read_status(audit.path)
    if not status.active or audit.stamp() != stamp:
        st.rerun()
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.progress(status.share, text=f"{literal(status.message)}, {status.time_left}")
        st.button("Cancel", on_click=jobs.cancel, args=(audit,))


def stop_without(audit: AuditFolder, what: str) -> NoReturn:
    """Ends a page that lacks `what`, a result of the tuned model, saying why."""
    summary = audit.summary()
    if read_status(audit.path).state != "done" or summary is None:
        st.info(f"This page will show {what} when the audit gets there.")
    elif summary["left_out"]:
        st.info(summary["left_out"])
    elif not audit.settings.budget.training_tokens:
        st.info(f"A quick audit leaves out {what}. Your verdicts are kept if you run the rest.")
        if st.button("Run the standard audit", type="primary"):
            jobs.start(audit.with_settings(replace(audit.settings, effort="standard")))
            st.rerun()
    else:
        st.info(f"The audit finished without {what}: none of its reviews could be used for that.")
    st.stop()
