"""Model: how well the tuned model reads ratings from text."""

import streamlit as st

from core.model.quality import confusion, held_out_quality
from core.report.charts.model import learning_curve
from core.report.charts.ratings import rating_matrix
from core.workspace.folder import AuditFolder
from pages.parts.current import current_audit, loaded
from pages.parts.job import stop_without
from pages.parts.text import literal

audit = current_audit("Model")
curves = loaded(audit, AuditFolder.table, "curves")
if curves is None:
    stop_without(audit, "the tuned model")

st.markdown(
    f"{literal(audit.settings.model)} was fine-tuned to predict the rating from the text, on half "
    "of the reviews. The other half is **held out**: the model never trained on it, so it is a "
    "fair test."
)
predictions = loaded(audit, AuditFolder.table, "predictions")
if predictions is not None:
    quality = held_out_quality(predictions, audit.reading.scale)
    figures = [
        (
            "Held-out accuracy",
            f"{quality.accuracy:.1%}",
            f"{quality.frozen_accuracy:.1%} before tuning",
        ),
        ("Majority-class rate", f"{quality.majority_rate:.1%}", "always the commoner side"),
        ("Balanced accuracy", f"{quality.balanced_accuracy:.1%}", "both sides weigh the same"),
        ("Mean rating error", f"{quality.error:.2f}", f"{quality.frozen_error:.2f} before tuning"),
    ]
    for column, figure in zip(st.columns(len(figures)), figures, strict=True):
        column.metric(*figure, delta_color="off", delta_arrow="off", border=True)
    st.caption(
        f"On {quality.reviews:,} held-out reviews. Accuracy is how often the model picks the "
        "review's side of the scale, low or high; reviews at the middle have none. Real "
        "mismatches count as errors here."
    )

st.header("Learning curves")
st.caption(
    "Loss is the error that training reduces; lower is better. Both are measured on a sample of "
    "each half. A widening gap means that the model is learning its training reviews by heart."
)
left, right = st.columns(2, gap="large")
left.plotly_chart(learning_curve(curves, "loss"))
right.plotly_chart(learning_curve(curves, "accuracy"))

if predictions is not None:
    st.header("Confusion matrix")
    st.caption(
        "Held-out reviews by the rating that they have and the one that the model predicts. "
        "Mismatches sit in the far corners."
    )
    counts = confusion(predictions, audit.reading.scale)
    st.plotly_chart(rating_matrix(counts, "Given rating", "Predicted rating"), width=640)
