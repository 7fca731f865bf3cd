"""Charts of fine-tuning."""

from typing import Literal

import pandas as pd
import plotly.graph_objects as go

from .style import BLUE, GREY, ORANGE, styled


def learning_curve(curves: pd.DataFrame, measure: Literal["loss", "accuracy"]) -> go.Figure:
    lines = [
        go.Scatter(
            x=curves["reviews_seen"], y=curves[f"{rows}_{measure}"], name=name, line_color=colour
        )
        for rows, name, colour in (("training", "Training", GREY), ("held_out", "Held out", BLUE))
    ]
    figure = styled(go.Figure(lines), "Reviews seen in training", measure.title(), height=300)
    return figure.update_yaxes(tickformat=".1%" if measure == "accuracy" else ".2f")


def label_noise(trials: pd.DataFrame, measure: Literal["accuracy", "detection_auc"]) -> go.Figure:
    versions = ((False, "As planted", ORANGE), (True, "Flagged rows removed", BLUE))
    lines = [
        go.Scatter(x=rows["share"], y=rows[measure], name=name, line_color=colour)
        for cleaned, name, colour in versions
        for rows in [trials[trials["cleaned"] == cleaned]]
    ]
    title = "Held-out accuracy" if measure == "accuracy" else "Detection (AUC)"
    figure = styled(go.Figure(lines), "Wrong ratings planted", title, height=300)
    figure.update_xaxes(tickformat=".0%", tickvals=trials["share"].unique())
    return figure.update_yaxes(tickformat=".1%" if measure == "accuracy" else ".3f")
