"""The Model page's experiments, which run when they are asked for."""

import streamlit as st

from starlint.core.audit.model import ModelView
from starlint.core.report.charts.attacks import before_and_after
from starlint.core.settings import INSTRUCTION_MODEL
from starlint.pages.shared.access import is_shared
from starlint.pages.shared.audit import DashboardAudit
from starlint.pages.shared.figures import show_figures
from starlint.pages.shared.text import literal


def show_hardening(audit: DashboardAudit, view: ModelView) -> None:
    """Draws the button that hardens the model, and what that gained."""
    st.header("Harden it against typos")
    form, result = st.columns([1, 2], gap="large")
    form.write(
        "A copy of the model is tuned further on its training reviews with typos in them. It then "
        "meets the same held-out reviews and typos as on the Attacks page."
    )
    if (found := view.hardening) is None:
        blocked = audit.busy or not view.can_harden
        form.button(
            "Harden", type="primary", disabled=blocked, on_click=audit.start, args=("harden",)
        )
        result.container(border=True, height="stretch").caption(
            "Both models' curves of success against length will appear here, with their accuracy. "
            "It takes a few minutes."
        )
        return
    with form:
        show_figures(
            ("Typos that flip", f"{found.success_after:.1%}", f"{found.success_before:.1%} before"),
            ("Accuracy", f"{found.accuracy_after:.1%}", f"{found.accuracy_before:.1%} before"),
        )
        st.caption(
            f"{found.after.tries.total:,} tries on reviews that both models read correctly, and "
            f"{found.reviews:,} untouched reviews. `starlint export-model --hardened` writes it."
        )
    result.markdown(f"**{found.headline}**")
    result.plotly_chart(
        before_and_after(found.before, found.after), config={"displayModeBar": False}
    )


def show_zero_shot(audit: DashboardAudit, view: ModelView) -> None:
    """Draws the form that starts a comparison, and the last one beside it."""
    st.header("Against a model that is only asked")
    form, result = st.columns([1, 2], gap="large")
    with form.form("zero_shot", border=False):
        model = st.text_input("Instruction model", INSTRUCTION_MODEL)
        endpoint = st.text_input(
            "OpenAI-compatible endpoint (optional)",
            placeholder="http://localhost:8080/v1",
            # The server's key must not go to an address that a visitor chooses.
            disabled=is_shared(),
        )
        st.caption(
            "With an endpoint, up to 200 reviews are **sent to it**, with the key in "
            "`OPENAI_API_KEY` if there is one. Without, the model runs on this machine."
        )
        if st.form_submit_button("Compare", disabled=audit.busy):
            audit.start_zero_shot(model, "" if is_shared() else endpoint)
            st.rerun()
    with result.container(border=True, height="stretch"):
        st.caption(
            "Zero-shot means asking an instruction model what a review thinks, with no training. "
            "Both models get the same held-out reviews, as many from each side, so guessing scores "
            "50%."
        )
        if found := view.zero_shot:
            show_figures(
                ("Audited model", f"{found.audited_accuracy:.1%}", f"right, of {found.reviews}"),
                ("Zero-shot", f"{found.accuracy:.1%}", literal(found.model)),
            )
            st.caption(
                f"Unusable answers, counted as wrong: {found.unusable}. Rate limits, waited for "
                f"and asked again: {found.rate_limits}."
            )
