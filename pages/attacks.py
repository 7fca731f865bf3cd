"""Attacks: how easily small changes to a text fool the tuned model."""

import streamlit as st

from core.attacks import rates
from core.attacks.outcomes import attack_outcomes
from core.report.charts import attacks as charts
from core.workspace.folder import AuditFolder
from pages.parts.current import current_audit, loaded
from pages.parts.job import stop_without
from pages.parts.text import literal, marked_text

EXAMPLES = 8

audit = current_audit("Attacks")
outcomes = loaded(audit, attack_outcomes)
if outcomes is None:
    stop_without(audit, "attacks on the tuned model")

st.write(
    "The tuned model was given reviews that it had not trained on and had read correctly, with "
    "small changes that a person would read past. An attack **succeeds** when the model then puts "
    "the review on the other side of the scale. A text that an attack can't change is not counted."
)
totals = rates.success_rates(outcomes, by=("attack",))
with st.container(horizontal=True):
    for total in totals.sort_values("attacked", ascending=False).itertuples():
        st.metric(
            f"Fooled by {total.attack}",
            f"{total.success_rate:.1%}",
            f"{total.succeeded:,} of {total.attacked:,} attacks",
            delta_color="off",
            delta_arrow="off",
            border=True,
        )

typos = outcomes[outcomes["attack"] == "typos"]
if not typos.empty:
    by_count = rates.success_rates(typos)
    st.header("Success by length")
    st.caption(
        "A typo swaps two neighbouring characters. Whiskers are 95% intervals: the true rate "
        "could lie anywhere along them."
    )
    st.plotly_chart(charts.success_by_length(rates.success_by_length(typos)))

    left, right = st.columns(2, gap="large")
    left.header("Success by number of typos")
    left.caption("The share of attacked reviews that changed side.")
    left.plotly_chart(charts.success_by_typos(by_count))
    right.header("Mean length of the successes")
    right.caption("Below the grey line, short reviews are the fragile ones.")
    right.plotly_chart(charts.mean_lengths(by_count))

    if typos["succeeded"].any():
        st.header("Lengths of the successes")
        st.caption("These counts also reflect how many reviews of each length there are.")
        st.plotly_chart(charts.success_lengths(typos))

st.header("Examples")
successes = (
    outcomes[outcomes["succeeded"]].sort_values(["words", "typos"]).drop_duplicates("review")
)
if successes.empty:
    st.write("No attack has fooled the model.")
reviews = loaded(audit, AuditFolder.reviews)
for success in successes.head(EXAMPLES).join(reviews, on="review").itertuples():
    with st.container(border=True, gap="xsmall"):
        st.caption(
            f"Row {success.row}, rated {literal(audit.reading.scale.name(success.rating))}. "
            f"After {success.attack}, the model gives a high rating {success.high:.0%} probability."
        )
        st.text(success.model_text)
        marked_text(rates.mark_edits(success.model_text, success.attacked_text))
