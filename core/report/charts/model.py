"""Charts of the model's tuning, and of the test of a cleaning."""

from typing import Literal

import pandas as pd
import plotly.graph_objects as go

from .style import BLUE, GREY, styled


def learning_curve(curves: pd.DataFrame, measure: Literal["loss", "accuracy"]) -> go.Figure:
    lines = [
        go.Scatter(
            x=curves["reviews_seen"], y=curves[f"{rows}_{measure}"], name=name, line_color=colour
        )
        for rows, name, colour in (("training", "Training", GREY), ("held_out", "Held out", BLUE))
    ]
    figure = styled(go.Figure(lines), "Reviews seen in training", measure.title(), height=300)
    if measure == "loss":
        return figure.update_yaxes(rangemode="tozero")
    lowest = min(0.95, curves.filter(like="accuracy").min(axis=None))
    return figure.update_yaxes(tickformat=".1~%", range=[lowest - 0.02, 1.005])


def cleaning_gains(table: pd.DataFrame) -> go.Figure:
    """Draws a `CleaningEvaluation`'s table: each gain over the raw data, with its interval."""
    points = 100 * table.iloc[:0:-1]
    marks = go.Scatter(
        x=points["gain"],
        y=points.index.str.capitalize(),
        error_x={"array": points["gain_high"] - points["gain"], "color": GREY},
        mode="markers",
        marker={"size": 12, "color": [GREY, BLUE]},
        hovertemplate="%{x:+.2f} points<extra></extra>",
    )
    figure = styled(go.Figure(marks), "Points of AUC gained over the raw data", "", 190)
    return figure.add_vline(0, line_color=GREY, line_dash="dot").update_yaxes(range=[-0.5, 1.5])
