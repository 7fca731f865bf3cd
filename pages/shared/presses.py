"""The route on which the verdict panel sends its key presses, and gets its next reviews.

Streamlit merges events that arrive during a rerun and loses their order, so keys go past it.
"""

import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from starlint.core.errors import StarlintError, explain
from starlint.core.judging import verdicts
from starlint.core.judging.causes import cause_title
from starlint.core.report.publish import publish_summary
from starlint.core.store.database import DatabaseError
from starlint.core.store.folder import AuditFolder
from starlint.pages.shared.access import is_shared, signed_in

Json = dict[str, Any]
_ROUTE = "presses"
# `summary.json` is brought up to the verdicts once the keys have rested this long.
_REST_SECONDS = 5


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


@dataclass
class TriageSession:
    """What one browser session may judge, and the list that it is looking at."""

    audit: AuditFolder
    signed_in: str | None
    token: str = field(default_factory=secrets.token_urlsafe)
    shown: tuple[str, Callable[[Wants], Json]] | None = None
    """The list's name, and what gives its entries."""
    _publishing: threading.Timer | None = None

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
                self._publish_soon()
            wants, shown = request["wants"], self.shown
            if wants and shown and wants["list"] == shown[0]:
                behind = wants.get("behind", []), wants.get("with_copies", [])
                asked = Wants(wants["tab"], frozenset(wants["held"]), *behind, undone)
                reply["list"] = shown[1](asked)
        except (StarlintError, OSError) as error:
            reply["failure"] = explain(error)
        return reply

    def _publish_soon(self) -> None:
        def publish() -> None:
            with suppress(StarlintError, OSError):  # The audit may have been deleted since.
                publish_summary(AuditFolder(self.audit.path))

        if self._publishing:
            self._publishing.cancel()
        self._publishing = threading.Timer(_REST_SECONDS, publish)
        self._publishing.daemon = True
        self._publishing.start()

    def _store(self, press: Json) -> Json:
        who, source = press["who"], "sample" if press["source"] == "sample" else "triage"
        named = {"source": source, "kind": press["kind"], "receipt": str(press["receipt"])}
        if self.signed_in not in (None, who):
            return {"refusal": "A verdict that was typed under another sign-in was not stored."}
        try:
            if press.get("undo"):
                reviews = verdicts.undo(self.audit, who, of=press["of"], **named)
                said = f"Verdict undone{_several(reviews)}." if reviews else "Nothing to undo."
                return {"said": said, "undone": [] if press["of"] else reviews}
            given = (press["verdict"], who, press["rating"], press["cause"], press["note"])
            verdicts.record(self.audit, press["reviews"], *given, **named)
        except DatabaseError:
            raise
        except StarlintError as error:
            return {"refusal": str(error)}
        return {"said": f"Recorded{_several(press['reviews'])}: {self._describe(press)}."}

    def _describe(self, press: Json) -> str:
        parts = [verdicts.verdict_titles(press["kind"])[press["verdict"]]]
        if isinstance(press["rating"], int | float):
            parts.append(f"should be {self.audit.reading.scale.name(press['rating'])}")
        if press["verdict"] == verdicts.MISMATCH:
            parts.append(cause_title(press["cause"]))
        return ", ".join(filter(None, parts)).lower()


# A token works for as long as the Streamlit session that holds it lives.
_sessions: WeakValueDictionary[str, TriageSession] = WeakValueDictionary()


def triage_session(audit: AuditFolder) -> TriageSession:
    sessions = st.session_state.setdefault("triage-sessions", {})
    for other in sessions.values():
        if other.audit.path != audit.path:
            other.shown = None  # Its last presses may still come, but its list can be let go.
    fresh = TriageSession(audit, (signed_in() or "") if is_shared() else None)
    session = sessions.setdefault((audit.path, audit.created), fresh)
    session.audit = audit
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


def _several(reviews: list[int]) -> str:
    return f" for {len(reviews):,} reviews" if len(reviews) > 1 else ""
