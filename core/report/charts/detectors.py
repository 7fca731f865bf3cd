"""Charts of detectors. They take the tables of `surprise.comparison`."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from sklearn.metrics import roc_curve

from starlint.core.attacks.detection_results import title
from starlint.core.surprise.comparison import DETECTORS, Contest

from .style import BLUE, GREY, ORANGE, SERIES_COLOURS, plain, styled

# A family shares a colour; its members differ by their dashes.
_LINES = {
    "combined": {"color": BLUE, "width": 3.5},
    "layers": {"color": SERIES_COLOURS[1]},
    "rde": {"color": ORANGE},
    "rde-plain": {"color": ORANGE, "dash": "dot"},
    "lsa": {"color": SERIES_COLOURS[2]},
    "dsa0": {"color": SERIES_COLOURS[5], "dash": "dot"},
    "dsa1": {"color": SERIES_COLOURS[5], "dash": "dash"},
    "dsa2": {"color": SERIES_COLOURS[5], "dash": "dashdot"},
    "dsa3": {"color": SERIES_COLOURS[5]},
    "softmax": {"color": GREY, "width": 3.5},
}
_SHOWN_AT_FIRST = ("combined", "layers", "rde", "lsa", "dsa3", "softmax")
_BINS = 40
# A few texts lie so far out that the others would share one bar. They go into the first.
_TAIL = 0.02


def roc_curves(one: Contest, false_positive_rate: float) -> go.Figure:
    is_attacked = np.repeat([False, True], [len(one.clean), len(one.attacked)])
    figure = go.Figure()
    for name in one.detectors:
        false_alarms, caught, _ = roc_curve(is_attacked, np.r_[one.clean[name], one.attacked[name]])
        figure.add_scatter(
            x=false_alarms.round(4).tolist(),
            y=caught.round(4).tolist(),
            name=DETECTORS[name],
            mode="lines",
            line=_LINES[name],
            visible=True if name in _SHOWN_AT_FIRST else "legendonly",
            hovertemplate="Catches %{y:.0%} of attacks<br>at %{x:.1%} false alarms",
        )
    faint = {"color": GREY, "width": 1, "dash": "dot"}
    figure.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line=faint)
    figure.add_vline(false_positive_rate, line=faint | {"dash": "dash"})
    styled(figure, "Clean texts flagged (false-positive rate)", "Attacks caught (recall)", 460)
    figure.update_xaxes(tickformat=".0%", range=[-0.01, 1])
    return figure.update_yaxes(tickformat=".0%", range=[0, 1.02])


def auc_grid(aucs: pd.DataFrame) -> go.Figure:
    """Every detector's AUC for every attack, under one protocol."""
    names = [name for name in DETECTORS if name in set(aucs["detector"])]
    rows = [cell for _, cell in aucs.groupby(["attack", "typos"], dropna=False, sort=False)]
    figures = [row.set_index("detector").loc[names, ["auc", "auc_low", "auc_high"]] for row in rows]
    values = np.array(figures, dtype=float)
    grid = go.Heatmap(
        z=values[..., 0],
        x=[DETECTORS[name] for name in names],
        customdata=values[..., 1:],
        zmin=0.7,
        zmax=1,
        colorscale=[(0, "#f3f6fa"), (0.6, "#bcd6ee"), (1, "#1d5a9e")],
        showscale=False,
        xgap=2,
        ygap=2,
        texttemplate="%{z:.3f}",
        textfont_size=13,
        hovertemplate="%{x}: %{z:.3f}<br>95% interval %{customdata[0]:.3f} to "
        "%{customdata[1]:.3f}<extra></extra>",
    )
    figure = styled(go.Figure(grid), height=60 + 32 * len(rows)).update_xaxes(side="top")
    return figure.update_yaxes(
        autorange="reversed",
        tickvals=list(range(len(rows))),
        ticktext=[_row_name(row.iloc[0]) for row in rows],
        showgrid=False,
        zeroline=False,
    )


def _row_name(line: pd.Series) -> str:
    typos = None if pd.isna(line["typos"]) else line["typos"]
    return f"{plain(title(line['attack'], typos))} ({line['successes']:,})"


def log_likelihoods(one: Contest, detector: str) -> go.Figure:
    """Clean and attacked texts under the Gaussians of `detector`, one of the two RDEs."""
    clean, attacked = (texts[f"{detector}_likelihood"] for texts in (one.clean, one.attacked))
    least = min(clean.quantile(_TAIL), attacked.quantile(5 * _TAIL))
    edges = np.histogram_bin_edges([least, max(clean.max(), attacked.max())], _BINS)
    bars = [
        go.Bar(
            x=(edges[:-1] + edges[1:]) / 2,
            y=np.histogram(values.clip(lower=least), edges)[0] / len(values),
            name=name,
            marker_color=colour,
            opacity=0.7,
            hovertemplate="%{y:.1%} near %{x:.0f}",
        )
        for name, colour, values in (("Clean", BLUE, clean), ("Attacked", ORANGE, attacked))
    ]
    figure = styled(go.Figure(bars), "Log-likelihood", "Share of texts", height=300)
    return figure.update_layout(barmode="overlay", bargap=0.04).update_yaxes(tickformat=".0%")
