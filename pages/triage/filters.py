"""The controls above the queue. The URL shows what they say, so a list can be sent as a link."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import Any, NoReturn

import streamlit as st

from starlint.core.audit.triage import (
    COMPLAINTS,
    MISMATCH,
    PRAISE,
    Filters,
    Listing,
    ReviewList,
    Triage,
)
from starlint.core.report.lists import verdict_choices
from starlint.core.wording import counted
from starlint.pages.shared.address import Query, current_list, open_list, show_address
from starlint.pages.shared.browser import remember, remembered
from starlint.pages.shared.text import literal

CARDS, TABLE, LOG = "Cards", "Table", "Log"
_BOTH = "both"
_ON_THE_PAGE = ("show", "direction", "kind", "verdict", "sort", "words", "selection")
_ANY_DAY: dict[str, Any] = {"min_value": date(1900, 1, 1), "max_value": date(2200, 1, 1)}
_MOST_LISTED_CELLS = 500


class Controls:
    """Widgets for the list that was opened or, without one, the list that this browser left."""

    def __init__(self, audit: str) -> None:
        self._audit = audit
        if current_list() is None:
            kept = remembered("filters")
            open_list(kept.get("query", {}) if kept.get("audit") == self._audit else {})
        listed = current_list()
        assert listed is not None
        self._list = listed
        self.query: Query = {"selection": [name]} if (name := self.asked("selection")) else {}
        """What the widgets drawn so far say."""

    def asked(self, name: str) -> str:
        """What the list said before this run's widgets were drawn."""
        return next(iter(self._list.query.get(name, [])), "")

    def choice(self, widget: Any, label: str, name: str, titles: Mapping, **options: Any) -> Any:
        """One of the keys of `titles`. The first is the default."""
        default = next(iter(titles))
        key = self._seed(name, lambda texts: _named(titles, texts)[0], default)
        if st.session_state[key] not in titles:
            st.session_state[key] = default
        chosen = widget(label, list(titles), format_func=titles.get, key=key, **options)
        return self._note(name, chosen, [] if chosen == default else [chosen])

    def several(self, place: Any, label: str, name: str, titles: Mapping, hint: str = "Any") -> Any:
        key = self._seed(name, lambda texts: _named(titles, texts), [])
        chosen = place.multiselect(
            label, list(titles), format_func=titles.get, key=key, placeholder=hint
        )
        return self._note(name, tuple(chosen), chosen)

    def field(
        self, widget: Any, label: str, name: str, parse: Callable, empty: Any, **options: Any
    ) -> Any:
        key = self._seed(name, lambda texts: parse(texts[0]), empty)
        value = widget(label, value=empty, key=key, **options)
        return self._note(name, value, [value] if value else [])

    def clear(self, names: Sequence[str]) -> NoReturn:
        """Opens the same list without these settings."""
        open_list({name: said for name, said in self.query.items() if name not in names})
        st.rerun()

    def save(self) -> None:
        """Makes what the widgets say the list, once all are drawn."""
        self._list.query = self.query
        show_address()
        # A selection from a chart is a detour, after which the earlier filters come back.
        if "selection" not in self.query:
            remember("filters", {"audit": self._audit, "query": self.query})

    def _seed(self, name: str, parse: Callable[[Sequence[str]], Any], default: Any) -> str:
        """Gives a widget its value, and returns its key."""
        key, value = f"filter-{name}-{self._list.key}", default
        with suppress(KeyError, IndexError, ValueError):  # A link may say anything.
            value = parse(self._list.query[name])
        # Set on every run: a widget in a closed popover misses a value that is sent only once.
        st.session_state[key] = st.session_state.get(key, value)
        return key

    def _note(self, name: str, value: Any, shown: Sequence[Any]) -> Any:
        if shown:
            self.query[name] = [_in_url(each) for each in shown]
        return value


