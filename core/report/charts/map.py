"""The map of reviews: points over a shading of their density, and the names for its regions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from PIL import Image, ImageColor
from plotly.colors import sample_colorscale

from starlint.core.analysis.map_views import ReviewMap, Selection
from starlint.core.reviews import Scale
from starlint.core.robustness.outcomes import attack_title
from starlint.core.wording import shortened

from .style import GREY, RATING_COLOURS, SERIES_COLOURS, plain

COLOURINGS = {
    "theme": "Theme",
    "rating": "Rating",
    "suggested_rating": "Suggested rating",
    "mismatch": "Mismatch score",
    "dsa": "Surprise (DSA)",
    "rde": "Surprise (RDE)",
    "finding": "Kind of finding",
}
# Neighbours in this list differ in hue, and each can be read on white and on black.
_NAMED_COLOURS = [
    *("#3b82c4", "#e07b39", "#2aa198", "#c2458a", "#c9a227", "#8a6fd1", "#5a9e3a"),
    *("#d9605a", "#2aa7d6", "#a9733f", "#b565c9", "#8fa32b", "#5c6fd8"),
]
_ALARM = "#c2255c"
_CALM, _WARM = RATING_COLOURS[2], RATING_COLOURS[1]
_HOVER_BUDGET = 4_000_000  # characters; all hovers travel to the browser
_LONGEST_HOVER = 280
_SHORTEST_HOVER = 80
_LONGEST_LABEL = 32
_MARGIN = 0.05  # of the points' span, on each side
_SHADING_CELLS = 400  # along each axis; the browser smooths them
_SHADING_OPACITY = 0.42  # where the points are densest


@dataclass(frozen=True)
class _Layer:
    """Points that share an entry in the legend."""

    reviews: pd.Index
    name: str
    marker: dict[str, Any]
    rank: int = 0


def review_map(
    drawn: ReviewMap, colouring: str | pd.Series, attacks: pd.DataFrame | None = None
) -> go.Figure:
    """The chart of a map. Every review's point has its id as `customdata`.

    Args:
        drawn: The map.
        colouring: One of `COLOURINGS`, or each review's name, number or date.
        attacks: Attacked texts, to be joined to their originals.
    """
    points = drawn.points.assign(hover=_hovers(drawn.points, drawn.scale))
    size = float(np.interp(np.log10(len(points)), [2, 3.3, 4.7], [9, 5, 2.5]))
    layers = _layers(drawn, colouring)
    traces = [
        _dots(
            points.loc[layer.reviews],
            layer.name,
            {"size": size, "opacity": 0.8} | layer.marker,
            showlegend=bool(layer.name),
            legendrank=layer.rank or 100,
        )
        for layer in layers
    ]
    ring = {"symbol": "circle-open", "size": size + 5, "color": _ALARM, "line_width": 1.5}
    traces.append(_dots(points[points["suspect"]], "Suspect", ring, meta="suspects"))
    if attacks is not None:
        traces += _attacked(attacks, size)
    low, high = points[["x", "y"]].min().to_numpy(), points[["x", "y"]].max().to_numpy()
    margin = _MARGIN * np.maximum(high - low, 1)
    x, y = np.column_stack([low - margin, high + margin]).tolist()
    shading = {"source": _shading(points, layers, x, y), "layer": "below", "sizing": "stretch"}
    corner = {"xref": "x", "yref": "y", "x": x[0], "y": y[1]}
    return go.Figure(traces).update_layout(
        images=[shading | corner | {"sizex": x[1] - x[0], "sizey": y[1] - y[0]}],
        xaxis={"visible": False, "range": x},
        yaxis={"visible": False, "range": y},
        margin={"l": 0, "r": 0, "t": 30, "b": 22},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemsizing": "constant"},
        showlegend=True,
        dragmode="lasso",
        hovermode="closest",
        hoverlabel_align="left",
    )


def map_labels(drawn: ReviewMap, by_theme: bool) -> list[dict[str, Any]]:
    """The names to write on a map, most important first, in their themes' colours if `by_theme`."""
    colours = _theme_colours(drawn.points) if by_theme else {}
    labels = drawn.labels()
    weight = np.sqrt(labels["reviews"] / labels["reviews"].max())
    return labels.assign(
        text=[plain(shortened(text, _LONGEST_LABEL)) for text in labels["text"]],
        size=np.where(labels["is_part"], 12, (12 + 5 * weight).round()),
        colour=[colours.get(theme, "") for theme in labels["theme"]],
    )[["x", "y", "text", "size", "colour", "is_part"]].to_dict("records")


