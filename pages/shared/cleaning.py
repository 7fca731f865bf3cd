"""The choice of what to clean, and the test of whether that helps."""

from dataclasses import asdict

import streamlit as st

from starlint.core.audit import Audit
from starlint.core.audit.export import Cleaning
from starlint.core.report.charts.model import cleaning_gains


def choose_cleaning(audit: Audit) -> Cleaning:
    """The choice is kept for the session, so that what was tested is what gets downloaded."""
    counts = audit.finding_counts().fillna({"reviews": 0})
    labels = counts["title"] + counts["reviews"].map(" ({:,})".format)
    found, name = counts.index[counts["reviews"] > 0], audit.folder.name
    drop = st.multiselect(
        "Also drop, without a verdict",
        found,
        format_func=labels.get,
        placeholder="No kind",
        key=f"drop-{name}",
        persist_state="session",
    )
    with st.container(horizontal=True):
        relabel = st.checkbox(
            "Give unread suspects their suggested rating",
            key=f"mismatch-{name}",
            disabled="mismatch" not in found,
            persist_state="session",
        )
        mask = st.checkbox(
            "Mask all personal data",
            key=f"personal_data-{name}",
            help="E-mail addresses, phone numbers and card numbers, in every column.",
            persist_state="session",
        )
    return Cleaning(tuple(drop), relabel or None, mask or None)


def show_evaluation(audit: Audit, cleaning: Cleaning, can_be_evaluated: bool) -> None:
    """Draws the button that tests the `cleaning`, and the last test beside it."""
    st.subheader("Did cleaning help?", anchor=False)
    form, result = st.columns([1, 2], gap="large")
    form.caption(
        "One classifier on words is trained on the raw reviews, on the cleaned ones, and with as "
        "many dropped at random. All three are tested on held-out reviews that cleaning never "
        "touched."
    )
    if form.button("Train and compare", disabled=audit.busy or not can_be_evaluated):
        audit.start("proof", **asdict(cleaning))
        st.rerun()
    with result:
        _show_last_evaluation(audit, can_be_evaluated)


def _show_last_evaluation(audit: Audit, can_be_evaluated: bool) -> None:
    if (last := audit.last_cleaning_evaluation()) is None:
        if not can_be_evaluated:
            st.caption("Confirm findings in Triage, or choose what to clean above, to test it.")
        return
    tested, found = last
    {"helped": st.success, "hurt": st.warning}.get(found.outcome, st.info)(found.sentence)
    st.plotly_chart(cleaning_gains(found.table), config={"displayModeBar": False})
    st.caption(
        f"Dropped without a verdict in this test: {', '.join(tested.drop) or 'no kind'}. Bars are "
        f"95% intervals over {found.seeds} seeds, each of which holds out about "
        f"{found.tested_on:,} reviews. AUC is how often a high-rated review is placed above a "
        "low-rated one: 50% is chance. Wrong ratings among the held-out reviews count against all "
        "three."
    )
