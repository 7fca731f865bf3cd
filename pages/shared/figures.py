"""What many pages draw: headline figures, a clickable chart and a quoted review."""

import html
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from starlint.core.audit.answers import Analysis

from .audit import DashboardAudit
from .job import stop_without
from .text import literal


def show_figures(*figures: tuple[str, str, str]) -> None:
    """Each is a label, a value, and a few words that put the value in its place."""
    for column, figure in zip(st.columns(len(figures)), figures, strict=True):
        column.metric(*figure, delta_color="off", delta_arrow="off", border=True)


def ranked_analysis(audit: DashboardAudit, what: str) -> Analysis:
    """Stops the page, which would show `what`, until the queue's order is final."""
    if not audit.is_ranked or (analysis := audit.analysis()) is None:
        stop_without(audit, what)
    return analysis


def show_headline(sentence: str) -> None:
    """A page's answer, under its title."""
    st.subheader(literal(sentence), anchor=False)


def show_chart(figure: go.Figure) -> None:
    st.plotly_chart(figure, config={"displayModeBar": False})


def clicked(figure: go.Figure, key: str) -> dict[str, Any] | None:
    """Draws a chart, and returns the mark that was clicked on it."""
    chart = st.plotly_chart(
        figure,
        key=key,
        on_select="rerun",
        selection_mode="points",
        config={"displayModeBar": False},
    )
    return next(iter(chart.selection.points), None)


def show_quote(title: str, text: str) -> None:
    st.html(
        '<div style="border-left:3px solid #e07b39;padding-left:12px;overflow-wrap:anywhere">'
        f'<div style="font-size:0.85em;opacity:0.7">{html.escape(title)}</div>'
        f'<div dir="auto">“{html.escape(text)}”</div></div>'
    )
