"""An audit's background jobs: their stage, progress and time left, with Cancel and Resume."""

from dataclasses import asdict
from typing import NoReturn

import streamlit as st

from starlint.core.audit.jobs import AUDIT, RERUN, Status

from .access import may_manage
from .audit import DashboardAudit
from .model_fields import ask_models, may_send_to
from .text import literal

_STOPPED = {
    "cancelled": "was cancelled",
    "interrupted": "was interrupted: starlint was stopped, or memory ran out",
}
_SUBJECTS = {AUDIT: "The audit", RERUN: "The run with other settings"}


def show_jobs(audit: DashboardAudit) -> None:
    """Draws the job that is at work or else those that stopped, with what can be done."""
    unfinished = audit.unfinished_tasks()
    if any(status.active for status in unfinished):
        _watch(audit, audit.stamp)
        return
    for status in unfinished:
        _show_stopped(audit, status)
    if any(status.state == "failed" and status.task in _SUBJECTS for status in unfinished):
        _offer_other_models(audit)


def _show_stopped(audit: DashboardAudit, status: Status) -> None:
    subject = _SUBJECTS.get(status.task, "An extra task")
    if status.state == "failed":
        st.error(f"{subject} failed. {literal(status.message)}")
    else:
        st.warning(f"{subject} {_STOPPED[status.state]}. What it had finished is kept.")
    # The audit may have come from a colleague, whose consent is not this user's.
    allowed = may_send_to(audit.server_of(status), status.task)
    with st.container(horizontal=True):
        st.button(
            "Resume",
            f"resume-{status.task}",
            icon=":material/play_arrow:",
            on_click=audit.start,
            args=(status.task,),
            kwargs=status.options,
            disabled=not allowed,
        )
        if status.task != AUDIT:
            st.button(
                "Dismiss",
                f"dismiss-{status.task}",
                on_click=audit.dismiss,
                args=(status.task,),
                disabled=not may_manage(audit),
            )


def _offer_other_models(audit: DashboardAudit) -> None:
    """A mistyped name shows only when the job looks for the model."""
    with st.expander("Choose other models"):
        settings = ask_models(audit.planned_settings)
        blocked = settings is None or not may_manage(audit)
        if st.button("Run with these models", disabled=blocked) and settings:
            audit.start_with(**asdict(settings))
            st.rerun()


@st.fragment(run_every=1.5)
def _watch(audit: DashboardAudit, stamp: object) -> None:
    status = audit.active_task
    if status is None or audit.stamp != stamp:
        st.rerun()
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.progress(status.share, text=f"{literal(status.message)}, {status.time_left}")
        st.button("Cancel", on_click=audit.cancel, disabled=not may_manage(audit))


def stop_without(audit: DashboardAudit, what: str) -> NoReturn:
    """Ends a page that lacks `what`, a result of the tuned model, saying why."""
    if not audit.is_finished:
        st.info(f"This page will show {what} when the audit gets there.")
    elif audit.left_out:
        st.info(audit.left_out)
    elif not audit.settings.budget.training_tokens:
        st.info(f"A quick audit leaves out {what}. Your verdicts are kept if you run the rest.")
        allowed = may_send_to(audit.settings.server, "standard") and may_manage(audit)
        if st.button("Run the standard audit", type="primary", disabled=audit.busy or not allowed):
            audit.start_with(effort="standard")
            st.rerun()
    else:
        st.info(f"The audit finished without {what}: none of its reviews could be used for that.")
    st.stop()
