"""The component in which verdicts are given: cards or a table, with their keys.

Its script lies in `panel/`, and talks to `presses.py`.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from starlint.core.findings.kinds import KINDS
from starlint.core.judging.causes import cause_title, offered_causes
from starlint.core.judging.verdicts import MISMATCH, Source, verdict_titles
from starlint.core.reviews import Scale
from starlint.core.store.folder import AuditFolder
from starlint.pages.shared.presses import Json, Wants, triage_session

CARDS_AHEAD = 40
"""Four seconds' worth, at ten keys a second."""

_SCRIPTS = ("outbox.js", "panel.js", "cards.js", "table.js", "mount.js")
_VERDICT_KEYS = "mku"
# Skip, undo, note and evidence, and the two that Streamlit keeps for itself.
_TAKEN_KEYS = _VERDICT_KEYS + "szne" + "cr"
_USUAL_CAUSE_KEYS = {"backwards": "b", "delivery": "d", "visibility": "v", "other": "o"}


def verdict_panel(
    audit: AuditFolder,
    who: str,
    listing: Hashable,
    entries: Callable[[Wants], Json],
    *,
    source: Source = "triage",
    kind: str = MISMATCH,
    columns: Sequence[str] | None = None,
    version: Hashable = None,
) -> Any:
    """Draws cards or, given `columns`, a table. Returns the events `finished` and `measure`.

    When `listing` changes the panel starts afresh, and when `version` does it asks for its
    `entries` again. Those are called outside any page's run, so they must not use Streamlit.
    """
    session, name = triage_session(audit), str(hash(repr((audit.path, listing, source, kind))))
    session.shown = (name, entries)
    mismatch = kind == MISMATCH
    titles = verdict_titles(kind).items()
    data = {
        "route": session.route,
        "audit": f"{audit.path.name}-{audit.created.timestamp()}",
        "list": name,
        "version": repr((audit.stamp(), who, version)),
        "who": who,
        "writable": audit.writable,
        "source": source,
        "kind": kind,
        "question": "" if mismatch else KINDS[kind].question,
        "verdicts": [
            {"name": verdict, "title": title, "key": key}
            for (verdict, title), key in zip(titles, _VERDICT_KEYS, strict=True)
        ],
        "ratings": _ratings(audit.scale) if mismatch else [],
        "causes": _causes(offered_causes(audit)) if mismatch else [],
        "columns": columns,
    }
    # Registered on each run, as the registry belongs to the running server.
    panel = st.components.v2.component(
        "verdict_panel",
        html='<div class="verdicts"></div>',
        css=_source("panel.css"),
        js=_source(*_SCRIPTS),
        isolate_styles=False,
    )
    events = {"on_finished_change": lambda: None, "on_measure_change": lambda: None}
    return panel(key="verdict-panel", data=data, **events)  # type: ignore[arg-type]


def entry(
    wants: Wants, reviews: list[int], proposal: float, state: object, make: Callable[[], Json]
) -> Json:
    """A card or a row. `make` gives its content, unless the panel holds it in this `state`."""
    rating = None if math.isnan(proposal) else proposal
    key = str(hash(repr((reviews, rating, state))))
    if key in wants.held:
        return {"key": key}
    return {"key": key, "reviews": reviews, "proposal": rating} | make()


@cache
def _source(*names: str) -> str:
    folder = Path(__file__).parent / "panel"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


@cache
def _ratings(scale: Scale) -> list[Json]:
    digits = {float(digit): str(digit) for digit in range(10)}
    if scale.low > 0:
        digits[10] = "0"
    return [
        {
            "value": rating,
            "name": scale.name(rating),
            "title": scale.name(rating) + ("" if scale.labels else "★"),
            "key": digits.get(rating, ""),
        }
        for rating in scale.values()
    ]


def _causes(causes: list[str]) -> list[Json]:
    """A cause that people added gets the first free letter of its title, initials first."""
    keys = {cause: _USUAL_CAUSE_KEYS[cause] for cause in causes if cause in _USUAL_CAUSE_KEYS}
    for cause in causes:
        letters = [*(word[0] for word in cause.lower().split()), *cause.lower()]
        taken = {*_TAKEN_KEYS, *keys.values()}
        keys.setdefault(cause, next((k for k in letters if "a" <= k <= "z" and k not in taken), ""))
    return [{"name": cause, "title": cause_title(cause), "key": keys[cause]} for cause in causes]
