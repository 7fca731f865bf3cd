"""The Model page's main experiment: whether cleaning helps a classifier."""

from dataclasses import asdict

import streamlit as st

from starlint.core.judging.cleaning import MASK, Cleaning, describe, planned_changes
from starlint.core.judging.proof import SEEDS, Proof
from starlint.core.report.charts.model import cleaning_gains
from starlint.core.store.results import PROOF
from starlint.pages.shared.audit import DashboardAudit
from starlint.pages.shared.cleaning import choose_cleaning


def show_proof(audit: DashboardAudit) -> None:
    if audit.store.summary() is None:
        return
    st.header("Did cleaning help?")
    st.caption(
        "One classifier on words is trained on the raw reviews, on the cleaned ones, and with as "
        "many dropped at random. All three are tested on held-out reviews that cleaning never "
        "touched. Confirmed findings are always cleaned."
    )
    cleaning = choose_cleaning(audit)
    changes = planned_changes(audit.store, cleaning)
    with st.container(horizontal=True, vertical_alignment="center"):
        idle = (changes["action"] == MASK).all()
        if st.button("Train and compare", type="primary", disabled=audit.busy or bool(idle)):
            audit.start("proof", **asdict(cleaning))
            st.rerun()
        st.caption(describe(changes))
    if (stored := audit.result(PROOF)) is None:
        return
    proof = Proof(**stored["proof"])
    {"helped": st.success, "hurt": st.warning}.get(proof.outcome, st.info)(proof.sentence)
    st.plotly_chart(cleaning_gains(proof.table), config={"displayModeBar": False})
    tested = Cleaning.of(**stored["asked"])
    st.caption(
        f"Dropped without a verdict in this test: {', '.join(tested.drop) or 'no kind'}. Bars are "
        f"95% intervals over {SEEDS} seeds, each of which holds out about {proof.tested_on:,} "
        "reviews. AUC is how often a high-rated review is placed above a low-rated one: 50% is "
        "chance. Wrong ratings among the held-out reviews count against all three."
    )
