"""Model: how well the audited model reads ratings from text."""

import streamlit as st

from starlint.core.models.quality import confusion, held_out_quality
from starlint.core.report.charts.model import learning_curve
from starlint.core.report.charts.ratings import rating_matrix
from starlint.core.store import results
from starlint.pages.model_experiments import show_zero_shot
from starlint.pages.model_proof import show_proof
from starlint.pages.shared.current import current_audit
from starlint.pages.shared.figures import show_figures
from starlint.pages.shared.job import stop_without
from starlint.pages.shared.text import literal

audit = current_audit("Model")
show_proof(audit)

st.header("The audited model")
curves = audit.result(results.CURVES)
predictions = audit.result(results.PREDICTIONS)
if curves is None and predictions is None:
    stop_without(audit, "the tuned model")

if audit.settings.as_is:
    baseline = "for a ridge head on it"
    st.markdown(
        f"{literal(audit.settings.model)} is audited as it is, on a **held-out** half of the "
        "reviews. If you trained it on these reviews, the figures flatter it."
    )
else:
    baseline = "before tuning"
    st.markdown(
        f"{literal(audit.settings.model)} was fine-tuned to predict the rating from the text, on "
        "half of the reviews. The other half is **held out**: the model never trained on it, so "
        "it is a fair test."
    )

if predictions is not None:
    quality = held_out_quality(predictions, audit.reading.scale)
    show_figures(
        (
            "Held-out accuracy",
            f"{quality.accuracy:.1%}",
            f"{quality.frozen_accuracy:.1%} {baseline}",
        ),
        ("Majority-class rate", f"{quality.majority_rate:.1%}", "always the commoner side"),
        ("Balanced accuracy", f"{quality.balanced_accuracy:.1%}", "both sides weigh the same"),
        ("Mean rating error", f"{quality.error:.2f}", f"{quality.frozen_error:.2f} {baseline}"),
    )
    st.caption(
        f"On {quality.reviews:,} held-out reviews. Accuracy is how often the model picks the "
        "review's side of the scale, low or high; reviews at the middle have none. Real "
        "mismatches count as errors here."
    )

if curves is not None:
    st.header("Learning curves")
    st.caption(
        "Loss is the error that training reduces; lower is better. Both are measured on a sample "
        "of each half that favours the rarer side. A widening gap means that the model is learning "
        "its reviews by heart."
    )
    left, right = st.columns(2, gap="large")
    left.plotly_chart(learning_curve(curves, "loss"))
    right.plotly_chart(learning_curve(curves, "accuracy"))

if predictions is not None:
    st.header("Confusion matrix")
    st.caption(
        "Held-out reviews by the rating that they have and the one that the model predicts. "
        "Mismatches sit in the corners far from the diagonal."
    )
    counts = confusion(predictions, audit.reading.scale)
    st.plotly_chart(rating_matrix(counts, "Given rating", "Predicted rating"), width=640)
    show_zero_shot(audit)
