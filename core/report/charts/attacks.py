"""Charts of attacks. They take `success_rates` and a `LengthEffect`."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from starlint.core.robustness.length import LengthEffect
from starlint.core.wording import counted

from .style import BLUE, GREY, ORANGE, SERIES_COLOURS, hover_text, styled

_MOVE = "#c2255c"
_WORD_TICKS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000]


def _rates(rates: pd.DataFrame) -> dict[str, Any]:
    """A trace's heights, their intervals, and the counts behind them."""
    rate = rates["success_rate"]
    return {
        "y": rate,
        "error_y": {
            "array": rates["high"] - rate,
            "arrayminus": rate - rates["low"],
            "color": GREY,
            "thickness": 1,
            "width": 2,
        },
        "customdata": rates[["succeeded", "attacked", "low", "high"]].to_numpy(dtype=float),
        "hovertemplate": "%{y:.1%}: %{customdata[0]:,} of %{customdata[1]:,}<br>"
        "95% interval %{customdata[2]:.1%} to %{customdata[3]:.1%}",
    }


def success_by_length(effect: LengthEffect, height: int = 330) -> go.Figure:
    """The fitted curve in its band, and the observed rates as dots."""
    figure = _length_axes(go.Figure(_length_traces(effect, "", BLUE, ORANGE)), height)
    figure.add_vline(effect.limit, line={"color": GREY, "width": 1, "dash": "dot"})
    return figure.update_layout(showlegend=False, margin_t=10)


def before_and_after(before: LengthEffect, after: LengthEffect) -> go.Figure:
    """Success against length, for the audited model and for the hardened one."""
    traces = _length_traces(before, "Audited model", ORANGE, ORANGE)
    return _length_axes(go.Figure(traces + _length_traces(after, "Hardened", BLUE, BLUE)), 330)


def _length_traces(effect: LengthEffect, name: str, line: str, dots: str) -> list[go.Scatter]:
    curve, observed = effect.curve, effect.observed
    marks = go.Scatter(
        x=observed["words"],
        y=observed["flipped"] / observed["tries"],
        name=name,
        legendgroup=name,
        mode="markers",
        marker={"color": dots, "size": 9},
        cliponaxis=False,
        customdata=observed[["shortest", "longest", "flipped", "tries"]],
        hovertemplate="%{customdata[0]} to %{customdata[1]} words: %{customdata[2]:,} of "
        "%{customdata[3]:,} tries flipped<extra></extra>",
    )
    if curve is None:
        return [marks]
    band = go.Scatter(
        x=np.r_[curve["words"], curve["words"][::-1]],
        y=np.r_[curve["high"], curve["low"][::-1]],
        mode="none",
        fill="toself",
        fillcolor=line,
        opacity=0.2,
        hoverinfo="skip",
    )
    fitted = go.Scatter(
        x=curve["words"],
        y=curve["rate"],
        line={"color": line, "width": 3},
        customdata=curve[["low", "high"]],
        hovertemplate="At %{x:.0f} words: %{y:.1%}<br>95% interval %{customdata[0]:.1%} to "
        "%{customdata[1]:.1%}<extra></extra>",
    )
    return [*(each.update(legendgroup=name, showlegend=False) for each in (band, fitted)), marks]


def _length_axes(figure: go.Figure, height: int) -> go.Figure:
    styled(figure, "Words in the review", "Tries that flipped it", height)
    figure.update_xaxes(type="log", tickvals=_WORD_TICKS)
    # The band flares where reviews are few, and would flatten the rest.
    top = 1.5 * max(0.02, *(max(trace.y) for trace in figure.data if not trace.fill))
    return figure.update_yaxes(tickformat=".1~%", range=[0, min(top, 1.02)])


def move(example: pd.Series, background: pd.DataFrame, backwards: bool) -> go.Figure:
    """An arrow on the map, from a review as written to where the model puts it once attacked."""
    figure = go.Figure()
    praise = background["side"] * (-1 if backwards else 1)
    for side, name, colour in ((1, "Good ratings", BLUE), (-1, "Poor ratings", ORANGE)):
        points = background[praise == side]
        figure.add_scatter(
            x=points["x"].to_numpy(np.float32),
            y=points["y"].to_numpy(np.float32),
            name=name,
            mode="markers",
            marker={"color": colour, "size": 5, "opacity": 0.4},
            hoverinfo="skip",
        )
    x, y = [example["from_x"], example["x"]], [example["from_y"], example["y"]]
    figure.add_scatter(
        x=x,
        y=y,
        mode="markers",
        marker={"color": _MOVE, "size": 13, "symbol": ["circle", "x"]},
        hovertext=[hover_text(example[text]) for text in ("original_text", "attacked_text")],
        hoverinfo="text",
        showlegend=False,
    )
    arrow = {"arrowcolor": _MOVE, "arrowwidth": 2, "arrowhead": 2, "standoff": 9}
    figure.add_annotation(x=x[1], y=y[1], ax=x[0], ay=y[0], axref="x", ayref="y", text="", **arrow)
    label = {"showarrow": False, "bgcolor": _MOVE, "font_color": "white", "borderpad": 3}
    shift = 22 if y[0] > y[1] else -22
    figure.add_annotation(x=x[0], y=y[0], text="As written", yshift=shift, **label)
    figure.add_annotation(x=x[1], y=y[1], text="Attacked", yshift=-shift, **label)
    styled(figure, height=380).update_layout(legend_itemsizing="constant", dragmode=False)
    return figure.update_xaxes(visible=False).update_yaxes(visible=False)


def success_by_typos(rates: pd.DataFrame) -> go.Figure:
    bars = go.Bar(x=rates["typos"], name="", marker_color=BLUE, **_rates(rates))
    figure = styled(go.Figure(bars), "Typos", "Success rate", height=300)
    return figure.update_xaxes(dtick=1).update_yaxes(tickformat=".1~%", rangemode="tozero")


def mean_lengths(rates: pd.DataFrame) -> go.Figure:
    lines = [
        go.Scatter(x=rates["typos"], y=rates[column].round(1), name=name, line_color=colour)
        for column, name, colour in (
            ("mean_words", "All attacked reviews", GREY),
            ("mean_success_words", "Successful attacks", BLUE),
        )
    ]
    figure = styled(go.Figure(lines), "Typos", "Mean words", height=300)
    return figure.update_xaxes(dtick=1).update_yaxes(rangemode="tozero")


def success_lengths(outcomes: pd.DataFrame) -> go.Figure:
    """A histogram of the successes' lengths for each number of typos."""
    groups = list(outcomes.groupby("typos"))
    titles = [counted(count, "typo") for count, _ in groups]
    figure = make_subplots(cols=len(groups), shared_yaxes=True, subplot_titles=titles)
    for column, (count, rows) in enumerate(groups, start=1):
        histogram = go.Histogram(
            x=rows.loc[rows["succeeded"], "words"],
            name=counted(count, "typo"),
            marker_color=SERIES_COLOURS[count - 1],
            xbins={"start": 0.5, "size": outcomes["words"].max() // 10 + 1},
        )
        figure.add_trace(histogram, row=1, col=column)
    styled(figure, y="Successes", height=240).update_layout(showlegend=False, bargap=0.08)
    figure.update_xaxes(range=[0, 1.1 * outcomes["words"].max() + 1])
    return figure.update_xaxes(title="Words", matches="x").update_annotations(font_size=13)
