"""Starts another attack on the audited model, or checks the attacks in a TextAttack log."""

from pathlib import Path
from typing import Any

import streamlit as st

from starlint.core.attacks.catalogue import ATTACKS, LEAST_QUERIES, QUERIES, TYPO_RATE
from starlint.core.attacks.detection_results import title
from starlint.core.attacks.logs import read_log, submit_log
from starlint.core.attacks.outcomes import IMPORTED
from starlint.core.attacks.rates import attack_title
from starlint.pages.shared.audit import DashboardAudit


def explain_style(*attacks: str) -> None:
    """Says what "-style" means, if it is in the title of one of these attacks."""
    if any("-style" in title(attack) for attack in attacks):
        st.caption("“-style” marks a published attack that is rebuilt here with other word lists.")


def offer_attack(audit: DashboardAudit) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = list(ATTACKS)
        attack = st.selectbox(
            "Attack", names, names.index("textfooler"), attack_title, "attack", width=220
        )
        choices: dict[str, Any] = {
            "reviews": st.number_input(
                "Reviews to attack", 1, value=None, placeholder="A few minutes' worth", width=220
            )
        }
        if ATTACKS[attack].searches:
            choices["queries"] = st.number_input(
                "Versions of each",
                LEAST_QUERIES,
                value=QUERIES,
                help="The most versions of one review that the attacker may show to the model.",
                width=160,
            )
        if "rate" in ATTACKS[attack].takes:
            choices["rate"] = st.number_input("Typos per word", 0.01, 1.0, TYPO_RATE, width=160)
        if st.button("Start the attack", type="primary", disabled=audit.busy):
            audit.start("attack", attack=attack, **choices)
            st.rerun()
    with st.container(horizontal=True, gap="xsmall"):
        st.caption(ATTACKS[attack].description, width="content")
        explain_style(attack)


def offer_import(audit: DashboardAudit) -> None:
    log = st.file_uploader(
        "A CSV log from TextAttack. Its successes count only if they fool this model too.",
        max_upload_size=100,
    )
    if log and st.button("Check the log", disabled=audit.busy):
        submit_log(audit.store, read_log(log.getvalue(), Path(log.name).stem))
        audit.start("attack", attack=IMPORTED)
        st.rerun()
