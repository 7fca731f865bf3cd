"""Detectors: whether a review that was changed to fool the model would be noticed."""

import streamlit as st

from starlint.core.attacks.detection_results import read_detection, title
from starlint.core.attacks.outcomes import attack_outcomes
from starlint.core.report.charts import detectors as charts
from starlint.core.store import results
from starlint.core.surprise.comparison import (
    DETECTORS,
    ENOUGH_SUCCESSES,
    PROTOCOLS,
    contest,
    with_alarms,
)
from starlint.core.surprise.evaluation import FALSE_POSITIVE_RATE
from starlint.pages.detectors_evasion import show_evasion
from starlint.pages.detectors_off_topic import show_off_topic
from starlint.pages.shared.current import current_audit
from starlint.pages.shared.job import stop_without
from starlint.pages.shared.text import literal

RATES = [0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3]
QUESTIONS = {
    "predicted": "**Was this text tampered with?** The detector sees only the text and the class "
    "that the model predicts. This is the hard test.",
    "given": "**Does this text fit its stars?** The detector also knows the rating. Every "
    "successful attack contradicts its rating, so nearly any detector does well.",
}

audit = current_audit("Detectors")
if audit.load(attack_outcomes, True) is None or not audit.store.results.has(results.PREDICTIONS):
    stop_without(audit, "the tests of the detectors")

found, busy = audit.load(read_detection), audit.busy
if found is None or not found.is_current:
    st.info(
        "A detector raises an alarm when a text looks out of place to the model. Test ten of them "
        "on the attacks that fooled your model; it takes a few minutes."
        if found is None
        else "There are new attacks since the detectors were tested."
    )
    st.button(
        "Test the detectors",
        type="primary",
        disabled=busy,
        help="Wait for the job above to end." if busy else None,
        on_click=audit.start,
        args=("detect",),
    )
if found is None:
    st.stop()

opening = st.container()
for note in found.notes:
    st.caption(literal(note))
if found.aucs.empty:
    opening.info(f"{found.headline(FALSE_POSITIVE_RATE)} Run a stronger one on the Attacks page.")
else:
    left, right = st.columns(2, gap="large")
    protocol = left.radio(
        "Protocol", PROTOCOLS, format_func=lambda name: f"{name.title()} class", horizontal=True
    )
    left.caption(QUESTIONS[protocol])
    rate = right.select_slider(
        "False-positive rate", RATES, FALSE_POSITIVE_RATE, format_func="{:.0%}".format
    )
    right.caption("The share of clean, untouched reviews that a detector may flag by mistake.")
    opening.markdown(f"##### {literal(found.headline(rate))}", anchors=False)

    st.header("Every detector on every attack")
    st.caption(
        "AUC is the chance that an attacked text looks more suspect than a clean one: 1 is perfect "
        "and 0.5 is a coin toss. A detector earns its keep by beating the softmax baseline, which "
        "is only the model's own doubt. In brackets: the number of successful attacks tested."
    )
    st.plotly_chart(charts.auc_grid(found.aucs[found.aucs["protocol"] == protocol]))
    st.caption(
        "**Combined** checks whether the model changes its mind when spelling is mended or a rare "
        "word is dropped. **DSA0 to DSA3** ask, in four ways, whether a text lies nearer to the "
        "other side's reviews, and **All layers** asks that at every depth of the model. **RDE** "
        "and **LSA** ask how rare such a text is on its own side."
    )

    st.header("One attack up close")
    attack, typos = st.selectbox(
        "Attack", found.attacks, format_func=lambda choice: title(*choice), width=360
    )
    one = contest(found.scores, attack, typos, protocol)
    if len(one.attacked) < ENOUGH_SUCCESSES:
        st.warning(
            f"Successful attacks here: {len(one.attacked)}. Below {ENOUGH_SUCCESSES} the figures "
            "are rough. Attack more reviews on the Attacks page."
        )
    left, right = st.columns(2, gap="large")
    left.subheader("ROC curves")
    left.caption(
        "How many attacks each detector catches as it is allowed more false alarms. The closer to "
        "the top left corner, the better; the diagonal is guessing."
    )
    left.plotly_chart(charts.roc_curves(one, rate))
    right.subheader(f"At {rate:.0%} false alarms")
    right.caption(
        f"{len(one.attacked):,} attacked texts against {len(one.clean):,} clean ones from other "
        "reviews. Recall is the share of attacks caught; F1 also counts the false alarms."
    )
    figures = with_alarms(found.aucs_of(one), one.scores, rate)
    right.dataframe(
        {
            "Detector": figures["detector"].map(DETECTORS),
            "AUC": figures["auc"],
            "95% interval": figures["auc_low"].combine(figures["auc_high"], "{:.3f}–{:.3f}".format),
            "Recall": figures["recall"],
            "F1": figures["f1"],
        },
        hide_index=True,
        height="content",
        column_config={
            name: st.column_config.NumberColumn(format=digits)
            for name, digits in (("AUC", "%.3f"), ("Recall", "%.2f"), ("F1", "%.2f"))
        },
    )

    if "rde" in one.detectors:
        st.subheader("How likely the texts look")
        st.caption(
            "RDE draws a bell curve around each class of training reviews, and texts far from it "
            "get a low log-likelihood. The less the two colours overlap, the better it detects. "
            "The leftmost bar also holds everything beyond it."
        )
        left, right = st.columns(2, gap="large")
        left.markdown("**With MCD**, which leaves odd training reviews out of the curve")
        left.plotly_chart(charts.log_likelihoods(one, "rde"))
        right.markdown("**Without MCD**, fitted on all of them")
        right.plotly_chart(charts.log_likelihoods(one, "rde-plain"))

    show_evasion(audit, one.detectors, rate, busy)

show_off_topic(audit, audit.result(results.OFF_TOPIC))
