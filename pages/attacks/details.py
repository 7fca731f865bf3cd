"""The papers' tables and charts of attacks, and examples of each attack's successes."""

import streamlit as st

from starlint.core.audit.robustness import AttacksView
from starlint.core.report.charts import attacks as charts
from starlint.core.report.robustness import rate_table
from starlint.pages.shared.text import literal

from .form import explain_style, show_examples

FORMATS = {"Fooled the model": "%.1f%%", "Words changed": "%.1f", "Queries": "%.0f"}


def show_details(view: AttacksView) -> None:
    st.dataframe(
        rate_table(view.totals),
        hide_index=True,
        column_config={k: st.column_config.NumberColumn(format=v) for k, v in FORMATS.items()},
        placeholder="",
    )
    st.caption(
        "A text that an attack can't change is not counted. Words changed is the mean over the "
        "successes. Queries are the versions of one review that the model was shown. "
        + literal(" ".join(view.notes))
    )
    explain_style(*view.totals["attack"])
    if len(view.typos):
        _show_typos(view)
    if len(view.examples):
        _show_examples(view)


def _show_typos(view: AttacksView) -> None:
    typos, by_count = view.typos, view.typo_rates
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


def _show_examples(view: AttacksView) -> None:
    st.subheader("Examples", anchor=False)
    titles = view.totals[view.totals["succeeded"] > 0].set_index("attack")["title"].to_dict()
    attack = st.selectbox("Successes of", titles, format_func=titles.__getitem__, width=280)
    show_examples(view.examples[view.examples["attack"] == attack], view.backwards)