def in_common(selection: Selection) -> str:
    """What sets a `selection` apart from the rest of the map, in a few sentences."""
    sentences = [
        f"{selection.complaints:.0%} are complaints, and they are rated {selection.rating:.1f} "
        f"on average, against {selection.rating_of_all:.1f} for the whole map."
    ]
    claims = {"theme": "have the main theme", "product": "are about"}
    for column, (name, share) in selection.shared.items():
        sentences.append(f"{share:.0%} {claims[column]} “{shortened(name, 80)}”.")
    return " ".join(sentences)


def _layers(drawn: ReviewMap, colouring: str | pd.Series) -> list[_Layer]:
    points = drawn.points
    if isinstance(colouring, pd.Series):
        values = colouring[points.index]
        return _by_name(values) if pd.api.types.is_string_dtype(values) else _by_range(values)
    if colouring == "theme":
        colours = _theme_colours(points)
        rest = _Layer(
            points.index[points["theme"] == ""], "No theme", {"color": GREY, "opacity": 0.5}
        )
        groups = points.groupby("theme").groups
        return [rest, *(_Layer(groups[name], "", {"color": colours[name]}) for name in colours)]
    if colouring in ("rating", "suggested_rating"):
        return _by_rating(points[colouring], drawn.scale)
    if colouring == "finding":
        return _by_name(points["finding"], "None")
    if colouring == "mismatch":
        colour_stops = [[0, _CALM], [0.05, _CALM], [0.5, _WARM], [1, _ALARM]]
        return _by_share(points["mismatch"], colour_stops, ["fits", "mismatch"])
    # Surprise comes as a percentile, of which only the top is worth a colour.
    colour_stops = [[0, _CALM], [0.7, _CALM], [0.9, _WARM], [1, _ALARM]]
    return _by_share(points[colouring].rank(pct=True), colour_stops, ["usual", "surprising"])


def _theme_colours(points: pd.DataFrame) -> dict[str, str]:
    """Each theme, the largest first, takes the colour that is used farthest from it."""
    regions = points[points["theme"] != ""].groupby("theme")[["x", "y"]]
    centres = regions.median().loc[regions.size().sort_values(ascending=False, kind="stable").index]
    colours: dict[str, str] = {}
    for name, centre in centres.iterrows():
        away = np.hypot(*(centres.loc[list(colours)] - centre).to_numpy().T)
        nearest = pd.Series(away, list(colours.values()), float).groupby(level=0).min()
        colours[name] = nearest.reindex(_NAMED_COLOURS, fill_value=np.inf).idxmax()
    return colours


def _by_rating(ratings: pd.Series, scale: Scale) -> list[_Layer]:
    bands, layers = scale.banded(), []
    groups = ratings.groupby(bands.rating(bands.lean(ratings.to_numpy()))).groups
    # The commonest rating goes underneath, or it would bury the others.
    for rating, reviews in sorted(groups.items(), key=lambda group: -len(group[1])):
        shade = (float(bands.lean(np.array(rating))) * scale.direction + 1) / 2
        marker = {"color": sample_colorscale(RATING_COLOURS, shade)[0]}
        rank = bands.values().index(rating) + 1
        layers.append(_Layer(reviews, plain(bands.name(rating)), marker, rank))
    return layers


def _by_name(names: pd.Series, rest: str = "Others") -> list[_Layer]:
    """The commonest names get a colour each."""
    coloured = names[names != ""].value_counts().index[: len(_NAMED_COLOURS)]
    return [_Layer(names.index[~names.isin(coloured)], rest, {"color": GREY, "opacity": 0.4})] + [
        _Layer(
            names.index[names == name], plain(shortened(name, _LONGEST_LABEL)), {"color": colour}, 1
        )
        for name, colour in zip(coloured, _NAMED_COLOURS, strict=False)
    ]


