"""Triage: the queue, most suspect first, and people's verdicts on it."""

from functools import partial

import streamlit as st

from starlint.core.audit.triage import Carry
from starlint.core.wording import counted
from starlint.pages.shared.access import may_manage
from starlint.pages.shared.auditor import auditor_name, works_blind
from starlint.pages.shared.current import current_audit
from starlint.pages.shared.job import stop_without
from starlint.pages.triage.filters import CARDS, TABLE, Controls, choose_listing, show_selection
from starlint.pages.triage.lists import show_cards, show_table
from starlint.pages.triage.log import show_log

audit = current_audit("Triage")
triage = audit.triage()
if triage is None:
    stop_without(audit, "the queue")


def show_carry(carry: Carry) -> None:
    locked = not (audit.writable and may_manage(audit))
    if carry.undone:
        st.caption("The earlier audit's verdicts and sample were taken back.")
        if st.button("Carry them over again", disabled=locked):
            audit.carry_again()
            st.rerun()
        return
    st.caption(
        f"This audit follows an earlier one, which had {carry.reviews:,} of these reviews. "
        f"Verdicts were carried over for {counted(carry.with_verdicts, 'review')}."
    )
    if st.button(
        "Undo the carry",
        disabled=locked,
        help="Takes back the earlier verdicts and sample. Those given here stay.",
    ):
        audit.undo(carry=True)
        st.rerun()


who, blind, controls = auditor_name(), works_blind(), Controls(str(audit.created))
with st.container(gap="xsmall"):
    listing, view = choose_listing(controls, triage)
    listed = triage.listed(listing, who, blind)
    if listing.selection:
        show_selection(controls, listed)

key = (listing, view, blind, triage.carry)
if view == CARDS:
    show_cards(audit, listed, triage.evidence(), key)
elif view == TABLE:
    show_table(audit, listed, key)
else:
    show_log(listed, audit.log)

with st.sidebar:
    if triage.carry:
        show_carry(triage.carry)
    download = partial(st.download_button, mime="text/csv", on_click="ignore", width="stretch")
    download(
        "Download this list",
        listed.csv,
        "reviews.csv",
        help="The listed reviews with all your file's columns, and their scores and verdicts.",
    )
    download(
        "Download the queue",
        partial(triage.csv, who if blind else None),
        "queue.csv",
        help="Every review, most suspect first, with its scores and its verdict.",
    )
    with st.popover("Edit the causes", width="stretch"):
        causes = "\n".join(audit.causes)
        with st.form("causes", border=False):
            typed = st.text_area("One on each line", causes, height=160)
            st.caption("Everyone on this audit gets the list. Verdicts keep the cause they have.")
            if st.form_submit_button("Save the causes", disabled=not audit.writable):
                audit.causes = typed.splitlines()
                st.rerun()
