"""The chart of the reviews over time."""

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from starlint.core.analysis.timeline import Timeline
from starlint.core.wording import period_name, shortened

from .style import BLUE, GREY, ORANGE, plain, styled

MEANING = (
    "Dots are averages, and the line is their level between steps. Shaded spans are incidents "
    "(the long ones only for the subject that is drawn), and dotted lines releases."
)
_SHADE = "rgba(224,123,57,0.12)"
_EDGE = "rgba(224,123,57,0.5)"
# More shaded spans than this cover the chart.
_MOST_SHADED = 6
# Labels nearer to each other than this share of the chart's width would touch.
_LABEL_GAP = 0.07


def over_time(
    timeline: Timeline, code: str, subject: str | None = None, compact: bool = False
) -> go.Figure:
    """The average, the number of ratings and one subject's reviews, one above the other.

    A click gives the period's line of `Timeline.by_period` as `point_index`, and `curve_number`
    is 0 for the subject's bars.

    Args:
        timeline: One that has dates.
        code: One of its `periods`.
        subject: One of its `subjects`.
        compact: Leave out the number of ratings, for a chart that is seen at a glance.
    """
    table = timeline.by_period(code, subject)
    starts, ends = table.index.start_time, table.index.end_time
    rows = {"Average rating": 5} | ({} if compact else {"Ratings": 2})
    rows |= {f"Reviews that raise “{plain(shortened(subject, 50))}”": 3} if subject else {}
    figure = make_subplots(
        len(rows),
        shared_xaxes=True,
        row_heights=list(rows.values()),
        vertical_spacing=0.14 if compact else 0.09,
    )
    shared = {
        "x": starts + (ends - starts) / 2,
        "hovertext": [period_name(period) for period in table.index],
        "customdata": table[["ratings", "share"]].to_numpy(float),
    }
    width = (ends - starts).total_seconds() * 850  # In milliseconds, less a gap.
    hover = "%{{hovertext}}: {}<extra></extra>".format
    figure.add_bar(
        y=table["raising"],
        width=width,
        visible=bool(subject),
        marker_color=ORANGE,
        hovertemplate=hover("%{y:,}, or %{customdata[1]:.1%} of the reviews"),
        row=len(rows),
        col=1,
        **shared,
    )
    if not compact:
        bars = {"marker_color": GREY, "hovertemplate": hover("%{y:,} ratings")}
        figure.add_bar(y=table["ratings"], width=width, row=2, col=1, **bars, **shared)
    figure.add_scatter(
        y=table["average"],
        mode="markers",
        marker={"color": BLUE, "size": 3 + 6 * (table["ratings"] / table["ratings"].max()) ** 0.5},
        hovertemplate=hover("%{y:.2f}, from %{customdata[0]:,} ratings"),
        **shared,
    )
    level = timeline.levels
    line = {"color": BLUE, "shape": "hv", "width": 2}
    figure.add_scatter(x=level.index, y=level, mode="lines", line=line, hoverinfo="skip")
    first, last = timeline.usual_span
    first, last = first.to_period(code).start_time, last.to_period(code).end_time
    _mark_events(figure, timeline, subject, (last - first) * _LABEL_GAP)
    for row, title in enumerate(rows, start=1):
        place = {"xref": "x domain", "yref": "y domain", "x": 0, "y": 1, "yanchor": "bottom"}
        figure.add_annotation(text=title, showarrow=False, xanchor="left", row=row, col=1, **place)
    figure = styled(figure, height=(130 if compact else 190) + 80 * len(rows))
    figure.update_layout(showlegend=False, hovermode="closest", margin_t=46)
    figure.update_xaxes(range=[first, last], fixedrange=True)
    return figure.update_yaxes(fixedrange=True, nticks=4)


def _mark_events(
    figure: go.Figure, timeline: Timeline, subject: str | None, gap: pd.Timedelta
) -> None:
    whole = {"xref": "x", "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    # Long incidents of several subjects would shade the whole chart.
    dated = (each for each in timeline.incidents if pd.notna(each.start))
    shaded = [each for each in dated if each.subject == subject or each.end - each.start < gap / 2]
    for each in shaded[:_MOST_SHADED]:
        end = each.end.to_period("M" if each.monthly else "D").end_time
        span = {"x0": each.start, "x1": end.ceil("D"), "fillcolor": _SHADE}
        figure.add_shape(type="rect", line={"width": 1, "color": _EDGE}, **span, **whole)
    labelled, raised = None, False
    for version, day in timeline.releases.items():
        if labelled is None or day - labelled > gap:
            # On a phone, near neighbours would touch in one row.
            raised = labelled is not None and day - labelled < 2 * gap and not raised
            line = {"color": GREY, "dash": "dot", "width": 1}
            figure.add_shape(type="line", x0=day, x1=day, line=line, **whole)
            label = {"text": plain(shortened(version, 10)), "font_size": 11, "opacity": 0.75}
            place = {
                "x": day,
                "y": 1,
                "yref": "paper",
                "yanchor": "bottom",
                "yshift": 16 + 12 * raised,
            }
            figure.add_annotation(showarrow=False, **label, **place)
            labelled = day
