"""Detectors: whether a review that was changed to fool the model would be noticed."""

import streamlit as st

from starlint.core.attacks.detection_results import read_detection
from starlint.core.attacks.outcomes import attack_outcomes
from starlint.core.report.charts import detectors as charts
from starlint.core.store import results
from starlint.core.surprise.catalogue import DETECTORS
from starlint.core.surprise.evaluation import FALSE_POSITIVE_RATE
from starlint.pages.attacks_form import explain_style
from starlint.pages.detectors_details import show_details
from starlint.pages.detectors_evasion import show_evasion
from starlint.pages.detectors_off_topic import show_off_topic
from starlint.pages.shared.current import current_audit
from starlint.pages.shared.job import stop_without
from starlint.pages.shared.text import literal

RATES = [0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3]

audit = current_audit("Detectors")
if audit.load(attack_outcomes, True) is None or not audit.store.results.has(results.PREDICTIONS):
    stop_without(audit, "the tests of the detectors")

detection = audit.load(read_detection)
if detection is None or not detection.is_current:
    st.info(
        "A detector raises an alarm when a text looks tampered with. Test all "
        f"{len(DETECTORS)} on the attacks that fooled your model; it takes a few minutes."
        if detection is None
        else "There are attacks or detectors that have not been tested yet."
    )
    st.button(
        "Test the detectors",
        type="primary",
        disabled=audit.busy,
        on_click=audit.start,
        args=("detect",),
    )
if detection is None:
    st.stop()

detection = detection.at(st.session_state.get("false_alarms", FALSE_POSITIVE_RATE))
st.subheader(literal(detection.headline), anchor=False)
st.write(literal(detection.context))
if test := detection.headline_test:
    explain_style(test.attack)
    left, right = st.columns([3, 2], gap="large")
    left.plotly_chart(charts.caught(detection.figures_of(test)), config={"displayModeBar": False})
    with right:
        st.select_slider(
            "Untouched reviews that may be flagged",
            RATES,
            FALSE_POSITIVE_RATE,
            format_func="{:.0%}".format,
            key="false_alarms",
        )
        st.caption(
            "A detector sees only the text, without its stars. **DSA** asks whether the text lies "
            "nearer to the other side's reviews than to its own; **All layers** asks that at every "
            "depth of the model. **RDE** and **LSA** ask how rare such a text is on its own side; "
            "with **MCD**, odd training reviews are left out. The **softmax baseline** is only the "
            "model's own doubt: a detector is of use if it beats that."
        )
for note in detection.notes:
    st.caption(literal(note))

if not detection.aucs.empty:
    with st.expander("Every detector on every attack, as in the papers"):
        show_details(detection)
    with st.expander("An attacker who knows the detector", expanded=not detection.evasions.empty):
        show_evasion(audit, detection)
show_off_topic(audit, detection.distances)
