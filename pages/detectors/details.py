"""The papers' tables and charts of the detectors, and an attacker who knows one of them."""

import streamlit as st

from starlint.core.audit.robustness import (
    DETECTORS,
    ENOUGH_SUCCESSES,
    EVADER,
    EVASION_REVIEWS,
    PROTOCOLS,
    SEARCHING_ATTACKS,
    AttackVsClean,
    Detection,
)
from starlint.core.report.charts import detectors as charts
from starlint.core.report.robustness import attack_title, evasion_table, figure_table
from starlint.pages.attacks.form import COLUMNS, explain_style
from starlint.pages.shared.audit import DashboardAudit

QUESTIONS = {
    "predicted": "**Was this text tampered with?** The detector sees only the text and the side "
    "that the model predicts. This is the hard test.",
    "given": "**Does this text fit its stars?** The detector also knows the rating. Every "
    "successful attack contradicts its rating, so nearly any detector does well.",
}


def show_details(detection: Detection) -> None:
    protocol = st.radio(
        "Protocol", PROTOCOLS, format_func=lambda name: f"{name.title()} class", horizontal=True
    )
    st.caption(QUESTIONS[protocol])
    st.plotly_chart(charts.auc_grid(detection.aucs[detection.aucs["protocol"] == protocol]))
    st.caption(
        "Each figure is an AUC, the chance that an attacked text looks more suspect than a clean "
        "one: 1 is perfect and 0.5 is a coin toss. In brackets: the successful attacks tested."
    )
    explain_style(*detection.aucs["attack"].unique())
    with st.popover("What each detector does"):
        st.markdown("\n".join(f"- **{k.title}** {k.description}." for k in DETECTORS.values()))

    st.subheader("One attack up close", anchor=False)
    titles = detection.attacks
    attack, typos = st.selectbox("Attack", titles, format_func=titles.__getitem__, width=360)
    test = detection.test(attack, typos, protocol)
    if len(test.attacked) < ENOUGH_SUCCESSES:
        st.warning(
            f"Successful attacks here: {len(test.attacked)}. Below {ENOUGH_SUCCESSES} the figures "
            "are rough. Attack more reviews on the Attacks page."
        )
    left, right = st.columns(2, gap="large")
    left.caption(
        "**ROC curves**: how many attacks each detector catches as it is allowed more false "
        "alarms. The closer to the top left corner, the better; the diagonal is guessing."
    )
    left.plotly_chart(charts.roc_curves(test, detection.false_positive_rate))
    with right:
        _show_figures(detection, test)
    if "rde" in test.detectors:
        _show_likelihoods(test)


def _show_figures(detection: Detection, test: AttackVsClean) -> None:
    st.caption(
        f"**At {detection.false_positive_rate:.0%} false alarms**: {len(test.attacked):,} attacked "
        f"texts against {len(test.clean):,} clean ones from other reviews. Recall is the share of "
        "attacks caught; F1 also counts the false alarms."
    )
    st.dataframe(
        figure_table(detection.figures_of(test)),
        hide_index=True,
        height="content",
        column_config={
            name: st.column_config.NumberColumn(format=digits)
            for name, digits in (("AUC", "%.3f"), ("Recall", "%.2f"), ("F1", "%.2f"))
        },
    )


def _show_likelihoods(test: AttackVsClean) -> None:
    st.subheader("How likely the texts look", anchor=False)
    st.caption(
        "RDE draws a bell curve around each side's training reviews, and texts far from it get a "
        "low log-likelihood. The less the two colours overlap, the better it detects. The leftmost "
        "bar also holds everything beyond it."
    )
    left, right = st.columns(2, gap="large")
    left.markdown("**With MCD**, which leaves odd training reviews out of the curve")
    left.plotly_chart(charts.log_likelihoods(test, "rde"))
    right.markdown("**Without MCD**, fitted on all of them")
    right.plotly_chart(charts.log_likelihoods(test, "rde-plain"))


def show_evasion(audit: DashboardAudit, detection: Detection) -> None:
    st.caption(
        "Other attacks stop as soon as the model is fooled. This one sees the detector's score "
        "and goes on changing words until the alarm stays silent too. Both get the same reviews "
        "and may show the model equally many versions of each."
    )
    form, result = st.columns(COLUMNS, gap="large")
    with form:
        searches, rate = SEARCHING_ATTACKS, detection.false_positive_rate
        titles = {name: kind.title for name, kind in DETECTORS.items() if name in detection.scores}
        attack = st.selectbox("Attack to adapt", searches, searches.index(EVADER), attack_title)
        detector = st.selectbox("Detector to evade", titles, format_func=titles.__getitem__)
        st.button(
            f"Attack {EVASION_REVIEWS} reviews",
            disabled=audit.busy,
            on_click=audit.start,
            args=("detect",),
            kwargs={"evade": detector, "attack": attack, "false_positive_rate": rate},
        )
        explain_style(*searches)
    if len(detection.evasions):
        result.dataframe(evasion_table(detection.evasions), hide_index=True)
