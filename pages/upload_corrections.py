"""Lets the user correct how an export is read, or settle what the reader could not."""

from dataclasses import replace
from typing import Any

import streamlit as st

from starlint.core.reviews import ColumnsError, Reading
from starlint.pages.shared.text import column_name, literal

_DATE_ORDERS = {
    None: "As found",
    True: "Day first: 01/02 is 1 February",
    False: "Month first: 01/02 is 2 January",
}


def ask(question: ColumnsError) -> None:
    st.warning(literal(str(question)))
    st.dataframe(question.preview, hide_index=True, height=220)
    # The likely columns come first.
    columns = list(dict.fromkeys([*question.candidates, *question.columns]))
    with st.form("question"):
        answer: Any
        if question.field == "scale":
            answer = _scale(1, 5)
        elif question.field == "text":
            label = "Which columns hold the review's text?"
            answer = tuple(st.multiselect(label, columns, format_func=column_name))
        else:
            label = f"Which column holds the {question.field}?"
            answer = st.selectbox(label, columns, index=None, format_func=column_name)
        if st.form_submit_button("Read it this way", type="primary") and answer not in (None, ()):
            _apply({question.field: answer})


def offer_corrections(reading: Reading) -> None:
    found: dict[str, Any] = {
        "text": reading.text_columns,
        "rating": reading.rating_column,
        "scale": (reading.scale.low, reading.scale.high),
        "product": reading.product_column,
        "date": reading.date_column,
        "author": reading.author_column,
        "day_first": st.session_state["choices"].day_first,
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
        with st.container(horizontal=True):
            chosen |= {role: pick(role, ["", *columns]) for role in ("product", "author", "date")}
            orders = list(_DATE_ORDERS)
            chosen["day_first"] = st.selectbox(
                "Day and month", orders, orders.index(found["day_first"]), _DATE_ORDERS.__getitem__
            )
        if st.form_submit_button("Read it this way"):
            _apply({field: value for field, value in chosen.items() if value != found[field]})


def _scale(low: float, high: float) -> tuple[float, float]:
    return (
        st.number_input("Lowest rating", value=float(low), step=1.0, format="%g"),
        st.number_input("Highest rating", value=float(high), step=1.0, format="%g"),
    )


def _apply(changes: dict[str, Any]) -> None:
    # A scale that was chosen earlier belonged to the earlier rating column.
    changes = ({"scale": None} if "rating" in changes else {}) | changes
    st.session_state["choices"] = replace(st.session_state["choices"], **changes)
    st.rerun()
