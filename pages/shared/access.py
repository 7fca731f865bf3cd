"""Who may use the dashboard: anyone at this machine or, beyond it, a list of signed-in people."""

import ipaddress
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import streamlit as st
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from starlint.core.errors import StarlintError
from starlint.pages.shared.text import literal

_COOKIE = "_streamlit_user"
# Downloads, uploads, the server's figures and verdicts. Streamlit asks for no sign-in on these.
_PROTECTED = ("/media/", "/_stcore/upload_file", "/_stcore/metrics", "/presses")
_address_by_cookie: dict[str, str] = {}
"""The email address of each sign-in cookie that a page has accepted."""


def is_shared() -> bool:
    """Whether other machines can reach the server, directly or through a proxy."""
    names = [st.get_option("server.address"), *(st.get_option("server.allowedHosts") or ["*"])]
    return st.runtime.exists() and not all(map(_is_loopback, names))


def _is_loopback(name: str | None) -> bool:
    with suppress(ValueError):
        return name == "localhost" or ipaddress.ip_address(name or "").is_loopback
    return False


def _allow_list() -> set[str]:
    listed = []
    if st.secrets.load_if_toml_exists() and "auth" in st.secrets:
        listed = st.secrets.get("starlint", {}).get("allowed", [])
    if not listed or not isinstance(listed, list):
        raise StarlintError(
            "To be reached from other machines, starlint needs an [auth] section and a list "
            "[starlint] allowed in Streamlit's secrets.toml; see docs/deployment.md."
        )
    return {str(address).strip().casefold() for address in listed}


def signed_in() -> str | None:
    """The signed-in user's email address, if the provider has verified it."""
    verified = st.user.get("is_logged_in") and st.user.get("email_verified") not in (False, "false")
    return str(st.user.get("email") or "").casefold() or None if verified else None


def require_sign_in() -> None:
    """Stops the page for anyone who may not enter."""
    if not is_shared():
        return
    address = signed_in()
    if address in _allow_list():
        _address_by_cookie[st.context.cookies.get(_COOKIE, "")] = address
        st.sidebar.button(f"Sign out {literal(address)}", on_click=_sign_out, type="tertiary")
        return
    st.title("starlint")
    if st.user.get("is_logged_in"):
        st.error("Your address is not on this dashboard's list. Ask whoever runs it to add you.")
        st.button("Sign out", on_click=_sign_out)
    else:
        st.button("Sign in", on_click=st.login, type="primary")
    st.stop()


def _sign_out() -> None:
    _address_by_cookie.pop(st.context.cookies.get(_COOKIE, ""), None)
    st.logout()


@asynccontextmanager
async def require_allow_list(app: object) -> AsyncIterator[None]:
    """Refuses to start a server that others can reach, unless it has an allow list."""
    if is_shared():
        _allow_list()
    yield


class AuthMiddleware:
    """Checks `Host` on every request, and the sign-in on those that carry reviews."""

    def __init__(self, app: ASGIApp) -> None:
        hosts = st.get_option("server.allowedHosts") or ["*"]
        self._app = TrustedHostMiddleware(app, hosts, www_redirect=False)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        protected = scope["type"] == "http" and any(part in scope["path"] for part in _PROTECTED)
        # The frontend's own fonts lie under /static/media/.
        if protected and is_shared() and not scope["path"].startswith(_static_prefix()):
            cookie = HTTPConnection(scope).cookies.get(_COOKIE)
            if not cookie or _address_by_cookie.get(cookie) not in _allow_list():
                await PlainTextResponse("Sign in first.", 403)(scope, receive, send)
                return
        await self._app(scope, receive, send)


def _static_prefix() -> str:
    base = st.get_option("server.baseUrlPath").strip("/")
    return f"/{base}/static/" if base else "/static/"
