"""The log of verdicts, and where auditors agree and differ."""

import math

import pandas as pd
import streamlit as st
from streamlit import column_config

from starlint.core.findings.kinds import KINDS
from starlint.core.judging.agreement import agreement
from starlint.core.judging.causes import cause_title
from starlint.core.judging.verdicts import verdict_titles
from starlint.core.judging.view import QueueView
from starlint.core.report.spreadsheet import to_csv
from starlint.pages.shared.text import literal

_MOST_LINES = 1000
_SOURCES = {"triage": "Triage", "sample": "Random sample", "carried": "Earlier export"}


def show_log(view: QueueView, log: pd.DataFrame) -> None:
    if view.blind:
        st.info("You are working blind. Switch that off to see agreement and disputes.")
    else:
        _show_agreement(view)
        _show_disputes(view)
    st.header("Log")
    if view.blind:
        log = log[log["who"] == view.who]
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


def _show_agreement(view: QueueView) -> None:
    st.header("Agreement")
    pairs = agreement(view.standing)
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


def _show_disputes(view: QueueView) -> None:
    said = view.disputes[view.disputes.index.isin(view.queue.index)]
    if len(said):
        st.header(f"Disputes ({len(said):,})")
        st.caption(
            "A disputed review is not counted as confirmed. To settle it, choose the verdict "
            "“Disputed” above the cards, and let "
            "one of you judge it again. The estimate follows."
        )
        st.dataframe(
            view.queue.loc[said.index, ["row", "rating", "text"]].assign(said=said),
            hide_index=True,
            column_config={
                "row": column_config.NumberColumn("Row", format="%d"),
                "rating": "Rated",
                "text": column_config.TextColumn("Review"),
                "said": column_config.TextColumn("Verdicts", width="large"),
            },
        )


def _in_words(log: pd.DataFrame) -> pd.DataFrame:
    shown = log.assign(
        verdict=[verdict_titles(line.kind)[line.verdict] for line in log.itertuples()],
        kind=log["kind"].replace({name: kind.title for name, kind in KINDS.items()}),
        cause=log["cause"].map(cause_title),
        source=log["source"].map(_SOURCES),
        when=log["when"].str[:16].str.replace("T", " "),
        undone=log["undone"].notna(),
    )
    names = {"corrected_rating": "should be", "rating": "rated", "text": "review"}
    order = ["when", "who", "row", "rating", "verdict", "corrected_rating", "undone", "text"]
    shown = shown[[*order, "cause", "note", "kind", "source"]]
    return shown.rename(columns=names).rename(columns=str.capitalize)
