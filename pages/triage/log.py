"""The log of verdicts, and where auditors agree and differ."""

import math

import pandas as pd
import streamlit as st
from streamlit import column_config

from starlint.core.audit.triage import ReviewList
from starlint.core.report.lists import log_in_words
from starlint.pages.shared.text import literal

_MOST_LINES = 1000


def show_log(listed: ReviewList, log: pd.DataFrame) -> None:
    if listed.blind:
        st.info("You are working blind. Switch that off to see agreement and disputes.")
    else:
        _show_agreement(listed)
        _show_disputes(listed)
    st.header("Log")
    log, as_csv = listed.visible_log(log)
    if log.empty:
        st.caption("No verdict has been given yet.")
        return
    st.caption(
        "Every verdict, newest first, whatever the filters say. Nothing is overwritten: a change "
        "of mind is a new line, and an undone verdict stays, marked. Times are in UTC."
    )
    st.dataframe(log_in_words(log[:_MOST_LINES]), hide_index=True, placeholder="")
    st.download_button(
        f"Download all {len(log):,} lines" if len(log) > _MOST_LINES else "Download the log",
        as_csv,
        "verdict-log.csv",
        "text/csv",
        icon=":material/download:",
        on_click="ignore",
    )


def _show_agreement(listed: ReviewList) -> None:
    st.header("Agreement")
    pairs = listed.agreement()
    if pairs.empty:
        st.caption(
            "No review has two people's verdicts yet. A second auditor opens this page, enters "
            "another name and switches on “Work blind” to read the same queue unswayed."
        )
        return
    for pair in pairs.itertuples():
        kappa = "" if math.isnan(pair.kappa) else f"; kappa {pair.kappa:.2f}"
        st.markdown(
            f"**{literal(pair.first)}** and **{literal(pair.second)}** agree on {pair.agreed:,} of "
            f"the {pair.both:,} that both checked ({pair.share:.0%}{kappa})."
        )
    st.caption("Kappa is agreement beyond chance: 1 is perfect, and 0 no better than guessing.")


def _show_disputes(listed: ReviewList) -> None:
    disputes = listed.disputes()
    if len(disputes):
        st.header(f"Disputes ({len(disputes):,})")
        st.caption(
            "A disputed review is not counted as confirmed. To settle it, choose the verdict "
            "“Disputed” above the cards, and let one of you give a new verdict. The "
            "estimate follows."
        )
        st.dataframe(
            disputes,
            hide_index=True,
            column_config={
                "row": column_config.NumberColumn("Row", format="%d"),
                "rating": "Rated",
                "text": column_config.TextColumn("Review"),
                "said": column_config.TextColumn("Verdicts", width="large"),
            },
        )
