"""Attacks: how easily small changes to a text fool the tuned model, and what follows."""

import streamlit as st

from starlint.pages.attacks.details import show_details
from starlint.pages.attacks.finding import show_finding, show_move
from starlint.pages.attacks.form import offer_attack, offer_import, show_probe
from starlint.pages.shared.current import current_audit
from starlint.pages.shared.job import stop_without

audit = current_audit("Attacks")
view, untuned = audit.attacks_view, audit.left_out
if untuned:
    st.info(untuned)
if view is None and untuned:
    st.write("You can attack the pretrained model instead.")
    offer_attack(audit)
    st.stop()
if view is None:
    stop_without(audit, "attacks on the tuned model")

show_finding(view, not untuned, is_growing=audit.is_attacking and not audit.is_finished)
if view.moves:
    show_move(view.moves, view.backwards)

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
    offer_import(audit, view.logs)

with st.expander("Every attack's figures, as in the papers", expanded=not view.robustness):
    show_details(view)
