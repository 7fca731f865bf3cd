"""Triage: the queue, most suspect first, and people's verdicts on it."""

from dataclasses import replace
from functools import partial

import streamlit as st

from starlint.core.findings.stage import load_findings
from starlint.core.judging.carry import last_carry
from starlint.core.judging.verdicts import MISMATCH, standing_verdicts
from starlint.core.judging.view import QueueView, in_order
from starlint.core.judging.worklist import finding_list, worklist
from starlint.core.report.downloads import list_csv, queue_csv
from starlint.core.store.results import FINDINGS
from starlint.pages.shared.auditor import choose_auditor
from starlint.pages.shared.current import current_audit
from starlint.pages.shared.job import stop_without
from starlint.pages.triage_cards import show_cards
from starlint.pages.triage_carry import show_carry
from starlint.pages.triage_filters import CARDS, TABLE, choose_listing, passing
from starlint.pages.triage_log import show_log
from starlint.pages.triage_table import show_table

audit = current_audit("Triage")
queue = audit.load(worklist)
if queue is None:
    stop_without(audit, "the queue")
# An audit from before findings were stored is searched only if a link asks for a kind.
asked = audit.store.summary() and st.query_params.get("kind", MISMATCH) != MISMATCH
findings = (
    audit.load(load_findings).findings if asked or audit.store.results.has(FINDINGS) else None
)

who, blind = choose_auditor(offer_blind=True)
with st.container(gap="xsmall"):
    listing = choose_listing(
        audit.store, queue, [] if findings is None else findings["kind"].unique()
    )
    reviews = queue if listing.kind == MISMATCH else finding_list(queue, findings, listing.kind)
    order = in_order(reviews[listing.sort], passing(audit.store, reviews, listing))
view = QueueView(audit.store, reviews, order, who, blind, listing.verdict, listing.kind)

carry = last_carry(audit.store)
if listing.view == CARDS:
    show_cards(view, (listing, blind, carry))
elif listing.view == TABLE:
    show_table(view, (listing, blind, carry), listing.sort)
else:
    show_log(view, audit.log)

with st.sidebar:
    if carry:
        show_carry(audit, carry)
    download = partial(st.download_button, mime="text/csv", on_click="ignore", width="stretch")
    download(
        "Download this list",
        lambda: list_csv(replace(view)),
        "reviews.csv",
        help="The listed reviews with all your file's columns, and their scores and verdicts.",
    )
    download(
        "Download the queue",
        lambda: queue_csv(queue, standing_verdicts(audit.store, who if blind else None)),
        "queue.csv",
        help="Every review, most suspect first, with its scores and its verdict.",
    )
    with st.popover("Edit the causes", width="stretch"):
        causes = "\n".join(audit.causes)
        with st.form("causes", border=False):
            typed = st.text_area("One on each line", causes, height=160)
            st.caption("Everyone on this audit gets the list. Verdicts keep the cause they have.")
            if st.form_submit_button("Save the causes", disabled=not audit.store.writable):
                audit.causes = typed.splitlines()
                st.rerun()
