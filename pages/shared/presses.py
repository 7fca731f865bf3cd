"""The route on which the verdict panel sends its key presses, and gets its next reviews.

Streamlit merges events that arrive during a rerun and loses their order, so keys go past it.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from starlint.core.audit.recorder import Recorder
from starlint.core.errors import StarlintError, explain
from starlint.pages.shared.access import is_shared, signed_in

Json = dict[str, Any]
_ROUTE = "presses"


@dataclass(frozen=True)
class Wants:
    """What a panel asks for, beside storing its presses."""

    tab: str
    held: frozenset[str]
    """The keys of the entries that it has already."""
    behind: list[int]
    with_copies: list[int]
    """Reviews that it has dealt with: alone, and together with their copies."""
    undone: list[int]
    """The reviews whose verdict its last press took back."""
    estimate: bool = False
    """Whether "The estimate so far" is open."""


@dataclass
class TriageSession:
    """The audit that one browser session gives verdicts on, and the list that it is looking at."""

    recorder: Recorder
    signed_in: str | None
    token: str = field(default_factory=secrets.token_urlsafe)
    shown: tuple[str, Callable[[Wants], Json]] | None = None
    """The list's name, and what gives its entries."""

    @property
    def route(self) -> str:
        """Relative to the page, so that it holds behind a proxy."""
        return f"{_ROUTE}?token={self.token}"

    def answer(self, request: Json) -> Json:
        """Stores the presses in order. One that the disk won't take is left for the next try."""
        reply: Json = {"results": []}
        undone: list[int] = []
        try:
            for press in request["presses"]:
                result = self._store(press)
                undone = result.pop("undone", [])
                reply["results"].append(result | {"receipt": press["receipt"]})
            if reply["results"]:
                self.recorder.publish_soon()
            wants, shown = request["wants"], self.shown
            if wants and shown and wants["list"] == shown[0]:
                behind = wants.get("behind", []), wants.get("with_copies", [])
                held, estimate = frozenset(wants["held"]), bool(wants.get("estimate"))
                asked = Wants(wants["tab"], held, *behind, undone, estimate)
                reply["list"] = shown[1](asked)
        except (StarlintError, OSError) as error:
            reply["failure"] = explain(error)
        return reply

    def _store(self, press: Json) -> Json:
        if self.signed_in not in (None, press["who"]):
            return {"refusal": "A verdict that was typed under another sign-in was not stored."}
        return self.recorder.store(press)


# A token works for as long as the Streamlit session that holds it lives.
_sessions: WeakValueDictionary[str, TriageSession] = WeakValueDictionary()


def triage_session(recorder: Recorder) -> TriageSession:
    """This browser session's, for the audit that `recorder` belongs to."""
    sessions = st.session_state.setdefault("triage-sessions", {})
    for key, other in sessions.items():
        if key != recorder.key:
            other.shown = None  # Its last presses may still come, but its list can be let go.
    fresh = TriageSession(recorder, (signed_in() or "") if is_shared() else None)
    session = sessions.setdefault(recorder.key, fresh)
    session.recorder = recorder
    _sessions[session.token] = session
    return session


def presses_route() -> Route:
    """Matches under any base path."""
    return Route(f"/{{base:path}}{_ROUTE}", _receive, methods=["POST"])


async def _receive(request: Request) -> JSONResponse:
    session = _sessions.get(request.query_params.get("token", ""))
    if session is None:
        return JSONResponse({"failure": "The server has lost this page. Reload it."}, 403)
    try:
        return JSONResponse(await run_in_threadpool(session.answer, await request.json()))
    except (ValueError, TypeError, KeyError):
        return JSONResponse({"failure": "The server did not understand this page. Reload it."}, 400)
