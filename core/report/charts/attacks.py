"""Charts of attacks. They take the tables of `attacks.rates`."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from starlint.core.attacks.rates import LENGTH_BANDS

from .style import BLUE, GREY, SERIES_COLOURS, styled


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


def _typo_name(count: int) -> str:
    return "1 typo" if count == 1 else f"{count} typos"


def success_by_length(rates: pd.DataFrame) -> go.Figure:
    attacked = rates.groupby("length", observed=True)["attacked"].max()
    bands = [band for band in LENGTH_BANDS if band in attacked.index]
    bars = [
        go.Bar(
            x=rows["length"],
            name="Typos per word" if pd.isna(count) else _typo_name(count),
            marker_color=SERIES_COLOURS[-1 if pd.isna(count) else count - 1],
            **_rates(rows),
        )
        for count, rows in rates.groupby("typos", dropna=False)
    ]
    figure = styled(go.Figure(bars), "Words in the review", "Success rate", height=380)
    figure.update_xaxes(
        type="category",
        categoryarray=bands,
        tickvals=bands,
        ticktext=[f"{band}<br>({attacked[band]:,} attacked)" for band in bands],
    )
    return figure.update_yaxes(tickformat=".0%", rangemode="tozero")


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
    titles = [_typo_name(count) for count, _ in groups]
    figure = make_subplots(cols=len(groups), shared_yaxes=True, subplot_titles=titles)
    for column, (count, rows) in enumerate(groups, start=1):
        histogram = go.Histogram(
            x=rows.loc[rows["succeeded"], "words"],
            name=_typo_name(count),
            marker_color=SERIES_COLOURS[count - 1],
            xbins={"start": 0.5, "size": outcomes["words"].max() // 10 + 1},
        )
        figure.add_trace(histogram, row=1, col=column)
    styled(figure, y="Successes", height=240).update_layout(showlegend=False, bargap=0.08)
    figure.update_xaxes(range=[0, 1.1 * outcomes["words"].max() + 1])
    return figure.update_xaxes(title="Words", matches="x").update_annotations(font_size=13)
