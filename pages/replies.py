"""Replies: the customers whose complaint or call for help hides under a good rating."""

import streamlit as st

from starlint.core.report.replies import matching, replies_sentence, with_own_columns
from starlint.pages.shared.analysis import analysis_of
from starlint.pages.shared.current import current_audit
from starlint.pages.shared.selection import open_in_triage

COLUMNS = {
    "text": st.column_config.TextColumn("Review", width=355),
    "why": st.column_config.TextColumn("Why", width=140),
    "rating": st.column_config.NumberColumn("Rating", width=55),
    "date": st.column_config.DateColumn("Date", width=90),
    "row": st.column_config.NumberColumn("Row", width=55),
}
_LISTED = 1000

audit = current_audit("Replies")
replies = analysis_of(audit, "whom to answer").replies
st.subheader(replies_sentence(replies), anchor=False)
if replies.empty:
    st.stop()
st.caption(
    "Support teams usually read the low ratings, and so miss these. Safety, money and lost access "
    "come first, then the newest."
)
with st.container(horizontal=True, vertical_alignment="bottom"):
    reasons = sorted(replies["why"].str.lower().str.split(", ").explode().unique())
    why = st.selectbox("Why", reasons, None, str.capitalize, placeholder="Any", width=170)
    themes = sorted(filter(None, replies["theme"].unique()))
    theme = st.selectbox("Theme", themes, None, placeholder="Any", width=170) if themes else None
    words = st.text_input("With the words", icon=":material/search:", width=200)
    answered = replies["answered"].any() and st.checkbox("Also those with a reply")
listed = matching(replies, why, theme, words, bool(answered))
with st.container(horizontal=True):
    st.download_button(
        f"Download these {len(listed):,}, with your columns",
        lambda: with_own_columns(audit.store, listed[["file", "row", "why", "theme"]]),
        "replies.csv",
        type="primary",
        icon=":material/download:",
        disabled=listed.empty,
    )
    if st.button("Open in Triage", disabled=listed.empty):
        open_in_triage(listed.index, "Reviews to answer")
shown = listed[list(COLUMNS)].head(_LISTED).dropna(axis=1, how="all")
if len(shown):
    shown["text"] = shown["text"].str.replace("\n", " — ", n=1)
st.dataframe(shown, hide_index=True, column_config=COLUMNS, row_height=82, height=530)
if len(listed) > _LISTED:
    st.caption(f"The first {_LISTED:,} are listed. The download has them all.")
