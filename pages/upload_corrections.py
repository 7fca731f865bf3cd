"""Lets the user correct how an export is read, or settle what starlint could not."""

from dataclasses import replace
from typing import Any

import streamlit as st

from starlint.core.reviews import Column, ColumnsError, Export
from starlint.core.reviews.formats import ENCODINGS
from starlint.core.reviews.names import shown
from starlint.core.reviews.scale_choice import MOST_ANSWERS
from starlint.core.wording import without_flags
from starlint.pages.shared.text import literal

_DATE_ORDERS = {
    None: "As found",
    True: "Day first: 01/02 is 1 February",
    False: "Month first: 01/02 is 2 January",
}
_ORDER = "Choose the answers one by one, from the worst to the best"


def column_name(column: Column | None) -> str:
    return "(none)" if column in (None, "") else shown(column)


def ask(question: ColumnsError) -> None:
    st.warning(literal(without_flags(str(question))))
    st.dataframe(question.preview, hide_index=True, height=220)
    # The likely columns come first.
    columns = list(dict.fromkeys([*question.candidates, *question.columns]))
    with st.form(f"question-{question.field}"):
        answers: dict[str, Any] = {}
        if question.field == "scale":
            answers["scale"] = _scale(1, 5)
        elif question.field == "text":
            label = "Which columns hold the review's text?"
            answers["text"] = tuple(st.multiselect(label, columns, format_func=column_name))
        elif question.field == "rating_order":
            answers["rating_order"] = _order(list(question.candidates))
            label = "Or take the rating from another column"
            answers["rating"] = st.selectbox(label, question.columns, None, column_name)
        else:
            label = f"Which column holds the {question.field}?"
            answers[question.field] = st.selectbox(label, columns, None, column_name)
        answers["encoding"] = _encoding("If the letters above look wrong, choose the encoding")
        if st.form_submit_button("Read it this way", type="primary"):
            _apply({field: value for field, value in answers.items() if value not in (None, ())})


def offer_corrections(export: Export) -> None:
    reading, choices = export.reading, st.session_state["choices"]
    found: dict[str, Any] = {
        "text": reading.text_columns,
        "rating": reading.rating_column,
        "scale": (reading.scale.low, reading.scale.high),
        "product": reading.product_column,
        "date": reading.date_column,
        "author": reading.author_column,
        "day_first": choices.day_first,
        "encoding": choices.encoding,
        "rating_order": choices.rating_order,
    }
    found |= {role: "" for role in ("product", "date", "author") if found[role] is None}

    def pick(role: str, options: list[Any]) -> Any:
        return st.selectbox(role.title(), options, options.index(found[role]), column_name)

    columns = list(reading.columns)
    with st.expander("Correct the reading"), st.form("corrections", border=False):
        st.caption("Corrections are remembered for the next file with these columns.")
        text = st.multiselect("Text, with its title", columns, found["text"], column_name)
        chosen: dict[str, Any] = {"text": tuple(text) or found["text"]}
        with st.container(horizontal=True):
            chosen |= {"rating": pick("rating", columns), "scale": _scale(*found["scale"])}
        answers = export.original[str(reading.rating_column)].str.strip().unique().tolist()
        if reading.scale.labels and len(answers) <= MOST_ANSWERS + 1:
            chosen["rating_order"] = _order(list(filter(None, answers)), found["rating_order"])
        with st.container(horizontal=True):
            chosen |= {role: pick(role, ["", *columns]) for role in ("product", "author", "date")}
        with st.container(horizontal=True):
            orders = list(_DATE_ORDERS)
            chosen["day_first"] = st.selectbox(
                "Day and month", orders, orders.index(found["day_first"]), _DATE_ORDERS.__getitem__
            )
            if reading.encoding:
                chosen["encoding"] = _encoding("Encoding")
        if st.form_submit_button("Read it this way"):
            _apply({field: value for field, value in chosen.items() if value != found[field]})


def _scale(low: float, high: float) -> tuple[float, float]:
    return (
        st.number_input("Lowest rating", value=float(low), step=1.0, format="%g"),
        st.number_input("Highest rating", value=float(high), step=1.0, format="%g"),
    )


def _order(answers: list[Any], chosen: tuple[str, ...] | None = None) -> tuple[str, ...] | None:
    kept = [answer for answer in chosen or () if answer in answers]
    return tuple(st.multiselect(_ORDER, answers, kept, placeholder="The worst first")) or None


def _encoding(label: str) -> str | None:
    names = {None: "As found"} | ENCODINGS
    chosen = list(names).index(st.session_state["choices"].encoding)
    return st.selectbox(label, names, chosen, names.__getitem__)


def _apply(changes: dict[str, Any]) -> None:
    # A scale or an order that was chosen earlier belonged to the earlier rating column.
    stale = {"rating": ("scale", "rating_order"), "rating_order": ("scale",)}
    cleared = {field: None for change in changes for field in stale.get(change, ())}
    st.session_state["choices"] = replace(st.session_state["choices"], **(cleared | changes))
    st.rerun()
