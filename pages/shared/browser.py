"""What every page keeps in the browser: a script, a style, and cookies that no link carries."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import streamlit as st

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_STYLE = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
_YEAR = 365 * 24 * 3600
# Browsers drop a longer cookie. Such a value lasts until the next reload only.
_LONGEST_COOKIE = 3500
# Tabs share their cookies, so each writes its own again just before it is reloaded.
_WRITER = """<script>
(window.starlintCookies ??= {{}})["{name}"] = document.cookie = "{cookie}";
window.onpagehide = () => Object.values(starlintCookies).forEach((own) => document.cookie = own);
</script>"""


def prepare_browser() -> None:
    st.html(f"<style>{_STYLE}</style>")
    st.sidebar.html(f"<script>{_SCRIPT}</script>", unsafe_allow_javascript=True)


def remembered(name: str) -> dict[str, Any]:
    """What was last given to `remember`, or nothing."""
    key = f"starlint-{name}"
    if key not in st.session_state:
        try:
            st.session_state[key] = dict(json.loads(unquote(st.context.cookies[key])))
        except (KeyError, ValueError, TypeError):
            st.session_state[key] = {}
    return st.session_state[key]


def remember(name: str, values: dict[str, Any], lasting: bool = False) -> None:
    """Keeps the values until the browser is closed or, if `lasting`, for a year."""
    key = f"starlint-{name}"
    st.session_state[key] = values
    value = quote(json.dumps(values), safe="")
    cookie = f"{key}={value if len(value) <= _LONGEST_COOKIE else ''}; path=/; samesite=strict"
    if lasting:
        cookie += f"; max-age={_YEAR}"
    st.sidebar.html(_WRITER.format(name=key, cookie=cookie), unsafe_allow_javascript=True)
