"""What was carried over from the audit that this one follows, and the way to undo it."""

import streamlit as st

from starlint.core.judging.carry import Carry, follow
from starlint.core.judging.sample import top_up_sample
from starlint.core.store.folder import AuditFolder
from starlint.core.wording import counted
from starlint.pages.shared.audit import DashboardAudit


def show_carry(audit: DashboardAudit, carry: Carry) -> None:
    store = audit.store
    if carry.undone:
        st.caption("The earlier audit's verdicts and sample were taken back.")
        if st.button("Carry them over again", disabled=not store.writable):
            follow(store, AuditFolder(carry.earlier))
            top_up_sample(store)
            st.rerun()
        return
    st.caption(
        f"This audit follows an earlier one, which had {carry.reviews:,} of these reviews. "
        f"Verdicts were carried over for {counted(carry.judged, 'review')}."
    )
    if st.button(
        "Undo the carry",
        disabled=not store.writable,
        help="Takes back the earlier verdicts and sample. Those given here stay.",
    ):
        audit.undo(carry=True)
        st.rerun()
