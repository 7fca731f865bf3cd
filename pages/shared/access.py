"""Who may use the dashboard: anyone at this machine or, beyond it, a list of signed-in people."""

import ipaddress
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Annotated

import streamlit as st
from pydantic import BaseModel, Field, StringConstraints, ValidationError
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from starlint.core.audit import Audit
from starlint.core.errors import StarlintError
from starlint.pages.shared.text import literal

_COOKIE = "_streamlit_user"
# Downloads, uploads, the server's figures and verdicts. Streamlit asks for no sign-in on these.
_PROTECTED = ("/media/", "/_stcore/upload_file", "/_stcore/metrics", "/presses")
_address_by_cookie: dict[str, str] = {}
"""The email address of each sign-in cookie that a page has accepted."""


_Address = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1)]


class _Access(BaseModel, extra="forbid"):
    """The section `[starlint]` of Streamlit's secrets."""

    allowed: set[_Address] = Field(min_length=1)
    admins: set[_Address] = set()
    provider_verifies_emails: bool = False
    """Vouches for a provider that never sends `email_verified`."""

    def admits(self, address: str | None) -> bool:
        return address in self.allowed | self.admins


def is_shared() -> bool:
    """Whether other machines can reach the server, directly or through a proxy."""
    names = [st.get_option("server.address"), *(st.get_option("server.allowedHosts") or ["*"])]
    return st.runtime.exists() and not all(map(_is_loopback, names))


def _is_loopback(name: str | None) -> bool:
    with suppress(ValueError):
        return name == "localhost" or ipaddress.ip_address(name or "").is_loopback
    return False


def _access() -> _Access:
    has_provider = st.secrets.load_if_toml_exists() and "auth" in st.secrets
    try:
        return _Access.model_validate(st.secrets.get("starlint", {}) if has_provider else {})
    except ValidationError as error:
        fault = error.errors()[0]
        raise StarlintError(
            "To be reached from other machines, starlint needs an [auth] section and a list "
            "[starlint] allowed in Streamlit's secrets.toml; see docs/deployment.md. "
            f"({'.'.join(map(str, ['starlint', *fault['loc']]))}: {fault['msg']}.)"
        ) from None


def signed_in() -> str | None:
    """The signed-in user's email address, if the provider has verified it."""
    if not st.user.get("is_logged_in"):
        return None
    claim = st.user.get("email_verified")
    # Some providers send the claim as text.
    verified = _access().provider_verifies_emails if claim is None else claim in (True, "true")
    return str(st.user.get("email") or "").lower() or None if verified else None


def may_manage(audit: Audit | None) -> bool:
    """Whether this user may delete, rename or undo what others rely on in an audit.

    On a shared dashboard that is for its owner and the admins. None is an audit that does not open,
    whose owner is unknown.
    """
    if not is_shared():
        return True
    address, owner = signed_in(), audit and audit.owner
    return address is not None and (address == owner or address in _access().admins)


def require_sign_in() -> None:
    """Stops the page for anyone who may not enter."""
    if not is_shared():
        return
    address = signed_in()
    if address and _access().admits(address):
        _address_by_cookie[st.context.cookies.get(_COOKIE, "")] = address
        st.sidebar.button(f"Sign out {literal(address)}", on_click=_sign_out, type="tertiary")
        return
    st.title("starlint")
    if st.user.get("is_logged_in"):
        st.error(_why_refused(address))
        st.button("Sign out", on_click=_sign_out)
    else:
        st.button("Sign in", on_click=st.login, type="primary")
    st.stop()


def _why_refused(address: str | None) -> str:
    if address:
        return "Your address is not on this dashboard's list. Ask whoever runs it to add you."
    if not st.user.get("email"):
        return "Your provider sent no email address. Ask whoever runs this dashboard."
    if st.user.get("email_verified") is None:
        return (
            "Your provider did not say that your address is verified. Ask whoever runs this "
            "dashboard: if the provider never says so, they can set `provider_verifies_emails`."
        )
    return "Your address is not verified. Verify it with your provider, and sign in again."


def _sign_out() -> None:
    _address_by_cookie.pop(st.context.cookies.get(_COOKIE, ""), None)
    st.logout()


@asynccontextmanager
async def require_allow_list(app: object) -> AsyncIterator[None]:
    """Refuses to start a server that others can reach, unless it has an allow list."""
    if is_shared():
        _access()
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
            if not cookie or not _access().admits(_address_by_cookie.get(cookie)):
                await PlainTextResponse("Sign in first.", 403)(scope, receive, send)
                return
        await self._app(scope, receive, send)


def _static_prefix() -> str:
    base = st.get_option("server.baseUrlPath").strip("/")
    return f"/{base}/static/" if base else "/static/"
