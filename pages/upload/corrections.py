"""Lets the user correct how an export is read, or settle what starlint could not.

A correction counts as soon as it is entered, so no field holds one that Start would miss.
"""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from starlint.core.audit.create import (
    ENCODINGS,
    Choices,
    Column,
    ColumnsError,
    NewAudit,
    column_name,
)
from starlint.core.errors import StarlintError
from starlint.core.wording import without_flags
from starlint.pages.shared.text import literal

_DATE_ORDERS = {
    None: "As found",
    True: "Day first: 01/02 is 1 February",
    False: "Month first: 01/02 is 2 January",
}
_ENCODINGS = {None: "As found"} | ENCODINGS
_ORDER = "Choose the answers one by one, from the worst to the best"
_NUMBER: dict[str, Any] = {"step": 1.0, "format": "%g"}
# A scale or an order that was chosen earlier belonged to the earlier rating column.
_OUTDATED_BY = {"rating": ("scale", "rating_order"), "rating_order": ("scale",)}


@dataclass
class Corrections:
    """The user's choices, and the fields on screen that they come from."""

    choices: Choices = field(default_factory=Choices)
    keys: dict[str, str] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)
    """What each field held when `choices` was last brought up to date."""

    def key_for(self, name: str, value: Any) -> str:
        """The key of a field that is to show `value`.

        Another value gets a new field. If the old one were set instead, a click that is already on
        its way would bring the old value back as a correction.
        """
        if self.keys.get(name) not in st.session_state or self.values[name] != value:
            self.keys[name], self.values[name] = f"correct-{name}-{uuid.uuid4().hex}", value
        return self.keys[name]

    def take_entered(self) -> None:
        """Adds what was entered since the last run. A second click can cut a callback short."""
        entered = {
            name: st.session_state.get(key, self.values[name]) for name, key in self.keys.items()
        }
        changes = {name: value for name, value in entered.items() if value != self.values[name]}
        self.values = entered
        if changes.keys() & {"low", "high"}:
            changes["scale"] = entered["low"], entered["high"]
        if "text" in changes:
            changes["text"] = tuple(changes["text"])
        if "rating_order" in changes:
            changes["rating_order"] = tuple(changes["rating_order"]) or None
        self.apply({name: changes[name] for name in changes.keys() - {"low", "high"}})

    def apply(self, changes: dict[str, Any]) -> None:
        cleared = {name: None for change in changes for name in _OUTDATED_BY.get(change, ())}
        self.choices = replace(self.choices, **(cleared | changes))


def current_corrections() -> Corrections:
    return st.session_state.setdefault("corrections", Corrections())


def discard_corrections() -> None:
    st.session_state["corrections"] = Corrections()


def ask(question: ColumnsError) -> None:
    """Asks what must be settled before the file can be read at all."""
    st.warning(literal(without_flags(str(question))))
    st.dataframe(question.preview, hide_index=True, height=220)
    corrections = current_corrections()
    # The likely columns come first.
    columns = list(dict.fromkeys([*question.candidates, *question.columns]))
    with st.form(f"question-{question.field}"):
        answers: dict[str, Any] = {}
        if question.field == "scale":
            answers["scale"] = (
                st.number_input("Lowest rating", value=1.0, **_NUMBER),
                st.number_input("Highest rating", value=5.0, **_NUMBER),
            )
        elif question.field == "text":
            label = "Which columns hold the review's text?"
            answers["text"] = tuple(st.multiselect(label, columns, format_func=column_name))
        elif question.field == "rating_order":
            answers["rating_order"] = tuple(_order(list(question.candidates)))
            label = "Or take the rating from another column"
            answers["rating"] = st.selectbox(label, question.columns, None, column_name)
        else:
            label = f"Which column holds the {question.field}?"
            answers[question.field] = st.selectbox(label, columns, None, column_name)
        answers["encoding"] = st.selectbox(
            "If the letters above look wrong, choose the encoding",
            _ENCODINGS,
            list(_ENCODINGS).index(corrections.choices.encoding),
            _ENCODINGS.__getitem__,
        )
        if st.form_submit_button("Read it this way", type="primary"):
            corrections.apply({name: v for name, v in answers.items() if v not in (None, ())})
            st.rerun()


def offer_corrections(new: NewAudit, failure: StarlintError | None) -> None:
    """Draws the fields. With a `failure` of the choices in them, `new` is the last good one."""
    reading, corrections = new.reading, current_corrections()
    columns, choices = list(reading.columns), corrections.choices
    now: dict[str, Any] = {
        "text": reading.text_columns,
        "rating": reading.rating_column,
        "scale": (reading.scale.low, reading.scale.high),
        "product": reading.product_column,
        "date": reading.date_column,
        "author": reading.author_column,
    } | choices.made()

    def pick(name: str, label: str, options: list[Any], title: Callable[[Any], str]) -> None:
        value = now.get(name) if now.get(name) in options else options[0]
        st.selectbox(label, options, options.index(value), title, corrections.key_for(name, value))

    with st.expander("Correct the reading", key="correct-the-reading"):
        st.caption("A change counts at once, and is kept for the next file with these columns.")
        text = [column for column in now["text"] if column in columns]
        key = corrections.key_for("text", text)
        st.multiselect("Text, with its title", columns, text, column_name, key)
        with st.container(horizontal=True):
            pick("rating", "Rating", columns, column_name)
            ends = {"low": "Lowest rating", "high": "Highest rating"}
            for (name, label), end in zip(ends.items(), map(float, now["scale"]), strict=True):
                st.number_input(label, value=end, key=corrections.key_for(name, end), **_NUMBER)
        with st.container():
            if answers := _answers(new, now["rating"], failure):
                order = [answer for answer in choices.rating_order or () if answer in answers]
                _order(answers, order, key=corrections.key_for("rating_order", order))
        with st.container(horizontal=True):
            for role in ("product", "author", "date"):
                pick(role, role.title(), ["", *columns], column_name)
        with st.container(horizontal=True):
            pick("day_first", "Day and month", list(_DATE_ORDERS), _DATE_ORDERS.__getitem__)
            if reading.encoding:
                pick("encoding", "Encoding", list(_ENCODINGS), _ENCODINGS.__getitem__)
    with st.container():
        if failure:
            st.error(literal(without_flags(str(failure))))
            st.button("Undo my corrections", on_click=discard_corrections)


def _answers(new: NewAudit, column: Column, failure: StarlintError | None) -> list[str]:
    """The words in the rating column, if they are few enough to be put in order."""
    is_asked = isinstance(failure, ColumnsError) and failure.field == "rating_order"
    is_chosen = current_corrections().choices.rating_order is not None
    return new.answers(column) if new.reading.scale.labels or is_asked or is_chosen else []


def _order(answers: list[Any], chosen: Sequence[str] = (), key: str | None = None) -> list[str]:
    return st.multiselect(_ORDER, answers, chosen, key=key, placeholder="The worst first")