def choose_listing(controls: Controls, triage: Triage) -> tuple[Listing, str]:
    """Draws the controls. Gives the list that they name, and `CARDS`, `TABLE` or `LOG`."""
    plain = {"label_visibility": "collapsed"}
    good, poor = ("good", "poor") if triage.scale.backwards else ("high", "low")
    directions = {
        _BOTH: "Both directions",
        COMPLAINTS: f"Complaints under {good} ratings",
        PRAISE: f"Praise under {poor} ratings",
    }
    top = st.container(horizontal=True, horizontal_alignment="distribute")
    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    kind = MISMATCH
    if len(kinds := triage.kinds) > 1:
        titles = {name: f"Kind: {each.title}" for name, each in kinds.items()}
        kind = controls.choice(row.selectbox, "Kind", "kind", titles, width=195, **plain)
    direction, sort = _BOTH, "score"
    if kind == MISMATCH:
        direction = controls.choice(
            top.segmented_control,
            "Direction",
            "direction",
            directions,
            required=True,
            wrap=True,
            **plain,
        )
    else:
        top.caption(literal(kinds[kind].meaning), width=540)
    views = {view: view for view in (CARDS, TABLE, LOG)}
    view = controls.choice(top.segmented_control, "View", "show", views, required=True, **plain)
    verdicts = verdict_choices(kind)
    verdict = controls.choice(row.selectbox, "Verdict", "verdict", verdicts, width=150, **plain)
    if kind == MISMATCH:
        sorts = {name: f"Sort: {title}" for name, title in triage.sorts.items()}
        sort = MISMATCH
        if len(sorts) > 1:
            sort = controls.choice(row.selectbox, "Sort by", "sort", sorts, width=150, **plain)
    words = controls.field(
        row.text_input,
        "With the words",
        "words",
        str,
        "",
        placeholder="With the words",
        icon=":material/search:",
        **plain,
    )
    with row.popover("Filters", icon=":material/filter_list:", key="more-filters"):
        chosen = _more_filters(controls, triage, words, direction)
        new_only = False
        if (new := triage.new_reviews) is not None:
            label = f"Only the {new:,} that are new in this export"
            new_only = controls.field(st.checkbox, label, "new", "true".__eq__, False)
    controls.save()
    active = [name for name in controls.query if name not in (*_ON_THE_PAGE, "columns")]
    label = f"Clear {counted(len(active), 'filter')}"
    if active and row.button(label, key="clear-filters", type="primary"):
        controls.clear([*active, "columns"])
    selection = controls.asked("selection")
    return Listing(kind, sort, verdict, chosen, selection, new_only), view


def show_selection(controls: Controls, listed: ReviewList) -> None:
    """Says that the listed reviews were picked on a chart, with the way back to all of them."""
    with st.container(horizontal=True, vertical_alignment="center"):
        if picked := listed.selection:
            st.markdown(f"**Selection of {len(picked.reviews):,}:** {literal(picked.label)}")
        else:
            st.markdown("**This link names a selection that the audit does not have.**")
        if st.button("Show the whole queue"):
            controls.clear(["selection", "verdict"])


def _more_filters(controls: Controls, triage: Triage, words: str, direction: str) -> Filters:
    products, since, until = (), None, None
    if (names := triage.products) is not None:
        products = controls.several(st, "Product", "product", {name: name for name in names})
    ratings = controls.several(st, "Rating", "rating", triage.ratings)
    left, right = st.columns(2)
    if triage.has_dates:
        since = controls.field(left.date_input, "From", "since", _day, None, **_ANY_DAY)
        until = controls.field(right.date_input, "To", "until", _day, None, **_ANY_DAY)
    least, most = (
        controls.field(place.number_input, label, name, _count, None, min_value=1)
        for place, label, name in (
            (left, "Words, at least", "min_words"),
            (right, "Words, at most", "max_words"),
        )
    )
    own = {column: column for column in triage.columns}
    columns = {
        column: wanted
        for column in controls.several(st, "Columns of your file", "columns", own, "Choose any")
        if (wanted := _column_filter(controls, triage, column))
    }
    label = "Only suspects: more likely wrong than not"
    suspects = controls.field(st.checkbox, label, "suspects", "true".__eq__, False)
    one_way = None if direction == _BOTH else direction
    return Filters(products, ratings, one_way, since, until, least, most, words, suspects, columns)


def _column_filter(controls: Controls, triage: Triage, column: str) -> Sequence[str] | str:
    cells = triage.cells(column)
    if len(cells) > _MOST_LISTED_CELLS:
        return controls.field(st.text_input, f"{literal(column)} holds", f"has.{column}", str, "")
    titles = {cell: cell or "(empty)" for cell in sorted(cells)}
    return controls.several(st, f"{literal(column)} is", f"is.{column}", titles)


def _day(text: str) -> date:
    return min(max(date.fromisoformat(text), _ANY_DAY["min_value"]), _ANY_DAY["max_value"])


def _count(text: str) -> int:
    return min(max(int(text), 1), 10**6)


def _named(titles: Mapping, texts: Sequence[str]) -> list[Any]:
    """The choices that a link names."""
    return [choice for choice in titles if _in_url(choice) in texts]


def _in_url(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(value)
