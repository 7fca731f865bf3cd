"""Charts of the findings. Each mark that stands for reviews can be clicked."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from starlint.core.judging.impact import period_name
from starlint.core.reviews import Scale
from starlint.core.wording import shortened

from .style import BLUE, GREY, ORANGE, plain, styled

# Translucent, so that they suit a light page and a dark one.
_OPEN = "rgba(224,123,57,0.45)"
_SHADES = {False: "rgba(59,130,196,{})", True: "rgba(224,123,57,{})"}
_CONFIRMED = "#c2410c"
_CHARTED_THEMES = 12

MEANINGS = {
    "matrix": "The suggested rating is the one that the models read from the text alone. A step "
    "or two apart is ordinary. In the orange cells the two lie on opposite sides of the scale; "
    "the clearer of those reviews are the suspects.",
    "timeline": "The line is the number to expect if mismatches were spread evenly over the "
    "reviews.",
    "themes": "A review can raise several themes, and a complaint that names no fault has none. "
    "Arrows mark a share that differs beyond chance between the earlier and later half.",
    "groups": "A complaint is a poor rating that its text bears out, or a good one that its text "
    "contradicts. Orange bars exceed the rest by more than chance explains, allowing for the "
    "number of groups.",
    "comparison": "A change is named only if chance does not explain it, allowing for the "
    "number of figures. Rates are of all reviews, by the models' scores and the verdicts so far.",
    "fragility": "An attack makes small changes that a person would read past, such as typos, to a "
    "review that the model had read rightly. It succeeds if the model then takes praise for a "
    "complaint, or the reverse. Whiskers show where the true rate could lie (95% intervals).",
}


def given_against_suggested(counts: pd.DataFrame) -> go.Figure:
    """A click gives the cell's column as `x` and its row as `y`."""
    steps = np.arange(len(counts))
    side = Scale.side_of_lean(np.linspace(-1, 1, len(counts)))
    opposite = np.outer(side, side) < 0
    # By logarithm, or the commonest rating would leave every other cell blank.
    depth = np.log1p(counts.to_numpy())
    cells = [
        go.Heatmap(
            z=np.where(opposite == wrong, depth, np.nan),
            colorscale=[[0, shade.format(0.06)], [1, shade.format(0.75)]],
            zmin=0,
            zmax=depth.max(),
            showscale=False,
            hoverinfo="skip",
            xgap=2,
            ygap=2,
        )
        for wrong, shade in _SHADES.items()
    ]
    names = [plain(name) for name in counts.index]
    rows, columns = np.nonzero(counts.to_numpy())
    # A heatmap can't be selected, so clear squares on top of it take the clicks.
    targets = go.Scatter(
        x=columns.tolist(),
        y=rows.tolist(),
        mode="markers+text",
        text=[f"{count:,}" for count in counts.to_numpy()[rows, columns]],
        textfont_size=13 if len(steps) < 8 else 10,
        marker={"symbol": "square", "size": 240 / len(steps), "color": "rgba(0,0,0,0)"},
        hovertext=[f"Rated {names[r]}, reads as {names[c]}" for r, c in np.c_[rows, columns]],
        hovertemplate="%{hovertext}: %{text}<extra></extra>",
    )
    figure = _fixed(go.Figure([*cells, targets]), "Suggested rating", "Given rating", 340)
    ends = [-0.5, len(steps) - 0.5]
    axis = {"tickvals": steps, "ticktext": names, "range": ends, "showgrid": False}
    figure.update_layout(showlegend=False, margin_t=10)
    return figure.update_xaxes(zeroline=False, **axis).update_yaxes(zeroline=False, **axis)


