"""The audits that were started earlier: open, rename or delete them."""

import streamlit as st

from starlint.core.audit.create import stored_counts
from starlint.core.audit.dashboard import damaged_audits, delete_damaged, is_audit
from starlint.core.errors import StarlintError
from starlint.core.wording import counted, without_flags
from starlint.pages.shared.access import is_shared, may_manage
from starlint.pages.shared.audit import DashboardAudit
from starlint.pages.shared.current import known_audits, open_page
from starlint.pages.shared.text import literal


def list_earlier_audits() -> None:
    audits, damaged = known_audits(), damaged_audits()
    if audits or damaged:
        st.header("Earlier audits")
    for audit_id, audit in audits.items():
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            _show_name_and_facts(audit)
            if st.button("Open", key=f"open-{audit_id}"):
                open_page("summary", audit_id)
            if not may_manage(audit):
                continue
            fixed = not audit.writable
            if st.button("Rename", key=f"rename-{audit_id}", type="tertiary", disabled=fixed):
                _rename(audit)
            if st.button("Delete", key=f"delete-{audit_id}", type="tertiary", disabled=fixed):
                _confirm_deletion(audit_id, audit)
    for audit_id, why in damaged.items():
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.container().error(f"**The audit {literal(audit_id)} does not open.** {literal(why)}")
            if may_manage(None) and st.button("Delete", f"delete-{audit_id}", type="tertiary"):
                _confirm_deletion(audit_id, None)


def describe(audit: DashboardAudit) -> str:
    """When the audit was made, and what it holds."""
    (suspects, verdicts), state = stored_counts(audit), audit.status.state
    facts = [
        f"{audit.created.astimezone():%d %b %Y, %H:%M}",
        counted(audit.reading.usable_rows, "review"),
        suspects is not None and counted(suspects, "suspect"),
        "verdicts that can't be read" if verdicts is None else counted(verdicts, "verdict"),
        f"{audit.settings.effort} effort",
        state != "done" and state,
        is_shared() and audit.owner and f"started by {audit.owner}",
    ]
    return " · ".join(fact for fact in facts if fact)


def _show_name_and_facts(audit: DashboardAudit) -> None:
    with st.container(gap=None):
        st.text(audit.name)
        st.caption(literal(describe(audit)))
        if (status := audit.status).state == "failed":
            st.caption(literal(without_flags(status.message)))


@st.dialog("Rename this audit")
def _rename(audit: DashboardAudit) -> None:
    with st.form("rename", border=False):
        name = st.text_input("Name", audit.name, placeholder=", ".join(audit.reading.files))
        if st.form_submit_button("Save", type="primary"):
            try:
                audit.name = name
            except (StarlintError, OSError) as error:
                st.error(literal(str(error)))
                return
            st.rerun()


@st.dialog("Delete this audit?")
def _confirm_deletion(audit_id: str, audit: DashboardAudit | None) -> None:
    """`audit` is None if it does not open."""
    exists = is_audit(audit.folder) if audit else audit_id in damaged_audits()
    if not exists:  # A second click, or a colleague was quicker.
        st.rerun()
    if audit:
        _show_name_and_facts(audit)
    else:
        st.text(audit_id)
    st.write(
        "Its reviews, results and **verdicts** are removed from this machine, and so is what the "
        "cache holds for it alone. This can't be undone. Your own export is not touched."
    )
    if st.button("Delete for good", type="primary"):
        try:
            if audit:
                audit.delete(verdicts=True)
            else:
                delete_damaged(audit_id)
        except (StarlintError, OSError) as error:
            st.error(literal(str(error)))
            return
        st.cache_resource.clear()  # It holds only what can be read again, this audit's reviews too.
        for chosen in (st.session_state, st.query_params):
            if chosen.get("audit") == audit_id:
                del chosen["audit"]
        st.rerun()
