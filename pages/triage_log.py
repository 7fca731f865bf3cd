"""The log of verdicts, and where auditors agree and differ."""

import math

import pandas as pd
import streamlit as st
from streamlit import column_config

from starlint.core.judging.agreement import agreement, disputes
from starlint.core.judging.verdicts import CAUSES, VERDICTS
from starlint.core.report.downloads import readable_log
from starlint.core.report.spreadsheet import to_csv
from starlint.pages.shared.text import literal
from starlint.pages.triage_view import Desk

_MOST_LINES = 1000
_SOURCES = {"triage": "Triage", "sample": "Random sample", "carried": "Earlier export"}


def show_log(desk: Desk) -> None:
    if desk.blind:
        st.info("You are working blind. Switch that off to see agreement and disputes.")
    else:
        _show_agreement(desk)
    st.header("Log")
    log = readable_log(desk.audit, desk.queue)
    if desk.blind:
        log = log[log["who"] == desk.who]
    if log.empty:
        st.caption("No verdict has been given yet.")
        return
    st.caption(
        "Every verdict, newest first, whatever the filters say. Nothing is overwritten: a change "
        "of mind is a new line, and an undone verdict stays, marked. Times are in UTC."
    )
    st.dataframe(_in_words(log[:_MOST_LINES]), hide_index=True, placeholder="")
    st.download_button(
        f"Download all {len(log):,} lines" if len(log) > _MOST_LINES else "Download the log",
        lambda: to_csv(log, for_excel=True),
        "verdict-log.csv",
        "text/csv",
        icon=":material/download:",
        on_click="ignore",
    )


def _show_agreement(desk: Desk) -> None:
    st.header("Agreement")
    pairs = agreement(desk.standing)
    if pairs.empty:
        st.caption(
            "No review has been judged by two people yet. A second auditor opens this page, enters "
            "another name and switches on “Work blind” to read the same queue unswayed."
        )
        return
    for pair in pairs.itertuples():
        kappa = "" if math.isnan(pair.kappa) else f"; kappa {pair.kappa:.2f}"
        st.markdown(
            f"**{literal(pair.first)}** and **{literal(pair.second)}** agree on {pair.agreed:,} of "
            f"the {pair.both:,} that both judged ({pair.agreed / pair.both:.0%}{kappa})."
        )
    st.caption("Kappa is agreement beyond chance: 1 is perfect, and 0 no better than guessing.")
    said = disputes(desk.standing)
    if len(said):
        st.header(f"Disputes ({len(said):,})")
        st.caption(
            "A disputed review is not counted as confirmed. To settle it, choose the verdict "
            "“Disputed” above the cards, and let one of you judge it again."
        )
        st.dataframe(
            desk.queue.loc[said.index, ["row", "rating", "text"]].assign(said=said),
            hide_index=True,
            column_config={
                "row": column_config.NumberColumn("Row", format="%d"),
                "rating": "Rated",
                "text": column_config.TextColumn("Review", width="large"),
                "said": "Verdicts",
            },
        )


def _in_words(log: pd.DataFrame) -> pd.DataFrame:
    shown = log.replace({"verdict": VERDICTS, "cause": CAUSES, "source": _SOURCES})
    shown = shown.assign(
        when=log["when"].str[:16].str.replace("T", " "), undone=log["undone"].notna()
    )
    names = {"corrected_rating": "should be", "rating": "rated", "text": "review"}
    order = ["when", "who", "row", "rating", "verdict", "corrected_rating", "undone", "text"]
    shown = shown[[*order, "cause", "note", "source"]]
    return shown.rename(columns=names).rename(columns=str.capitalize)
