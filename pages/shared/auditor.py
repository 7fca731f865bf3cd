"""The auditor in this browser: whoever signed in, or else a name that the browser keeps."""

import secrets

import streamlit as st

from starlint.pages.shared.access import is_shared, signed_in
from starlint.pages.shared.browser import remember, remembered


def choose_auditor(offer_blind: bool) -> None:
    """Draws the sidebar's controls.

    The name's field is on every page: Streamlit drops what was typed in a field that the next
    page lacks.
    """
    kept = remembered("auditor")
    if not is_shared():
        kept["who"] = st.sidebar.text_input(
            "Your name",
            str(kept.get("who", "")),
            key="who",
            placeholder=_guest_name(),
            max_chars=60,
            help="It is stored with each of your verdicts, and stays in this browser. Without "
            "one, each browser is a guest of its own.",
        )
    if offer_blind:
        kept["blind"] = st.sidebar.toggle(
            "Work blind",
            bool(kept.get("blind")),
            key="blind",
            help="Hides other people's verdicts, so that you read the whole queue unswayed.",
        )
    remember("auditor", kept, lasting=True)


def auditor_name() -> str:
    if is_shared():
        return signed_in() or ""
    return " ".join(str(remembered("auditor").get("who", "")).split()) or _guest_name()


def works_blind() -> bool:
    return bool(remembered("auditor").get("blind"))


def _guest_name() -> str:
    """Drawn once for each browser, so that two without a name are two auditors."""
    return str(remembered("auditor").setdefault("guest", f"Guest {secrets.token_hex(4)}"))
