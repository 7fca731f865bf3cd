"""Replies: the queue of customers who need an answer."""

from typing import Any

import pandas as pd
import streamlit as st

from starlint.core.report.replies import URGENT_MEANS, unread_sentence, waiting_sentence
from starlint.core.wording import counted, shortened
from starlint.pages.shared.auditor import auditor_name
from starlint.pages.shared.current import current_audit
from starlint.pages.shared.job import stop_without
from starlint.pages.shared.text import literal, marked_text

_CARDS = 20

audit, who = current_audit("Replies"), auditor_name()
queue = audit.reply_queue()
if queue is None:
    stop_without(audit, "whom to answer")
products = queue.products


def undo() -> None:
    undone = audit.undo_reply_mark(who)
    st.toast(f"Mark undone on {counted(undone, 'review')}." if undone else "Nothing to undo.")


def show_card(review: Any) -> None:
    facts = [
        f"{review.date:%d %b %Y}" if pd.notna(review.date) else "",
        f"Rated {audit.scale.name(review.rating)}",
        shortened(review.product, 40) if products else "",
        review.theme,
        f"{review.file}, row {review.row}" if len(audit.reading.files) > 1 else f"Row {review.row}",
    ]
    badge = f":{'red' if review.urgent else 'gray'}-badge[{review.why}]"
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        with st.container(gap="xsmall"):
            st.markdown(f"{badge} :small[:gray[{literal(' · '.join(filter(None, facts)))}]]")
            marked_text([(review.text, False)])
        if review.answered and not review.done:
            st.caption("Has a reply", width="content")
            return
        st.button(
            "Reopen" if review.done else "Done",
            f"mark-{review.Index}",
            icon=":material/replay:" if review.done else ":material/check:",
            on_click=audit.mark_replies,
            args=([review.Index], who, not review.done),
            disabled=not audit.writable,
        )


st.subheader(waiting_sentence(queue.waiting), anchor=False)
if queue.has_reasons:
    st.caption(
        f"The recent come first, and among them the urgent: those {URGENT_MEANS}. A model tells "
        f"that, and misses many. {unread_sentence(queue.waiting)}"
    )
elif not audit.is_finished:
    st.caption("The newest come first. The urgent ones will move up when the audit gets there.")
elif st.button("Find the urgent ones", type="primary", disabled=audit.busy):
    audit.start("replies")
    st.rerun()
if queue.table.empty:
    st.stop()

with st.container(horizontal=True):
    why = st.selectbox("Why", queue.reasons, None, placeholder="Any", width=130)
    themes, dates = queue.themes, queue.table["date"].dropna()
    theme = st.selectbox("Theme", themes, None, placeholder="Any", width=130) if themes else None
    product = (
        st.selectbox("Product", products, None, placeholder="Any", width=130) if products else None
    )
    span = st.date_input("Dates", [], dates.min(), dates.max(), width=230) if len(dates) else ()
    words = st.text_input("With the words", icon=":material/search:", width=140)

with st.container(horizontal=True, vertical_alignment="center"):
    shown = st.segmented_control(
        "Show",
        ["Waiting", "Answered"],
        default="Waiting",
        required=True,
        label_visibility="collapsed",
    )
    listed = queue.matching(shown == "Answered", why, theme, words, *span, product=product)
    st.download_button(
        f"Download the list ({len(listed):,})",
        lambda: audit.replies_csv(listed),
        "replies.csv",
        icon=":material/download:",
        help="With all the columns of your export.",
        disabled=listed.empty,
    )
    st.button(
        "Mark the list as done",
        "mark-all",
        icon=":material/done_all:",
        on_click=audit.mark_replies,
        args=(listed.index, who),
        disabled=listed.empty or shown != "Waiting" or not audit.writable,
    )
    st.button(
        "Undo my last mark", icon=":material/undo:", on_click=undo, disabled=not audit.writable
    )

cards = st.session_state.get("reply_cards", _CARDS)
for line in listed.head(cards).itertuples():
    show_card(line)
if listed.empty:
    st.info("No review is in this list.")
elif len(listed) > cards and st.button(f"Show more ({len(listed) - cards:,} left)"):
    st.session_state["reply_cards"] = cards + _CARDS
    st.rerun()
