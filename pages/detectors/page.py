"""Detectors: whether a review that was changed to fool the model would be noticed."""

import streamlit as st

from starlint.core.audit.robustness import FALSE_POSITIVE_RATE
from starlint.core.report.charts import detectors as charts
from starlint.pages.attacks.form import NO_TOOLBAR, explain_style
from starlint.pages.detectors.details import show_details, show_evasion
from starlint.pages.shared.current import current_audit
from starlint.pages.shared.job import stop_without
from starlint.pages.shared.text import literal

RATES = [0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3]

audit = current_audit("Detectors")
if not audit.can_detect:
    stop_without(audit, "the tests of the detectors")


def offer_test(text: str) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f"{text} It takes a few minutes.", width="stretch")
        st.button(
            "Test every detector", disabled=audit.busy, on_click=audit.start, args=("detect",)
        )


if (detection := audit.detection) is None:
    if not audit.is_finished:
        stop_without(audit, "the tests of the detectors")
    offer_test("A detector raises an alarm when a text looks tampered with. None has been tested.")
    st.stop()

detection = detection.at(st.session_state.get("false_alarms", FALSE_POSITIVE_RATE))
st.subheader(detection.headline, anchor=False)
st.write(literal(detection.context))
if test := detection.headline_test:
    explain_style(test.attack)
    left, right = st.columns([3, 2], gap="large")
    curves = charts.roc_curves(test, detection.false_positive_rate, height=420)
    left.plotly_chart(curves, key="curves", config=NO_TOOLBAR)
    with right:
        st.select_slider(
            "Untouched reviews that may be flagged",
            RATES,
            FALSE_POSITIVE_RATE,
            format_func="{:.0%}".format,
            key="false_alarms",
        )
        st.plotly_chart(charts.caught(detection.figures_of(test)), config=NO_TOOLBAR)
    st.caption(
        "A detector raises an alarm when a text looks tampered with. It sees only the text, "
        "without its stars, and the closer its curve comes to the top left corner, the better. "
        "**DSA** asks whether the text lies nearer to the other side's reviews than to its own. "
        "**RDE** asks how rare such a text is on its own side; with **MCD**, odd training reviews "
        "are left out. The **softmax baseline** is only the model's own doubt: a detector is of "
        "use if it beats that."
    )
if detection.untested:
    offer_test(f"These are tested on request: {', '.join(detection.untested)}.")
elif detection.has_new_attacks:
    offer_test("There are attacks that the detectors have not been tested on.")
for note in detection.notes:
    st.caption(literal(note))

if not detection.aucs.empty:
    with st.expander("Every detector on every attack, as in the papers"):
        show_details(detection)
    with st.expander("An attacker who knows the detector", expanded=not detection.evasions.empty):
        show_evasion(audit, detection)
