"""The map of reviews. It takes the tables of `report.map_views`."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from starlint.core.attacks.rates import attack_title
from starlint.core.reviews import Scale

from .style import GREY, RATING_COLOURS, SERIES_COLOURS, plain, styled

COLOURINGS = {
    "rating": "Rating",
    "suggested_rating": "Suggested rating",
    "rde": "Surprise (RDE)",
    "dsa": "Surprise (DSA)",
    "mismatch": "Mismatch score",
}
_ALARM = "#c2255c"
_CALM, _WARM = RATING_COLOURS[2], RATING_COLOURS[1]
# All hovers travel to the browser, and a lasso sends its own back, so they share a budget.
_HOVER_BUDGET, _LONGEST_HOVER, _SHORTEST_HOVER = 4_000_000, 280, 80
# The width and height of a cluster's name, as shares of the map's.
_NAME_SIZE = [0.22, 0.05]


def _hovers(points: pd.DataFrame, scale: Scale) -> pd.Series:
    """Each review's ratings and the start of its text. Suspects always get the full length."""
    length = int(np.clip(_HOVER_BUDGET / max(len(points), 1), _SHORTEST_HOVER, _LONGEST_HOVER))
    text = _wrapped(points["text"], length)
    text.update(_wrapped(points.loc[points["suspect"], "text"], _LONGEST_HOVER))
    ratings = points[["rating", "suggested_rating"]]
    names = {value: plain(scale.name(value)) for value in np.unique(ratings)}
    given, suggested = (ratings[column].map(names).astype(str) for column in ratings)
    return "<b>Rated " + given + ", reads as " + suggested + "</b><br>" + text


def _wrapped(texts: pd.Series, length: int) -> pd.Series:
    """`style.hover_text` for a whole column, which is too slow one text at a time."""
    short = texts.str.slice(0, length).str.replace(r"\s+", " ", regex=True)
    short = short.mask(texts.str.len() > length, short + "…")
    lines = short.str.replace(r"(.{50}\S{0,15}) ?", "\\1\n", regex=True).str.rstrip()
    # Streamlit would swap an order number such as #000001 for a colour of its theme.
    for sign, code in {"&": "&amp;", "<": "&lt;", ">": "&gt;", "#": "&#35;", "\n": "<br>"}.items():
        lines = lines.str.replace(sign, code)
    return lines


def review_map(
    points: pd.DataFrame,
    scale: Scale,
    colouring: str,
    backwards: bool = False,
    found: pd.Series | None = None,
    attacks: pd.DataFrame | None = None,
) -> go.Figure:
    """Points that were not `found` by a search fade out.

    Every point that can be selected has its review's id as `customdata`.
    """
    size = float(np.interp(np.log10(len(points)), [2.5, 4.7], [8, 3]))
    shown = points if found is None else points[found]
    shown = shown.assign(hover=_hovers(shown, scale))
    traces = [] if found is None else [_faded(points[~found], size)]
    if colouring in ("rating", "suggested_rating"):
        traces += _by_rating(shown, scale, colouring, backwards, size)
    else:
        values = points[colouring] if colouring == "mismatch" else points[colouring].rank(pct=True)
        traces += _by_score(shown.assign(score=values[shown.index]), colouring, size)
    ring = {"symbol": "circle-open", "size": size + 6, "color": _ALARM, "line_width": 1.5}
    traces.append(_dots(shown[shown["suspect"]], "Suspect", ring))
    if attacks is not None:
        traces += _attacked(attacks, size)
    figure = styled(go.Figure(traces), height=600)
    figure.update_layout(
        annotations=_cluster_names(points),
        dragmode="lasso",
        hovermode="closest",
        showlegend=True,
        legend={"itemsizing": "constant", "title_text": COLOURINGS[colouring]},
    )
    return figure.update_xaxes(visible=False).update_yaxes(visible=False)


def _dots(points: pd.DataFrame, name: str, marker: dict[str, Any], **more: Any) -> go.Scattergl:
    return go.Scattergl(
        x=points["x"].to_numpy(np.float32),
        y=points["y"].to_numpy(np.float32),
        customdata=points.index.to_numpy(np.int32),
        hovertext=points["hover"].to_numpy(object),
        hoverinfo="text",
        mode="markers",
        name=name,
        marker=marker,
        **more,
    )


