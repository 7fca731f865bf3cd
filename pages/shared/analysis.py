"""What the analyst's pages share: the figures, a clickable chart and a quoted review."""

import html
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from starlint.core.attacks.outcomes import attack_outcomes
from starlint.core.report.summary import Analysis, rated_records
from starlint.core.store.folder import AuditFolder

from .audit import DashboardAudit
from .job import stop_without


def analysis_of(audit: DashboardAudit, what: str) -> Analysis:
    """Stops the page, which would show `what`, while the audit has no queue."""
    queue = audit.load(AuditFolder.shown_queue)
    if queue is None:
        stop_without(audit, what)
    records, outcomes = audit.load(rated_records), audit.load(attack_outcomes)
    return Analysis(audit.store, queue, records, outcomes)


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
