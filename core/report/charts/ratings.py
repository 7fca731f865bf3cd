"""Charts of ratings."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from starlint.core.reviews import Scale

from .style import RATING_COLOURS, plain, styled


def rating_histogram(ratings: pd.Series, scale: Scale) -> go.Figure:
    counts = ratings.value_counts().sort_index()
    if len(scale.values()) <= 11:
        counts = counts.reindex(counts.index.union(scale.values()), fill_value=0)
    shades = np.clip((scale.lean(counts.index.to_numpy()) + 1) / 2, 0, 1)
    bars = go.Bar(
        x=[plain(scale.name(rating)) for rating in counts.index],
        y=counts.to_numpy(),
        marker_color=sample_colorscale(RATING_COLOURS, shades.tolist()),
        hovertemplate="%{y:,} reviews rated %{x}<extra></extra>",
    )
    return styled(go.Figure(bars), "Rating", "Reviews", height=260).update_xaxes(type="category")


def rating_matrix(counts: pd.DataFrame, given: str, suggested: str) -> go.Figure:
    """Counts by two ratings. Each row is shaded by its own shares, so rare ratings show too."""
    shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0)
    heatmap = go.Heatmap(
        z=shares.to_numpy(),
        x=[plain(name) for name in counts.columns],
        y=[plain(name) for name in counts.index],
        text=counts.to_numpy(),
        texttemplate="%{text:,}",
        colorscale=[[0, "#eef4fa"], [1, "#2563a8"]],
        zmin=0,
        zmax=1,
        showscale=False,
        xgap=2,
        ygap=2,
        hovertemplate=f"{given} %{{y}}, {suggested.lower()} %{{x}}: %{{text:,}}<extra></extra>",
    )
    figure = styled(go.Figure(heatmap), suggested, given, height=380)
    return figure.update_xaxes(type="category").update_yaxes(type="category", showgrid=False)
