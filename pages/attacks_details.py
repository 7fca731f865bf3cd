"""The papers' tables and charts of attacks, and examples of each attack's successes."""

from typing import Any

import pandas as pd
import streamlit as st

from starlint.core.attacks import rates
from starlint.core.attacks.outcomes import left_out, shortest_successes
from starlint.core.report.charts import attacks as charts
from starlint.core.store.folder import AuditFolder
from starlint.pages.attacks_form import explain_style
from starlint.pages.shared.audit import DashboardAudit
from starlint.pages.shared.text import literal, marked_text

TOTALS: dict[str, Any] = {
    "attack": "Attack",
    "success_rate": st.column_config.NumberColumn("Fooled the model", format="%.1f%%"),
    "interval": "95% interval",
    "succeeded": "Successes",
    "attacked": "Tries",
    "words_changed": st.column_config.NumberColumn("Words changed", format="%.1f"),
    "queries": st.column_config.NumberColumn("Queries", format="%.0f"),
}


def show_details(audit: DashboardAudit, outcomes: pd.DataFrame) -> None:
    totals = rates.success_rates(outcomes, by=("attack",))
    totals = totals.sort_values("success_rate", ascending=False)
    st.dataframe(
        totals.assign(
            attack=totals["attack"].map(rates.attack_title),
            success_rate=100 * totals["success_rate"],
            interval=totals["low"].combine(totals["high"], "{:.1%} to {:.1%}".format),
        )[list(TOTALS)],
        hide_index=True,
        column_config=TOTALS,
        placeholder="",
    )
    st.caption(
        "A text that an attack can't change is not counted. Words changed is the mean over the "
        "successes. Queries are the versions of one review that the model was shown. "
        + literal(" ".join(left_out(audit.store, totals["attack"].tolist())))
    )
    explain_style(*totals["attack"])
    if len(typos := outcomes[outcomes["attack"] == "typos"]):
        _show_typos(typos)
    if fooling := totals.loc[totals["succeeded"] > 0, "attack"].tolist():
        _show_examples(audit, outcomes, fooling)


def _show_typos(typos: pd.DataFrame) -> None:
    by_count = rates.success_rates(typos)
    left, right = st.columns(2, gap="large")
    left.subheader("Success by number of typos", anchor=False)
    left.caption("A typo swaps two neighbouring characters. Whiskers are 95% intervals.")
    left.plotly_chart(charts.success_by_typos(by_count))
    right.subheader("Mean length of the successes", anchor=False)
    right.caption("Below the grey line, short reviews are the fragile ones.")
    right.plotly_chart(charts.mean_lengths(by_count))
    if typos["succeeded"].any():
        st.subheader("Lengths of the successes", anchor=False)
        st.caption("These counts also reflect how many reviews of each length there are.")
        st.plotly_chart(charts.success_lengths(typos))


def _show_examples(audit: DashboardAudit, outcomes: pd.DataFrame, attacks: list[str]) -> None:
    st.subheader("Examples", anchor=False)
    attack = st.selectbox("Successes of", attacks, format_func=rates.attack_title, width=280)
    successes = shortest_successes(outcomes, attack, audit.load(AuditFolder.reviews))
    for success in successes.itertuples():
        with st.container(border=True, gap="xsmall"):
            st.text(success.original_text)
            marked_text(rates.mark_edits(success.original_text, success.attacked_text))
            st.caption(
                f"The model now calls it a {'high' if success.high > 0.5 else 'low'} rating, and "
                f"is {max(success.high, 1 - success.high):.0%} sure."
            )
