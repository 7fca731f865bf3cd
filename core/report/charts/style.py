"""What all charts share: colours, margins, and users' text made safe for Plotly."""

import html
import textwrap

import plotly.graph_objects as go

from starlint.core.wording import shortened

BLUE, ORANGE, GREY = "#3b82c4", "#e07b39", "#9aa3ad"
# Low ratings are orange and high ones blue, which colour-blind readers can tell apart.
RATING_COLOURS = ["#c2410c", "#f0a35e", "#b4b9c0", "#79b0de", "#2563a8"]
SERIES_COLOURS = ["#3b82c4", "#2aa198", "#c9a227", "#e07b39", "#c2458a", "#8a6fd1", "#6b8e23", GREY]


def styled(figure: go.Figure, x: str = "", y: str = "", height: int = 340) -> go.Figure:
    return figure.update_layout(
        height=height,
        margin={"l": 10, "r": 10, "t": 36, "b": 10},
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom", "x": 0},
        xaxis_title=x,
        yaxis_title=y,
        hoverlabel_align="left",
    )


def fixed(figure: go.Figure, x: str, y: str, height: int) -> go.Figure:
    """A chart that can't be zoomed, so a click that slips a little is still a click."""
    figure = styled(figure, x, y, height).update_layout(hovermode="closest")
    return figure.update_xaxes(fixedrange=True).update_yaxes(fixedrange=True)


def named_rows(bars: list[go.Bar], title: str, labels: list[str]) -> go.Figure:
    """Horizontal `bars`, whose `y` are positions among the `labels`."""
    figure = fixed(go.Figure(bars), title, "", 100 + 25 * len(labels))
    figure.update_layout(legend={"x": 1, "xanchor": "right"})
    figure.update_xaxes(showgrid=True, rangemode="tozero")
    return figure.update_yaxes(
        tickvals=list(range(len(labels))),
        ticktext=labels,
        range=[len(labels) - 0.5, -0.5],
        showgrid=False,
        zeroline=False,
    )


def row_label(name: str) -> str:
    return plain(shortened(name, 34))


def plain(text: str) -> str:
    """Plotly reads labels and hovers as HTML."""
    return html.escape(text, quote=False)


def hover_text(text: str, characters: int = 280) -> str:
    short = text if len(text) <= characters else f"{text[:characters]}…"
    return "<br>".join(map(plain, textwrap.wrap(short, 60)))
