"""The Model page's two experiments, which run when they are asked for."""

import streamlit as st

from starlint.core.models.quality import zero_shot_quality
from starlint.core.report.charts.model import label_noise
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
        "Zero-shot means asking an instruction model whether a review is positive or negative, "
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


def show_label_noise(audit: DashboardAudit) -> None:
    st.header("What wrong ratings do to the model")
    st.caption(
        "Up to 20% of a training sample's ratings are mirrored on purpose and a model is tuned on "
        "it, then again without the rows that starlint flags. Detection is how often a review "
        "looks more surprising under the wrong side than another does under its own: 1 is "
        "always, 0.5 is chance."
    )
    trials = audit.result(results.LABEL_NOISE)
    if trials is None:
        if st.button("Run the experiment", disabled=audit.busy):
            audit.start("label_noise")
            st.rerun()
        return
    left, right = st.columns(2, gap="large")
    left.plotly_chart(label_noise(trials, "accuracy"))
    right.plotly_chart(label_noise(trials, "detection_auc"))
    planted = trials[~trials["cleaned"]]
    st.caption(
        f"One run each, trained on {planted['trained_on'].iloc[0]:,} reviews and tested on "
        f"{planted['tested_on'].iloc[0]:,}, so small differences are noise."
    )
    st.dataframe(
        planted[["share", "planted", "flagged", "caught"]],
        hide_index=True,
        width="content",
        column_config={
            "share": st.column_config.NumberColumn("Share planted", format="percent"),
            "planted": "Planted",
            "flagged": "Flagged",
            "caught": "Planted and flagged",
        },
    )
