"""The charts of the themes' sizes and costs."""

import pandas as pd
import plotly.graph_objects as go

from starlint.core.report.themes import UNTHEMED
from starlint.core.themes.theme import COMPLAINT
from starlint.core.wording import period_name

from .style import BLUE, GREY, ORANGE, named_rows, row_label, styled

SIZES_MEANING = (
    "A review can raise several themes. The thin line is the range in which the true count is "
    "likely to lie; a random check narrows it."
)
IMPACT_MEANING = (
    "How far the average rating would move without each theme, allowing for reviews that raise "
    "several."
)
_ARROWS = {"rising": " ↑", "falling": " ↓"}


def theme_sizes(
    themes: pd.DataFrame, kind: str = COMPLAINT, unthemed: dict[str, pd.Index] | None = None
) -> go.Figure:
    """Takes `count_themes`, and the complaints in no theme. A click gives a bar's place as `y`."""
    sizes, rest = (
        themes["reviews"],
        {UNTHEMED[sort]: len(r) for sort, r in (unthemed or {}).items()},
    )
    interval = {"array": themes["high"] - sizes, "arrayminus": sizes - themes["low"]}
    hiding = "Under good ratings" if kind == COMPLAINT else "Under poor ratings"
    bars = [
        _bars(themes["hidden"], ORANGE, name=hiding, hovertemplate="%{x:,}"),
        _bars(
            sizes - themes["hidden"],
            BLUE,
            name="Under others",
            error_x=interval | {"color": GREY, "thickness": 1, "width": 3},
            customdata=themes[["reviews", "low", "high"]].to_numpy(int),
            hovertemplate="%{customdata[0]:,} in all (%{customdata[1]:,} to %{customdata[2]:,})"
            "<extra></extra>",
        ),
        _bars(
            pd.Series(rest.values(), range(len(themes), len(themes) + len(rest)), int),
            GREY,
            showlegend=False,
            hovertemplate="%{x:,} in no theme<extra></extra>",
        ),
    ]
    figure = named_rows(bars, "Reviews", [*_labels(themes), *(f"<i>{name}</i>" for name in rest)])
    return figure.update_layout(barmode="stack", legend_traceorder="normal")


def theme_impacts(themes: pd.DataFrame, kind: str) -> go.Figure:
    """Takes `count_themes`. A click gives a bar's place as `y`."""
    bars = _bars(themes["impact"].abs(), BLUE, hovertemplate="%{x:.3f} stars<extra></extra>")
    title = f"Stars that the average would {'gain' if kind == COMPLAINT else 'lose'} without it"
    return named_rows([bars], title, _labels(themes))


def theme_over_time(timeline: pd.Series) -> go.Figure:
    """Takes a theme's share of the reviews of each period."""
    names = [period_name(period) for period in timeline.index]
    bars = go.Bar(
        x=names, y=timeline, marker_color=BLUE, hovertemplate="%{x}: %{y:.1%}<extra></extra>"
    )
    figure = styled(go.Figure(bars), "", "Of reviews", 130).update_layout(margin_t=5)
    ticks = names[:: -(-len(names) // 3)]
    figure.update_xaxes(type="category", tickvals=ticks, tickangle=0, fixedrange=True)
    return figure.update_yaxes(tickformat=".1~%", fixedrange=True)


def _bars(lengths: pd.Series, colour: str, **options: object) -> go.Bar:
    return go.Bar(x=lengths, y=lengths.index, orientation="h", marker_color=colour, **options)


def _labels(themes: pd.DataFrame) -> list[str]:
    lines = themes[["name", "trend"]].to_numpy()
    return [row_label(name) + _ARROWS.get(trend, "") for name, trend in lines]
