"""The Model page's comparison with an instruction model, which runs when it is asked for."""

import streamlit as st

from starlint.core.models.quality import zero_shot_quality
from starlint.core.settings import INSTRUCTION_MODEL
from starlint.core.store import results
from starlint.core.store.uploads import model_named, plain_address
from starlint.pages.shared.access import is_shared
from starlint.pages.shared.audit import DashboardAudit
from starlint.pages.shared.figures import show_figures
from starlint.pages.shared.text import literal


def show_zero_shot(audit: DashboardAudit) -> None:
    st.header("Against a model that is only asked")
    st.caption(
        "Zero-shot means asking an instruction model what a review thinks, "
        "with no training. Both models get the same held-out reviews, as many from each side, so "
        "guessing scores 50%."
    )
    answers = audit.result(results.ZERO_SHOT)
    if answers is not None:
        result = zero_shot_quality(answers)
        show_figures(
            ("Audited model", f"{result.audited_accuracy:.1%}", f"right, of {result.reviews}"),
            ("Zero-shot", f"{result.accuracy:.1%}", literal(result.model)),
            ("Unusable answers", f"{result.unusable}", "counted as wrong"),
            ("Rate limits", f"{result.rate_limits}", "waited for and asked again"),
        )
    with st.form("zero_shot"):
        with st.container(horizontal=True):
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
            if endpoint.strip() and not is_shared():
                address = plain_address(endpoint)
                audit.start("zero_shot", model=model.strip(), endpoint=address)
            else:
                audit.start("zero_shot", model=model_named(model))
            st.rerun()