def _by_range(values: pd.Series) -> list[_Layer]:
    """Numbers or dates by their rank, so that one outlier does not take all the colours."""
    known = values.dropna().sort_values()
    form = "{:%Y-%m-%d}" if pd.api.types.is_datetime64_any_dtype(values) else "{:,.6g}"
    ends = known.iloc[[0, len(known) // 2, -1]] if len(known) else []
    return _by_share(values.rank(pct=True), "Viridis", [form.format(end) for end in ends], False)


def _by_share(
    shares: pd.Series, colours: Any, ticks: list[str], on_top: bool = True
) -> list[_Layer]:
    known = shares.dropna().sort_values() if on_top else shares.dropna()
    places = np.linspace(0.02, 0.98, len(ticks))
    marker = {
        "color": known.to_numpy(np.float32),
        "colorscale": colours,
        "cmin": 0,
        "cmax": 1,
        "colorbar": {"thickness": 10, "len": 0.4, "tickvals": places, "ticktext": ticks},
    }
    unknown = _Layer(shares.index[shares.isna()], "No value", {"color": GREY, "opacity": 0.3})
    return [unknown, _Layer(known.index, "", marker)]


def _shading(
    points: pd.DataFrame, layers: list[_Layer], x: list[float], y: list[float]
) -> Image.Image:
    """The points' density as opacity, in the mean colour of the points nearby."""
    from scipy.ndimage import gaussian_filter

    places = pd.concat([points.loc[layer.reviews, ["y", "x"]] for layer in layers]).to_numpy()
    colours = np.vstack([_colours_of(layer) for layer in layers])
    width = _SHADING_CELLS * np.interp(np.log10(len(points)), [2, 4.7], [0.024, 0.006])
    bounds = [(y[0], y[1]), (x[0], x[1])]

    def blurred(weights: np.ndarray | None) -> np.ndarray:
        counts = np.histogramdd(places, _SHADING_CELLS, bounds, weights=weights)[0]
        return gaussian_filter(counts[::-1], (width, width * 0.7))  # The chart is wider than tall.

    density = blurred(None)
    channels = [blurred(channel) / density.clip(1e-9) for channel in colours.T]
    full = np.quantile(density[density > density.mean()], 0.8) if np.ptp(density) else 1
    opacity = 255 * _SHADING_OPACITY * np.tanh(density / full) ** 0.8
    return Image.fromarray(np.dstack([*channels, opacity]).round().astype(np.uint8))


def _colours_of(layer: _Layer) -> np.ndarray:
    """The red, green and blue of each of the layer's points."""
    if isinstance(colour := layer.marker["color"], str):
        return np.tile(ImageColor.getrgb(colour), (len(layer.reviews), 1))
    steps = sample_colorscale(layer.marker["colorscale"], 33)
    return np.array([ImageColor.getrgb(step) for step in steps])[(32 * colour).round().astype(int)]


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


def _attacked(attacks: pd.DataFrame, size: float) -> list[go.Scattergl]:
    """A line from each original to a cross where the model now puts its text."""
    traces = []
    colours = [SERIES_COLOURS[at] for at in (1, 5, 2, 6, 4, 3, 0)]
    for number, (attack, rows) in enumerate(attacks.groupby("attack")):
        colour, gaps = colours[number % len(colours)], np.full(len(rows), np.nan)
        x, y = (np.c_[rows[f"from_{axis}"], rows[axis], gaps].ravel() for axis in "xy")
        line = {"color": colour, "width": 1}
        shared = {"legendgroup": attack, "showlegend": False, "opacity": 0.35}
        traces.append(go.Scattergl(x=x, y=y, mode="lines", line=line, hoverinfo="skip", **shared))
        name = plain(f"After {attack_title(attack)}")
        hover = f"<b>{name}</b><br>" + _wrapped(rows["attacked_text"], _LONGEST_HOVER)
        cross = {"symbol": "x", "size": size + 3, "color": colour}
        # A cross is no review, so a lasso around it selects nothing.
        crosses = _dots(rows.assign(hover=hover), name, cross, legendgroup=attack)
        traces.append(crosses.update(customdata=None))
    return traces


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
