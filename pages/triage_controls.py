"""Widgets whose values the URL shows and the browser remembers."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import streamlit as st

from starlint.core.judging import filters
from starlint.core.store.folder import AuditFolder
from starlint.pages.shared.remembered import remember, remembered

_NOT_FILTERS = ("audit", "tour", "who", "blind", "selection")
# How earlier releases' links named these choices.
_FORMER = {"Rated above the text": filters.COMPLAINTS, "Rated below the text": filters.PRAISE}


class Controls:
    """Widgets that start as the link says or, without one, as this browser left them."""

    def __init__(self, audit: AuditFolder) -> None:
        self._audit = str(audit.created)
        link = {k: st.query_params.get_all(k) for k in st.query_params if k not in _NOT_FILTERS}
        kept = remembered("filters")
        same_audit = kept.get("audit") == self._audit
        # Streamlit forgets a widget once another page was drawn.
        self._arriving = "filter-show" not in st.session_state or not same_audit
        self._start = link or (kept.get("query", {}) if same_audit else {})
        self.query: dict[str, list[str]] = {}

    def choice(self, widget: Any, label: str, name: str, titles: Mapping, **options: Any) -> Any:
        """One of the keys of `titles`. The first is the default."""
        default, key = next(iter(titles)), f"filter-{name}"
        self._seed(name, lambda texts: _named(titles, texts)[0], default)
        if st.session_state[key] not in titles:
            st.session_state[key] = default
        chosen = widget(label, list(titles), format_func=titles.get, key=key, **options)
        return self._note(name, chosen, [] if chosen == default else [chosen])

    def several(self, place: Any, label: str, name: str, titles: Mapping, hint: str = "Any") -> Any:
        self._seed(name, lambda texts: _named(titles, texts), [])
        chosen = place.multiselect(
            label, list(titles), format_func=titles.get, key=f"filter-{name}", placeholder=hint
        )
        return self._note(name, tuple(chosen), chosen)

    def field(
        self, widget: Any, label: str, name: str, parse: Callable, empty: Any, **options: Any
    ) -> Any:
        self._seed(name, lambda texts: parse(texts[0]), empty)
        value = widget(label, value=empty, key=f"filter-{name}", **options)
        return self._note(name, value, [value] if value else [])

    def clear(self, names: Sequence[str]) -> None:
        for name in names:
            del st.session_state[f"filter-{name}"]

    def publish(self) -> None:
        others = {k: st.query_params.get_all(k) for k in _NOT_FILTERS if k in st.query_params}
        if {k: st.query_params.get_all(k) for k in st.query_params} != others | self.query:
            st.query_params.from_dict(others | self.query)
        # A selection from a chart is a detour, after which the earlier filters come back.
        kept = remembered("filters")
        detour = "selection" in others and kept.get("audit") == self._audit
        query = kept["query"] if detour else {} if "selection" in others else self.query
        remember("filters", {"audit": self._audit, "query": query})

    def _seed(self, name: str, parse: Callable[[Sequence[str]], Any], default: Any) -> None:
        key = f"filter-{name}"
        if self._arriving or key not in st.session_state:
            st.session_state[key] = default
        if self._arriving:
            with suppress(KeyError, IndexError, ValueError):  # A link may say anything.
                st.session_state[key] = parse(self._start[name])

    def _note(self, name: str, value: Any, shown: Sequence[Any]) -> Any:
        if shown:
            self.query[name] = [_in_url(each) for each in shown]
        return value


def _named(titles: Mapping, texts: Sequence[str]) -> list[Any]:
    """The choices that a link names, by their keys or their titles."""
    named = {_FORMER.get(text, text) for text in texts}
    exact = [choice for choice, title in titles.items() if {_in_url(choice), title} & named]
    return exact or [choice for choice in titles if choice in map(str.lower, texts)]


def _in_url(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(value)
