"""Who is judging in this browser: whoever signed in, or else a name that the browser keeps."""

import streamlit as st

from starlint.core.judging.verdicts import login_name
from starlint.pages.shared.access import is_shared, signed_in
from starlint.pages.shared.remembered import remember, remembered


def choose_auditor(offer_blind: bool = False) -> tuple[str, bool]:
    """Draws the sidebar's controls. Returns the auditor's name, and whether they work blind."""
    kept = remembered("auditor")
    name, blind = str(kept.get("who", "")), bool(kept.get("blind"))
    st.query_params.pop("who", None)  # An old link would have its reader judge as its sender.
    if is_shared():
        who = signed_in() or ""
    else:
        st.session_state.setdefault("who", name)
        name = st.sidebar.text_input(
            "Your name",
            key="who",
            placeholder=login_name(),
            max_chars=60,
            on_change=lambda: kept.update(who=st.session_state["who"]),
            help="It is stored with each of your verdicts, and stays in this browser. Two people "
            "can work on one audit at once.",
        )
        who = " ".join(name.split()) or login_name()
    if offer_blind:
        if st.query_params.pop("blind", "") == "true":
            st.session_state["blind"] = True
        st.session_state.setdefault("blind", blind)
        blind = st.sidebar.toggle(
            "Work blind",
            key="blind",
            help="Hides other people's verdicts, so that you read the whole queue and judge it "
            "unswayed.",
        )
    kept.update(who=name, blind=blind)
    remember("auditor", kept, lasting=True)
    return who, blind
