"""Charts of the findings. Each mark that stands for reviews can be clicked."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from starlint.core.report.sentences import attack_names
from starlint.core.wording import shortened

from .style import BLUE, GREY, ORANGE, fixed, named_rows, plain, row_label

# Translucent, so that they suit a light page and a dark one.
_OPEN = "rgba(224,123,57,0.45)"
_CONFIRMED = "#c2410c"
# As many bars as can be read at a glance.
_CHARTED_THEMES = 12
CHARTED_PRODUCTS = 10
_CHARTED_PARTS = 9
CHARTED_GROUPS = 36
_ARROWS = {"higher": " ↑", "lower": " ↓"}

MEANINGS = {
    "groups": "A complaint is a review whose text reads as critical, or whose poor rating "
    "stands. Orange bars exceed the rest by more than chance explains, allowing for the "
    "number of groups. Click a bar to read its complaints.",
    "comparison": "A figure rose or fell if chance does not explain it, and held if the file "
    "rules out all but a small change. “mix?” means that other products or sources "
    "may explain it. Rates are of all reviews.",
    "parts": "The bars add up to the change in the average. A review with several themes is shared "
    "among them.",
    "fragility": "An attack makes small changes that a person would read past, such as typos, to a "
    "review that the model had read rightly. It succeeds if the model then takes praise for a "
    "complaint, or the reverse. Whiskers show where the true rate could lie (95% intervals).",
}


def product_shifts(products: pd.DataFrame) -> go.Figure:
    """Takes lines of `product_impact`. A click gives the line's position as `y`."""
    products = products.head(CHARTED_PRODUCTS)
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
    figure = fixed(go.Figure(bars), "Change in the average rating", "", 110 + 26 * len(places))
    names = [plain(shortened(name, 32)) for name in products.index]
    figure.update_yaxes(
        tickvals=places, ticktext=names, autorange="reversed", showgrid=False, zeroline=False
    )
    figure.update_xaxes(tickformat="+.4~f", showgrid=True, zeroline=True, zerolinecolor=GREY)
    return figure.update_layout(barmode="overlay")


def theme_changes(themes: pd.DataFrame) -> go.Figure:
    """Takes `Comparison.themes`, whose largest changes come first."""
    themes = themes.head(_CHARTED_THEMES)
    bars = [
        go.Bar(
            x=themes[cohort],
            y=list(range(len(themes))),
            orientation="h",
            name=name,
            marker_color=colour,
            hovertemplate="%{x:.1%}",
        )
        for cohort, name, colour in (("old", "Earlier", GREY), ("new", "Later", BLUE))
    ]
    lines = themes[["name", "outcome", "by_mix"]].to_numpy()
    labels = [row_label(name) + _ARROWS.get(way, "") + " mix?" * mix for name, way, mix in lines]
    figure = named_rows(bars, "Share of reviews", labels)
    return figure.update_xaxes(tickformat=".1~%", tickangle=0)


def parts_of_change(parts: pd.Series) -> go.Figure:
    """Takes `Comparison.parts`. The smallest are drawn as one."""
    if len(parts) > _CHARTED_PARTS:
        rest = pd.Series({"All the rest": parts.iloc[_CHARTED_PARTS - 1 :].sum()})
        parts = pd.concat([parts.head(_CHARTED_PARTS - 1), rest])
    bars = go.Bar(
        x=parts,
        y=list(range(len(parts))),
        orientation="h",
        marker_color=np.where(parts < 0, ORANGE, BLUE).tolist(),
        hovertemplate="%{x:+.3f}<extra></extra>",
    )
    figure = named_rows([bars], "Change in the average", list(map(row_label, parts.index)))
    return figure.update_xaxes(tickformat="+.2~f", tickangle=0, zeroline=True, zerolinecolor=GREY)


def complaints_by_group(groups: pd.DataFrame, usual: float) -> go.Figure:
    """Takes lines of `Grouping.table`. A click gives the line's position as `point_index`."""
    places = [f"place {at}" for at in range(len(groups))]
    names = [plain(shortened(group, 24)) for group in groups["group"]]
    bars = go.Bar(
        x=places,
        y=groups["complaint_rate"],
        marker_color=np.where(groups["more_complaints"], ORANGE, GREY).tolist(),
        hovertext=names,
        customdata=groups[["complaints", "reviews"]].to_numpy(),
        hovertemplate="%{hovertext}: %{customdata[0]:,} of %{customdata[1]:,}<extra></extra>",
    )
    figure = fixed(go.Figure(bars), "", "Complaints", 250).update_layout(margin_t=10)
    figure.add_hline(usual, line={"color": GREY, "dash": "dot"})
    # Plotly thins a category axis's labels to fit, but would join bars whose names are cut alike.
    figure.update_xaxes(labelalias=dict(zip(places, names, strict=True)), tickfont_size=11)
    return figure.update_yaxes(tickformat=".0%", rangemode="tozero")


def attack_success(fragility: pd.DataFrame) -> go.Figure:
    """A click gives the attack's line as `point_index`."""
    rate = fragility["success_rate"]
    bars = go.Bar(
        x=rate,
        y=[plain(name) for name in attack_names(fragility)],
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
    figure = fixed(go.Figure(bars), "Attacks that succeeded", "", 70 + 26 * len(rate))
    figure.update_yaxes(type="category", autorange="reversed").update_layout(margin_t=10)
    return figure.update_xaxes(tickformat=".1~%", rangemode="tozero", showgrid=True)
