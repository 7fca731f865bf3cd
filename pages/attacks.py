"""Attacks: how easily small changes to a text fool the tuned model, and what follows."""

import streamlit as st

from starlint.core.attacks.outcomes import attack_outcomes
from starlint.core.report.robustness import read_moves, read_robustness
from starlint.pages.attacks_details import show_details
from starlint.pages.attacks_finding import show_finding
from starlint.pages.attacks_form import offer_attack, offer_import
from starlint.pages.attacks_move import show_move
from starlint.pages.attacks_probe import show_probe
from starlint.pages.shared.current import current_audit
from starlint.pages.shared.job import stop_without

audit = current_audit("Attacks")
outcomes = audit.load(attack_outcomes, True)
untuned = (audit.store.summary() or {}).get("left_out")
if untuned:
    st.info(untuned)
if outcomes is None and untuned:
    st.write("You can attack the pretrained model instead.")
    offer_attack(audit)
    st.stop()
if outcomes is None:
    stop_without(audit, "attacks on the tuned model")

if robustness := audit.load(read_robustness):
    show_finding(audit, robustness, tuned=not untuned)
    if moves := audit.load(read_moves):
        show_move(audit, moves)

st.header("Try another attack")
more, typed, imported = st.tabs(["On your reviews", "On a review you type", "From a log"])
with more:
    offer_attack(audit)
with typed:
    if untuned:
        st.write("This needs a tuned model.")
    else:
        show_probe(audit)
with imported:
    offer_import(audit)

# Whoever has run another attack has come for its figures.
has_more = not set(outcomes["attack"]) <= {"typos", "contractions"}
with st.expander("Every attack's figures, as in the papers", expanded=has_more or not robustness):
    show_details(audit, outcomes)
