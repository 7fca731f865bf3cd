"""A row of headline figures."""

import streamlit as st


def show_figures(*figures: tuple[str, str, str]) -> None:
    """Each is a label, a value, and a few words that put the value in its place."""
    for column, figure in zip(st.columns(len(figures)), figures, strict=True):
        column.metric(*figure, delta_color="off", delta_arrow="off", border=True)
