"""Charts of fine-tuning."""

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
    return figure.update_yaxes(tickformat=".1%" if measure == "accuracy" else ".2f")
