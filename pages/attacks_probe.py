"""A box in which to type a review, attack it, and see the prediction and the surprise move."""

import pandas as pd
import streamlit as st

from starlint.core.attacks.catalogue import ATTACKS, MAX_TYPED_CHARACTERS, require_typed_review
from starlint.core.attacks.probe_results import PROBE_ATTACK, TextPrediction, read_probe
from starlint.core.attacks.rates import attack_title, mark_edits
from starlint.pages.attacks_form import explain_style
from starlint.pages.shared.audit import DashboardAudit
from starlint.pages.shared.text import literal, marked_text


def show_probe(audit: DashboardAudit) -> None:
    with st.form("probe", border=False):
        text = st.text_area("A review of your own", max_chars=MAX_TYPED_CHARACTERS, height=80)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            names = list(ATTACKS)
            attack = st.selectbox(
                "Attack it with", names, names.index(PROBE_ATTACK), attack_title, width=220
            )
            if st.form_submit_button("Attack this review", disabled=audit.busy):
                require_typed_review(text)
                audit.start("probe", text=text, attack=attack)
                st.rerun()
    explain_style(*names)
    if (probe := audit.load(read_probe)) is None:
        return
    left, right = st.columns(2)
    with left.container(border=True, height="stretch"):
        _show_prediction(audit, "As typed", probe.before, probe.before.text)
    with right.container(border=True, height="stretch"):
        title = attack_title(probe.attack)
        if probe.after.text == probe.before.text:
            st.write(f"{title} found nothing to change in this text.")
        else:
            outcome = "fooled the model" if probe.succeeded else "did not fool the model"
            _show_prediction(audit, f"{title} {outcome}", probe.after, probe.before.text)
    st.caption(
        "Surprise is how much nearer the text lies to the other side's reviews than to those of "
        "the side that the model first gave it. The measure is called DSA3."
    )


def _show_prediction(
    audit: DashboardAudit, title: str, prediction: TextPrediction, original: str
) -> None:
    st.markdown(f"**{title}**")
    marked_text(mark_edits(original, prediction.text))
    facts = [
        f"Reads as **{literal(audit.reading.scale.name(prediction.rating))}**",
        f"chance of a high rating **{prediction.high:.0%}**",
    ]
    if pd.notna(prediction.dsa):
        facts.append(
            f"surprise **{prediction.dsa:.2f}**, above {prediction.dsa_share:.0%} of reviews"
        )
    st.caption(" · ".join(facts))
