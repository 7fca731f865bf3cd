"""A box in which to type a review, attack it, and see the prediction and the surprise move."""

import pandas as pd
import streamlit as st

from starlint.core.attacks.catalogue import ATTACKS, MAX_TYPED_CHARACTERS, require_typed_review
from starlint.core.attacks.rates import attack_title, mark_edits
from starlint.core.store import results
from starlint.pages.shared.audit import DashboardAudit
from starlint.pages.shared.text import literal, marked_text


def show_probe(audit: DashboardAudit, busy: bool) -> None:
    with st.form("probe", border=False):
        text = st.text_area("A review of your own", max_chars=MAX_TYPED_CHARACTERS, height=80)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            names = list(ATTACKS)
            attack = st.selectbox(
                "Attack it with", names, names.index("deepwordbug"), attack_title, width=220
            )
            if st.form_submit_button("Attack this review", disabled=busy):
                require_typed_review(text)
                audit.start("probe", text=text, attack=attack)
                st.rerun()
    result = audit.result(results.PROBE)
    if result is None:
        return
    typed, attacked = result.iloc[0], result.iloc[-1]
    left, right = st.columns(2)
    with left.container(border=True, height="stretch"):
        _show_reading(audit, "As typed", typed, typed["text"])
    with right.container(border=True, height="stretch"):
        title = attack_title(typed["attack"])
        if attacked["text"] == typed["text"]:
            st.write(f"{title} found nothing to change in this text.")
        else:
            fooled = (attacked["high"] > 0.5) != (typed["high"] > 0.5)
            outcome = "fooled the model" if fooled else "did not fool the model"
            _show_reading(audit, f"{title} {outcome}", attacked, typed["text"])
    st.caption(
        "Surprise is DSA3: how much nearer the text lies to the other side's reviews than to "
        "those of the side that the model first gave it."
    )


def _show_reading(audit: DashboardAudit, title: str, line: pd.Series, original: str) -> None:
    scale = audit.reading.scale
    st.markdown(f"**{title}**")
    marked_text(mark_edits(original, line["text"]))
    facts = [
        f"Reads as **{literal(scale.name(scale.rating(line['lean']).item()))}**",
        f"chance of a high rating **{line['high']:.0%}**",
    ]
    if pd.notna(line["dsa"]):
        facts.append(f"surprise **{line['dsa']:.2f}**, above {line['dsa_share']:.0%} of reviews")
    st.caption(" · ".join(facts))
