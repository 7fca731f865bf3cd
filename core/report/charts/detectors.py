"""Charts of detectors. They take the tables of `surprise.evaluation`."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from sklearn.metrics import roc_curve

from starlint.core.robustness.detection import HEADLINE_DETECTORS
from starlint.core.robustness.outcomes import attack_title
from starlint.core.surprise.catalogue import DETECTORS
from starlint.core.surprise.evaluation import AttackVsClean

from .style import BLUE, GREY, ORANGE, SERIES_COLOURS, hover_text, plain, styled

_DASHES = ("solid", "dot", "dash", "dashdot")
_BINS = 40
# A few texts lie so far out that the others would share one bar. They go into the first.
_TAIL = 0.02


def _lines(names: list[str]) -> dict[str, dict[str, str]]:
    """A line style for each detector. Variants of one class differ only by their dashes."""
    builders = [DETECTORS[name].builder for name in names]
    families = list(dict.fromkeys(builders))
    return {
        name: {
            "color": SERIES_COLOURS[families.index(builder) % len(SERIES_COLOURS)],
            "dash": _DASHES[builders[:at].count(builder) % len(_DASHES)],
        }
        for at, (name, builder) in enumerate(zip(names, builders, strict=True))
    }


def _headline_first(names: list[str]) -> list[str]:
    return list(dict.fromkeys([*(name for name in HEADLINE_DETECTORS if name in names), *names]))


def roc_curves(test: AttackVsClean, false_positive_rate: float, height: int = 460) -> go.Figure:
    """A curve for each detector. Variants of one that is drawn wait in the legend."""
    is_attacked = np.repeat([False, True], [len(test.clean), len(test.attacked)])
    figure = go.Figure()
    for name, line in _lines(_headline_first(test.detectors)).items():
        false_alarms, recall, _ = roc_curve(
            is_attacked, np.r_[test.clean[name], test.attacked[name]]
        )
        figure.add_scatter(
            x=false_alarms.round(4).tolist(),
            y=recall.round(4).tolist(),
            name=DETECTORS[name].title,
            mode="lines",
            line=line,
            visible=True if line["dash"] == "solid" else "legendonly",
            hovertemplate="Catches %{y:.0%} of attacks<br>at %{x:.1%} false alarms",
        )
    faint = {"color": GREY, "width": 1, "dash": "dot"}
    figure.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line=faint)
    figure.add_vline(false_positive_rate, line=faint | {"dash": "dash"})
    styled(figure, "Clean texts flagged (false-positive rate)", "Attacks caught (recall)", height)
    figure.update_xaxes(tickformat=".0%", range=[-0.01, 1])
    return figure.update_yaxes(tickformat=".0%", range=[0, 1.02])


def auc_grid(aucs: pd.DataFrame) -> go.Figure:
    """Every detector's AUC for every attack, under one protocol."""
    names = _headline_first([name for name in DETECTORS if name in set(aucs["detector"])])
    rows = [cell for _, cell in aucs.groupby(["attack", "typos"], dropna=False, sort=False)]
    figures = [row.set_index("detector").loc[names, ["auc", "auc_low", "auc_high"]] for row in rows]
    values = np.array(figures, dtype=float)
    grid = go.Heatmap(
        z=values[..., 0],
        x=[DETECTORS[name].title for name in names],
        customdata=values[..., 1:],
        zmin=0.7,
        zmax=1,
        colorscale=[(0, "#f3f6fa"), (0.6, "#d3e4f4"), (1, "#6ba7dd")],
        showscale=False,
        xgap=2,
        ygap=2,
        texttemplate="%{z:.3f}",
        textfont={"size": 13, "color": "#1f2933"},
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
    return f"{plain(attack_title(line['attack'], typos))} ({line['successes']:,})"


def caught(figures: pd.DataFrame) -> go.Figure:
    """Each detector's recall on one attack, with the headline's detectors highlighted."""
    lines = figures[figures["detector"].isin(DETECTORS)]
    lines = lines.assign(colour=np.where(lines["detector"].isin(HEADLINE_DETECTORS), BLUE, GREY))
    lines = lines[::-1].sort_values("recall", kind="stable")
    kinds = [DETECTORS[name] for name in lines["detector"]]
    bars = go.Bar(
        x=lines["recall"],
        y=[kind.title for kind in kinds],
        orientation="h",
        marker_color=lines["colour"],
        texttemplate="%{x:.0%}",
        textposition="outside",
        cliponaxis=False,
        hovertext=[hover_text(f"{kind.title} {kind.description}.") for kind in kinds],
        hoverinfo="text",
    )
    figure = styled(go.Figure(bars), "Attacked texts caught", height=70 + 28 * len(lines))
    return figure.update_layout(margin_t=0).update_xaxes(tickformat=".0%", range=[0, 1.1])


def log_likelihoods(test: AttackVsClean, detector: str) -> go.Figure:
    """Clean and attacked texts under the Gaussians of `detector`, one of the two RDEs."""
    clean, attacked = (texts[f"{detector}_likelihood"] for texts in (test.clean, test.attacked))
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
