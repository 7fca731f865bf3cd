"""Triage: the queue, most suspect first, and people's verdicts on it."""

import streamlit as st

from starlint.core.errors import StarlintError
from starlint.core.judging.verdicts import standing_verdicts
from starlint.core.judging.worklist import worklist
from starlint.core.report.downloads import queue_csv
from starlint.pages.shared.audit import loaded
from starlint.pages.shared.auditor import auditor_name
from starlint.pages.shared.card import style_cards
from starlint.pages.shared.current import current_audit
from starlint.pages.shared.job import stop_without
from starlint.pages.shared.sitting import current_sitting
from starlint.pages.shared.text import literal
from starlint.pages.triage_cards import show_cards
from starlint.pages.triage_carry import offer_earlier_verdicts
from starlint.pages.triage_filters import CARDS, LOG, choose_listing
from starlint.pages.triage_log import show_log
from starlint.pages.triage_table import show_table
from starlint.pages.triage_view import Desk

opened = current_audit("Triage")
audit = opened.store
queue = loaded(audit, worklist)
if queue is None:
    stop_without(opened, "the queue")

style_cards()
who = auditor_name()
blind = st.sidebar.toggle(
    "Work blind",
    key="blind",
    bind="query-params",
    persist_state="session",
    help="Hides other people's verdicts, so that you read the whole queue and judge it unswayed.",
)
with st.container():
    offer_earlier_verdicts(audit)
listing, passed = choose_listing(audit, queue)
st.sidebar.download_button(
    "Download the queue",
    lambda: queue_csv(queue, standing_verdicts(audit, who=who if blind else None)),
    "queue.csv",
    "text/csv",
    help="A CSV file of every review, most suspect first, with its scores and its verdict.",
    icon=":material/download:",
    on_click="ignore",
)


@st.fragment
def work() -> None:
    """A key runs only this again, so the filters and all that is above cost it nothing."""
    assert queue is not None
    desk = Desk(audit, queue, listing, passed, who, blind)
    sitting = current_sitting(audit, who, "triage", (listing, blind))
    try:
        if listing.view == LOG:
            show_log(desk)
        else:
            desk.show_progress()
            (show_cards if listing.view == CARDS else show_table)(desk, sitting)
    except StarlintError as error:
        st.error(literal(str(error)))


work()
