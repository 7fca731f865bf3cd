"""The component in which verdicts are given: cards or a table, with their keys.

Its script lies in `panel/`, and talks to `presses.py`.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from starlint.core.audit.recorder import Recorder
from starlint.core.audit.triage import MISMATCH
from starlint.pages.shared.presses import Json, Wants, triage_session

CARDS_AHEAD = 40
"""Four seconds' worth, at ten keys a second."""

_SCRIPTS = ("outbox.js", "panel.js", "cards.js", "table.js", "mount.js")
_VERDICT_KEYS = "mku"
# Skip, undo, note and evidence, and the two that Streamlit keeps for itself.
_TAKEN_KEYS = _VERDICT_KEYS + "szne" + "cr"
_USUAL_CAUSE_KEYS = {"backwards": "b", "delivery": "d", "visibility": "v", "other": "o"}


def verdict_panel(
    recorder: Recorder,
    who: str,
    listing: Hashable,
    entries: Callable[[Wants], Json],
    *,
    source: str = "triage",
    kind: str = MISMATCH,
    columns: Sequence[str] | None = None,
    version: Hashable = None,
) -> Any:
    """Draws cards or a table. Returns the events `finished` and `measure`.

    Args:
        recorder: Stores the presses.
        who: The auditor's name.
        listing: When it changes, the panel starts afresh.
        entries: Gives the cards or rows. It is called outside any page's run, so it must not use
            Streamlit.
        source: "triage" or "sample".
        kind: The kind of finding that the verdicts are about.
        columns: The headings, for a table.
        version: When it changes, the panel asks for its `entries` again.
    """
    session, name = triage_session(recorder), str(hash(repr((recorder.key, listing, source, kind))))
    session.shown = (name, entries)
    choices = recorder.choices(kind)
    data = {
        "route": session.route,
        "audit": recorder.key,
        "list": name,
        "version": repr((recorder.stamp, who, version)),
        "who": who,
        "writable": recorder.writable,
        "source": source,
        "kind": kind,
        "question": choices["question"],
        "verdicts": [
            {"name": verdict, "title": title, "key": key}
            for (verdict, title), key in zip(
                choices["verdicts"].items(), _VERDICT_KEYS, strict=True
            )
        ],
        "ratings": _ratings(choices["ratings"], choices["stars"]),
        "causes": _causes(choices["causes"]),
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


def _ratings(names: dict[float, str], stars: bool) -> list[Json]:
    digits = {float(digit): str(digit) for digit in range(10)}
    if all(rating > 0 for rating in names):
        digits[10] = "0"
    star = "★" if stars else ""
    return [
        {"value": rating, "name": name, "title": name + star, "key": digits.get(rating, "")}
        for rating, name in names.items()
    ]


def _causes(causes: dict[str, str]) -> list[Json]:
    """A cause that people added gets the first free letter of its title, initials first."""
    keys = {cause: _USUAL_CAUSE_KEYS[cause] for cause in causes if cause in _USUAL_CAUSE_KEYS}
    for cause in causes:
        letters = [*(word[0] for word in cause.lower().split()), *cause.lower()]
        taken = {*_TAKEN_KEYS, *keys.values()}
        keys.setdefault(cause, next((k for k in letters if "a" <= k <= "z" and k not in taken), ""))
    return [{"name": name, "title": title, "key": keys[name]} for name, title in causes.items()]
