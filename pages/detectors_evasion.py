"""The attacker who knows the detector: its results so far, and a way to run it."""

import streamlit as st

from starlint.core.attacks.catalogue import searching_attacks
from starlint.core.attacks.detection_results import EVADER, EVASION_REVIEWS, Detection, title
from starlint.core.surprise.catalogue import DETECTORS, detector_title
from starlint.pages.attacks_form import explain_style
from starlint.pages.shared.audit import DashboardAudit


def show_evasion(audit: DashboardAudit, detection: Detection) -> None:
    st.caption(
        "Other attacks stop as soon as the model is fooled. This one sees the detector's score "
        "and goes on changing words until the alarm stays silent too. Both get the same reviews "
        "and may show the model equally many versions of each."
    )
    rates, rate = detection.evasions, detection.false_positive_rate
    if not rates.empty:
        st.dataframe(
            {
                "Attack": rates["attack"].map(title),
                "Detector": rates["detector"].map(detector_title),
                "False alarms": rates["false_positive_rate"].map("{:.0%}".format),
                "Attacker": rates["adaptive"].map({True: "Knows it", False: "Blind"}),
                "Fooled the model unnoticed": [
                    f"{line.succeeded} of {line.attacked} ({line.success_rate:.0%})"
                    for line in rates.itertuples()
                ],
                "95% interval": rates["low"].combine(rates["high"], "{:.0%}–{:.0%}".format),
                "Versions tried": rates["queries"].round(),
            },
            hide_index=True,
        )
    searches, detectors = searching_attacks(), [d for d in DETECTORS if d in detection.scores]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        attack = st.selectbox(
            "Attack to adapt", searches, searches.index(EVADER), format_func=title
        )
        detector = st.selectbox("Detector to evade", detectors, format_func=detector_title)
        st.button(
            f"Attack {EVASION_REVIEWS} reviews",
            disabled=audit.busy,
            on_click=audit.start,
            args=("detect",),
            kwargs={"evade": detector, "attack": attack, "false_positive_rate": rate},
        )
    explain_style(*searches)
