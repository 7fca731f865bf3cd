"""Model: what tuning gained, and what hardening would."""

import streamlit as st

from starlint.core.report.charts.model import learning_curve
from starlint.core.report.charts.ratings import rating_matrix
from starlint.core.report.robustness import tuning_headline
from starlint.pages.model.experiments import show_hardening, show_zero_shot
from starlint.pages.shared.current import current_audit
from starlint.pages.shared.figures import show_figures
from starlint.pages.shared.job import stop_without
from starlint.pages.shared.text import literal

audit = current_audit("Model")
view = audit.model_view()
if view.curves is None and view.quality is None:
    stop_without(audit, "the tuned model")

as_is, model = audit.settings.as_is, literal(audit.settings.model)
if view.quality:
    st.subheader(tuning_headline(view.quality, as_is), anchor=False)
st.markdown(
    f"{model} is audited as it is, on a **held-out** fifth of the reviews. If you trained it on "
    "these reviews, the figures flatter it."
    if as_is
    else f"{model} was fine-tuned on what the judge, the other readers and people's verdicts say "
    "of each text, not on the raw ratings. A fifth of the reviews is **held out**: the model never "
    "trained on it, so it is a fair test."
)

if quality := view.quality:
    baseline = "for a ridge head on it" if as_is else "before tuning"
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

if view.curves is not None:
    st.header("Learning curves")
    st.caption(
        "Loss is the error that training reduces; lower is better. Loss and accuracy are "
        "measured against what the model was taught, on samples that favour the rarer side. A "
        "widening gap means that the model is learning its reviews by heart."
    )
    left, right = st.columns(2, gap="large")
    left.plotly_chart(learning_curve(view.curves, "loss"))
    right.plotly_chart(learning_curve(view.curves, "accuracy"))

if view.confusion is not None:
    if not as_is:
        show_hardening(audit, view)
    st.header("Confusion matrix")
    st.caption(
        "Held-out reviews by the rating that they have and the one that the model predicts. "
        "Mismatches sit in the corners far from the diagonal."
    )
    st.plotly_chart(rating_matrix(view.confusion, "Given rating", "Predicted rating"), width=640)
    show_zero_shot(audit, view)