def _faded(points: pd.DataFrame, size: float) -> go.Scattergl:
    return go.Scattergl(
        x=points["x"].to_numpy(np.float32),
        y=points["y"].to_numpy(np.float32),
        mode="markers",
        marker={"size": size, "color": GREY, "opacity": 0.15},
        hoverinfo="skip",
        showlegend=False,
    )


def _by_rating(
    points: pd.DataFrame, scale: Scale, column: str, backwards: bool, size: float
) -> list[go.Scattergl]:
    bands = scale.banded()
    groups = points.groupby(bands.rating(bands.lean(points[column].to_numpy())))
    traces = []
    # The commonest rating goes underneath, or it would bury the others.
    for rating, rows in sorted(groups, key=lambda group: -len(group[1])):
        shade = (float(bands.lean(np.array(rating))) * (-1 if backwards else 1) + 1) / 2
        marker = {"size": size, "color": sample_colorscale(RATING_COLOURS, shade)[0]}
        place = bands.values().index(rating) + 1
        traces.append(_dots(rows, plain(bands.name(rating)), marker, opacity=0.8, legendrank=place))
    return traces


def _by_score(points: pd.DataFrame, colouring: str, size: float) -> list[go.Scattergl]:
    scored = points.dropna(subset="score").sort_values("score")
    ticks = ["fits", "mismatch"] if colouring == "mismatch" else ["usual", "surprising"]
    # Surprise comes as a percentile, of which only the top is worth a colour.
    calm, warm = (0.05, 0.5) if colouring == "mismatch" else (0.7, 0.9)
    marker = {
        "size": size,
        "color": scored["score"].to_numpy(np.float32),
        "colorscale": [[0, _CALM], [calm, _CALM], [warm, _WARM], [1, _ALARM]],
        "cmin": 0,
        "cmax": 1,
        "colorbar": {"thickness": 10, "len": 0.5, "tickvals": [0.02, 0.98], "ticktext": ticks},
    }
    unscored = {"size": size, "color": GREY, "symbol": "circle-open"}
    return [
        _dots(points[points["score"].isna()], "Not scored", unscored),
        _dots(scored, "", marker, opacity=0.8, showlegend=False),
    ]


def _attacked(attacks: pd.DataFrame, size: float) -> list[go.Scattergl]:
    """A line from each original to a cross where the model now puts its text."""
    traces = []
    colours = [SERIES_COLOURS[at] for at in (1, 5, 2, 6, 4, 3, 0)]
    for number, (attack, rows) in enumerate(attacks.groupby("attack")):
        colour, gaps = colours[number % len(colours)], np.full(len(rows), np.nan)
        x, y = (np.c_[rows[f"from_{axis}"], rows[axis], gaps].ravel() for axis in "xy")
        line = {"color": colour, "width": 1}
        shared = {"legendgroup": attack, "showlegend": False, "opacity": 0.5}
        traces.append(go.Scattergl(x=x, y=y, mode="lines", line=line, hoverinfo="skip", **shared))
        name = plain(f"After {attack_title(attack)}")
        hover = f"<b>{name}</b><br>" + _wrapped(rows["attacked_text"], _LONGEST_HOVER)
        cross = {"symbol": "x", "size": size + 3, "color": colour}
        ends = rows.assign(hover=hover).set_index("review")
        traces.append(_dots(ends, name, cross, legendgroup=attack))
    return traces


def _cluster_names(points: pd.DataFrame) -> list[dict[str, Any]]:
    """A name that would cover a larger cluster's is left out."""
    named, places = points[points["cluster"] != ""], points[["x", "y"]]
    centres = named.groupby("cluster")[["x", "y"]].median()
    room, shown = (places.max() - places.min()) * _NAME_SIZE, list[str]()
    for name in named["cluster"].value_counts().index:
        if not (centres.loc[shown] - centres.loc[name]).abs().lt(room).all(axis=1).any():
            shown.append(name)
    return [
        {
            "x": x,
            "y": y,
            "text": plain(name),
            "showarrow": False,
            "font": {"size": 12, "color": "#1f2933"},
            "bgcolor": "rgba(255,255,255,0.85)",
            "bordercolor": "rgba(120,130,140,0.5)",
            "borderpad": 2,
        }
        for name, x, y in centres.loc[shown].itertuples()
    ]
