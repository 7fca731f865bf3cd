"""The attacker who knows the detector: its results so far, and a way to run it."""

import streamlit as st

from starlint.core.attacks.catalogue import ATTACKS
from starlint.core.attacks.detection_results import evasion_rates, evasions, title
from starlint.core.surprise.comparison import DETECTORS, EVADER, EVASION_REVIEWS
from starlint.pages.shared.audit import DashboardAudit


def show_evasion(audit: DashboardAudit, detectors: list[str], rate: float, busy: bool) -> None:
    st.header("An attacker who knows the detector")
    st.caption(
        "The attacks above stop as soon as the model is fooled. This one sees the detector's score "
        "and goes on changing words until the alarm stays silent too. Both get the same reviews "
        "and the same number of queries."
    )
    if (outcomes := audit.load(evasions)) is not None:
        rates = evasion_rates(outcomes)
        st.dataframe(
            {
                "Attack": rates["attack"].map(title),
                "Detector": rates["detector"].map(DETECTORS),
                "False alarms": rates["false_positive_rate"].map("{:.0%}".format),
                "Attacker": rates["adaptive"].map({True: "Knows it", False: "Blind"}),
                "Fooled the model unnoticed": [
                    f"{line.succeeded} of {line.attacked} ({line.success_rate:.0%})"
                    for line in rates.itertuples()
                ],
                "95% interval": rates["low"].combine(rates["high"], "{:.0%}–{:.0%}".format),
                "Mean queries": rates["queries"].round(),
            },
            hide_index=True,
        )
    searches = [name for name, kind in ATTACKS.items() if kind.searches]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        attack = st.selectbox(
            "Attack to adapt", searches, searches.index(EVADER), format_func=title
        )
        detector = st.selectbox("Detector to evade", detectors, format_func=DETECTORS.__getitem__)
        st.button(
            f"Attack {EVASION_REVIEWS} reviews",
            disabled=busy,
            on_click=audit.start,
            args=("detect",),
            kwargs={"evade": detector, "attack": attack, "false_positive_rate": rate},
        )
