"""Attacks: how easily small changes to a text fool the tuned model."""

from typing import Any

import streamlit as st

from starlint.core.attacks import rates
from starlint.core.attacks.outcomes import attack_outcomes, left_out, with_originals
from starlint.core.report.charts import attacks as charts
from starlint.core.store.folder import AuditFolder
from starlint.pages.attacks_form import offer_attack, offer_import
from starlint.pages.attacks_probe import show_probe
from starlint.pages.shared.current import current_audit
from starlint.pages.shared.job import stop_without
from starlint.pages.shared.text import literal, marked_text

EXAMPLES = 6
TOTALS: dict[str, Any] = {
    "attack": "Attack",
    "success_rate": st.column_config.NumberColumn("Fooled the model", format="%.1f%%"),
    "interval": "95% interval",
    "succeeded": "Successes",
    "attacked": "Tries",
    "words_changed": st.column_config.NumberColumn("Words changed", format="%.1f"),
    "queries": st.column_config.NumberColumn("Queries", format="%.0f"),
}

audit = current_audit("Attacks")
outcomes = audit.load(attack_outcomes, True)
untuned = (audit.store.summary() or {}).get("left_out")
if untuned:
    st.info(untuned)
if outcomes is None and untuned:
    st.write("You can attack the pretrained model instead.")
    offer_attack(audit)
    st.stop()
if outcomes is None:
    stop_without(audit, "attacks on the tuned model")

st.write(
    f"The {'pretrained' if untuned else 'tuned'} model was given reviews that it had not trained "
    "on and had read correctly, with "
    "small changes that a person would read past. An attack **succeeds** when the model then puts "
    "the review on the other side of the scale. A text that an attack can't change is not counted."
)
totals = rates.success_rates(outcomes, by=("attack",)).sort_values("success_rate", ascending=False)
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
    "Words changed is the mean over the successes. Queries are the versions of one review that "
    f"the model was shown. {literal(' '.join(left_out(audit.store, totals['attack'].tolist())))}"
)
more, typed, imported = st.tabs(["Run another attack", "Type a review", "Import a log"])
with more:
    offer_attack(audit)
with typed:
    if untuned:
        st.write("This needs a tuned model.")
    else:
        show_probe(audit)
with imported:
    offer_import(audit)

typos = outcomes[outcomes["attack"] == "typos"]
if not typos.empty:
    by_count = rates.success_rates(typos)
    st.header("Success by length")
    st.caption(
        "A typo swaps two neighbouring characters. Whiskers are 95% intervals: the true rate "
        "could lie anywhere along them. One typo is a larger share of a short review; “Typos per "
        "word” evens that out, so if its bars still fall with length, short reviews are fragile."
    )
    both = outcomes[outcomes["attack"].isin(["typos", "typo-rate"])]
    st.plotly_chart(charts.success_by_length(rates.success_by_length(both)))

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
fooling = totals.loc[totals["succeeded"] > 0, "attack"].tolist()
if not fooling:
    st.write("No attack has fooled the model.")
    st.stop()
attack = st.selectbox("Successes of", fooling, format_func=rates.attack_title, width=280)
successes = outcomes[outcomes["succeeded"] & (outcomes["attack"] == attack)]
successes = (
    successes.sort_values(["words", "typos"]).drop_duplicates("attacked_text").head(EXAMPLES)
)
for success in with_originals(successes, audit.load(AuditFolder.reviews)).itertuples():
    with st.container(border=True, gap="xsmall"):
        st.text(success.original_text)
        marked_text(rates.mark_edits(success.original_text, success.attacked_text))
        side = "high" if success.high > 0.5 else "low"
        st.caption(
            f"The model now calls it a {side} rating, and is "
            f"{max(success.high, 1 - success.high):.0%} sure."
        )
