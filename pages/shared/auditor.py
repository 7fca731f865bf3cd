"""Who is judging in this browser: whoever signed in, or else a name that the URL keeps."""

import getpass

import streamlit as st

from starlint.pages.shared.access import is_shared, signed_in


def auditor_name() -> str:
    if is_shared():
        return signed_in() or ""
    name = st.sidebar.text_input(
        "Your name",
        key="who",
        bind="query-params",
        persist_state="session",
        placeholder=_login(),
        max_chars=60,
        help="It is stored with each of your verdicts. Two people can work on one audit at once.",
    )
    return " ".join(name.split()) or _login()


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "Auditor"
