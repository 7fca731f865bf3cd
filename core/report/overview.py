"""All that Summary draws above its table of findings, in a form that can be stored."""

import json
from dataclasses import dataclass
from typing import Any, Self

from starlint.core.analysis.summary import Analysis

from .brief import Answer, Brief, Quote, Step

_CHARTED_THEMES = 8


@dataclass(frozen=True)
class Overview:
    """What `Brief` has under these names, and one `chart` as Plotly's JSON."""

    headline: str
    answers: list[Answer]
    steps: list[Step]
    mismatches: str
    quotes: list[Quote]
    notes: list[str]
    chart: dict[str, Any]

    @classmethod
    def of(cls, analysis: Analysis) -> Self:
        brief = Brief(analysis)
        sentences = brief.headline, brief.answers, brief.steps, brief.mismatches
        return cls(*sentences, brief.quotes, brief.notes, _chart(analysis))


def _chart(analysis: Analysis) -> dict[str, Any]:
    # Plotly takes a second to import.
    from .charts.ratings import rating_histogram
    from .charts.themes import theme_sizes
    from .charts.timeline import over_time

    if (timeline := analysis.timeline).has_dates:
        subject = next(iter(timeline.subjects), None)
        figure = over_time(timeline, timeline.usual_period, subject, compact=True)
    elif analysis.themes["reviews"].any():
        figure = theme_sizes(analysis.themes.head(_CHARTED_THEMES))
    else:
        figure = rating_histogram(analysis.records["rating"].dropna(), analysis.scale)
    chart: dict[str, Any] = json.loads(figure.to_json())
    chart["layout"].pop("template", None)  # Whoever draws it has their own.
    return chart
