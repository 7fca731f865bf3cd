"""The map of reviews. It takes the tables of `findings.map_views`."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from starlint.core.attacks.rates import attack_title
from starlint.core.reviews import Scale
from starlint.core.wording import shortened

from .style import GREY, RATING_COLOURS, SERIES_COLOURS, plain, styled

COLOURINGS = {
    "rating": "Rating",
    "theme": "Theme",
    "mismatch": "Mismatch score",
    "finding": "Kind of finding",
    "suggested_rating": "Suggested rating",
    "rde": "Surprise (RDE)",
    "dsa": "Surprise (DSA)",
}
_ALARM = "#c2255c"
_CALM, _WARM = RATING_COLOURS[2], RATING_COLOURS[1]
_LIGHT_LABELS = "#1f2933", "#59636e", "rgba(255,255,255,0.75)"
_DARK_LABELS = "#f1f0ec", "#b9bec5", "rgba(22,22,20,0.75)"
# All hovers travel to the browser, and a lasso sends its own back, so they share a budget.
_HOVER_BUDGET, _LONGEST_HOVER, _SHORTEST_HOVER = 4_000_000, 280, 80
# The width of a label's letter and the height of its line, as shares of the map's.
_LETTER_WIDTH, _LINE_HEIGHT, _LONGEST_LABEL = 0.008, 0.06, 36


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
    labels: pd.DataFrame,
    shown: np.ndarray | None = None,
    attacks: pd.DataFrame | None = None,
    dark: bool = False,
) -> go.Figure:
    """Points that are not `shown` fade out. Every review's point has its id as `customdata`."""
    size = float(np.interp(np.log10(len(points)), [2.5, 4.7], [8, 3]))
    vivid = points if shown is None else points[shown]
    vivid = vivid.assign(hover=_hovers(vivid, scale))
    traces = [] if shown is None else [_faded(points[~shown], size)]
    if colouring in ("rating", "suggested_rating"):
        traces += _by_rating(vivid, scale, colouring, size, opacity=0.8 if dark else 0.55)
    elif colouring in ("theme", "finding"):
        traces += _by_name(vivid, points[colouring], size)
    else:
        values = points[colouring] if colouring == "mismatch" else points[colouring].rank(pct=True)
        traces += _by_score(vivid.assign(score=values[vivid.index]), colouring, size)
    ring = {"symbol": "circle-open", "size": size + 7, "color": _ALARM, "line_width": 2}
    traces.append(_dots(vivid[vivid["suspect"]], "Suspect", ring))
    if attacks is not None:
        traces += _attacked(attacks, size)
    figure = styled(go.Figure(traces), height=490)
    figure.update_layout(
        annotations=_annotations(labels, points, dark),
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
        customdata=points.index.to_numpy(np.int32),
        mode="markers",
        marker={"size": size, "color": GREY, "opacity": 0.15},
        hoverinfo="none",
        showlegend=False,
    )


def _by_rating(
    points: pd.DataFrame, scale: Scale, column: str, size: float, opacity: float
) -> list[go.Scattergl]:
    bands = scale.banded()
    groups = points.groupby(bands.rating(bands.lean(points[column].to_numpy())))
    traces = []
    # The commonest rating goes underneath, or it would bury the others.
    for rating, rows in sorted(groups, key=lambda group: -len(group[1])):
        shade = (float(bands.lean(np.array(rating))) * scale.direction + 1) / 2
        marker = {"size": size, "color": sample_colorscale(RATING_COLOURS, shade)[0]}
        place = bands.values().index(rating) + 1
        traces.append(
            _dots(rows, plain(bands.name(rating)), marker, opacity=opacity, legendrank=place)
        )
    return traces


def _by_name(points: pd.DataFrame, names: pd.Series, size: float) -> list[go.Scattergl]:
    """The commonest names get a colour each."""
    coloured = names[names != ""].value_counts().index[: len(SERIES_COLOURS) - 1]
    own = names[points.index]
    rest = _dots(points[~own.isin(coloured)], "Others", {"size": size, "color": GREY}, opacity=0.3)
    return [rest] + [
        _dots(points[own == name], _label(name), {"size": size + 1, "color": colour})
        for name, colour in zip(coloured, SERIES_COLOURS, strict=False)
    ]


def _label(text: str) -> str:
    return plain(shortened(text, _LONGEST_LABEL))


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
        # A cross is no review, so a loop around it selects nothing.
        crosses = _dots(rows.assign(hover=hover), name, cross, legendgroup=attack)
        traces.append(crosses.update(customdata=None))
    return traces


def _annotations(labels: pd.DataFrame, points: pd.DataFrame, dark: bool) -> list[dict[str, Any]]:
    """A label that would cover a more important one is moved a line or two, or else left out."""
    width, height = points[["x", "y"]].max() - points[["x", "y"]].min()
    placed: list[tuple[float, float, float]] = []
    annotations = []
    for label in labels.itertuples():
        reach = min(len(label.text), _LONGEST_LABEL) * _LETTER_WIDTH * width / 2
        for lines in (0, 1, -1, 2, -2) if label.is_main else (0,):
            y = label.y + lines * _LINE_HEIGHT * height
            if all(
                abs(label.x - x) > reach + other or abs(y - at) > 0.9 * _LINE_HEIGHT * height
                for x, at, other in placed
            ):
                placed.append((label.x, y, reach))
                annotations.append(_annotation(label.text, label.x, y, label.is_main, dark))
                break
    return annotations


def _annotation(text: str, x: float, y: float, is_main: bool, dark: bool) -> dict[str, Any]:
    main, other, ground = _DARK_LABELS if dark else _LIGHT_LABELS
    return {
        "x": x,
        "y": y,
        "text": _label(text),
        "showarrow": False,
        "font": {"size": 12, "color": main, "weight": 600}
        if is_main
        else {"size": 11, "color": other},
        "bgcolor": ground,
        "bordercolor": "rgba(120,130,140,0.5)" if is_main else None,
        "borderpad": 2,
    }