def product_shifts(products: pd.DataFrame) -> go.Figure:
    """Takes lines of `impact.product_impact`. A click gives the line's position as `y`."""
    places = list(range(len(products)))
    bars = [
        go.Bar(
            x=products[column] - products["published"],
            y=places,
            customdata=products[["published", column, "ratings"]].to_numpy(float),
            hovertemplate="%{customdata[0]:.2f} becomes %{customdata[1]:.2f}, "
            "over %{customdata[2]:,} ratings<extra></extra>",
            orientation="h",
            name=name,
            marker_color=colour,
            width=width,
        )
        for column, name, colour, width in (
            ("with_suspects", "If every open suspect were confirmed", _OPEN, 0.7),
            ("with_confirmed", "With confirmed corrections", _CONFIRMED, 0.35),
        )
    ]
    figure = _fixed(go.Figure(bars), "Change in the average rating", "", 110 + 26 * len(places))
    names = [plain(shortened(name, 32)) for name in products.index]
    figure.update_yaxes(
        tickvals=places, ticktext=names, autorange="reversed", showgrid=False, zeroline=False
    )
    figure.update_xaxes(tickformat="+.4~f", showgrid=True, zeroline=True, zerolinecolor=GREY)
    return figure.update_layout(barmode="overlay")


def mismatches_over_time(timeline: pd.DataFrame) -> go.Figure:
    """Takes `impact.over_time`. A click gives the period's position as `point_index`."""
    names = [period_name(period) for period in timeline.index]
    shares = (timeline["confirmed"] + timeline["open"]) / timeline["reviews"].clip(lower=1)
    shared = {
        "x": names,
        "customdata": np.c_[timeline["confirmed"], timeline["open"], shares, timeline["reviews"]],
        "hovertemplate": "%{x}: %{customdata[0]:,} confirmed and %{customdata[1]:,} open,<br>"
        "%{customdata[2]:.1%} of %{customdata[3]:,} reviews<extra></extra>",
    }
    traces = [
        go.Bar(y=timeline["confirmed"], name="Confirmed", marker_color=_CONFIRMED, **shared),
        go.Bar(y=timeline["open"], name="Open suspects", marker_color=_OPEN, **shared),
        go.Scatter(
            x=names,
            y=timeline["expected"],
            name="Expected",
            mode="lines",
            line={"color": GREY, "shape": "hvh", "width": 1.5},
            hoverinfo="skip",
        ),
    ]
    figure = _fixed(go.Figure(traces), "", "Reviews", 340)
    every = -(-len(names) // (3 if len(names[0]) > 12 else 6))
    figure.update_xaxes(type="category", tickvals=names[::every], tickangle=0)
    most = (timeline["confirmed"] + timeline["open"]).max()
    figure.update_yaxes(rangemode="tozero", dtick=1 if most < 6 else None)
    return figure.update_layout(barmode="stack", legend_traceorder="normal")


def theme_sizes(themes: pd.DataFrame) -> go.Figure:
    """Takes `theme_table`. A click gives the theme's line as `y`."""
    places = list(range(len(themes)))
    bars = [
        go.Bar(
            x=counts,
            y=places,
            orientation="h",
            name=name,
            marker_color=colour,
            hovertemplate="%{x}",
        )
        for name, counts, colour in (
            ("Under good ratings", themes["hidden"], ORANGE),
            ("Under others", themes["reviews"] - themes["hidden"], GREY),
        )
    ]
    arrows = themes["trend"].map({"rising": " ↑", "falling": " ↓"}).fillna("")
    figure = _rows(go.Figure(bars), "Reviews", themes["name"], arrows.tolist())
    return figure.update_layout(barmode="stack", legend_traceorder="normal")


def theme_over_time(timeline: pd.Series) -> go.Figure:
    """Takes a theme's share of the reviews of each period."""
    names = [period_name(period) for period in timeline.index]
    bars = go.Bar(
        x=names, y=timeline, marker_color=BLUE, hovertemplate="%{x}: %{y:.1%}<extra></extra>"
    )
    figure = _fixed(go.Figure(bars), "", "Of reviews", 130).update_layout(margin_t=5)
    figure.update_xaxes(type="category", tickvals=names[:: -(-len(names) // 3)], tickangle=0)
    return figure.update_yaxes(tickformat=".1~%")


def theme_changes(themes: pd.DataFrame) -> go.Figure:
    """Takes `Comparison.themes`, whose largest changes come first."""
    themes = themes.head(_CHARTED_THEMES)
    bars = [
        go.Bar(
            x=themes[side],
            y=list(range(len(themes))),
            orientation="h",
            name=name,
            marker_color=colour,
            hovertemplate="%{x:.1%}",
        )
        for side, name, colour in (("old", "Earlier", GREY), ("new", "Later", BLUE))
    ]
    arrows = np.where(themes["beyond_chance"], np.where(themes["change"] > 0, " ↑", " ↓"), "")
    figure = _rows(go.Figure(bars), "Share of reviews", themes["name"], arrows.tolist())
    return figure.update_xaxes(tickformat=".1~%", tickangle=0)


def complaints_by_group(groups: pd.DataFrame, usual: float) -> go.Figure:
    """Takes lines of `Grouping.table`. A click gives the line's position as `point_index`."""
    places = [f"place {at}" for at in range(len(groups))]
    names = [plain(shortened(group, 24)) for group in groups["group"]]
    bars = go.Bar(
        x=places,
        y=groups["complaint_rate"],
        marker_color=np.where(groups["more_complaints"], ORANGE, GREY).tolist(),
        hovertext=names,
        customdata=groups["reviews"],
        hovertemplate="%{hovertext}: %{y:.0%} of %{customdata:,} reviews<extra></extra>",
    )
    figure = _fixed(go.Figure(bars), "", "Complaints", 250).update_layout(margin_t=10)
    figure.add_hline(usual, line={"color": GREY, "dash": "dot"})
    # Plotly thins a category axis's labels to fit, but would join bars whose names are cut alike.
    figure.update_xaxes(labelalias=dict(zip(places, names, strict=True)), tickfont_size=11)
    return figure.update_yaxes(tickformat=".0%", rangemode="tozero")


def _rows(figure: go.Figure, x: str, names: pd.Series, marks: list[str]) -> go.Figure:
    """A chart with a named line for each theme."""
    labels = [plain(shortened(name, 34)) + mark for name, mark in zip(names, marks, strict=True)]
    figure = _fixed(figure, x, "", 100 + 25 * len(labels)).update_xaxes(showgrid=True)
    figure.update_layout(legend={"x": 1, "xanchor": "right"})
    return figure.update_yaxes(
        tickvals=list(range(len(labels))),
        ticktext=labels,
        autorange="reversed",
        showgrid=False,
        zeroline=False,
    )


def attack_success(fragility: pd.DataFrame) -> go.Figure:
    """A click gives the attack's line as `point_index`."""
    rate = fragility["success_rate"]
    bars = go.Bar(
        x=rate,
        y=[plain(name) for name in fragility["name"]],
        orientation="h",
        marker_color=BLUE,
        error_x={
            "array": fragility["high"] - rate,
            "arrayminus": rate - fragility["low"],
            "color": GREY,
            "thickness": 1,
            "width": 3,
        },
        customdata=fragility[["succeeded", "attacked"]].to_numpy(float),
        hovertemplate="%{x:.1%}: %{customdata[0]:,} of %{customdata[1]:,}<extra></extra>",
    )
    figure = _fixed(go.Figure(bars), "Attacks that succeeded", "", 70 + 26 * len(rate))
    figure.update_yaxes(type="category", autorange="reversed").update_layout(margin_t=10)
    return figure.update_xaxes(tickformat=".1~%", rangemode="tozero", showgrid=True)


def _fixed(figure: go.Figure, x: str, y: str, height: int) -> go.Figure:
    """A chart that can't be zoomed, so a click that slips a little is still a click."""
    figure = styled(figure, x, y, height).update_layout(hovermode="closest")
    return figure.update_xaxes(fixedrange=True).update_yaxes(fixedrange=True)
