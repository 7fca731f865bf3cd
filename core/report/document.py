"""The report: one HTML file that needs no network and prints well."""

import json
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from starlint.core import wording
from starlint.core.analysis.comparison import Comparison
from starlint.core.analysis.summary import Analysis, CheckedFindings
from starlint.core.reviews.names import shown
from starlint.core.settings import Settings
from starlint.core.verdicts.log import DISPUTED, MISMATCH, UNCLEAR, cause_title

from . import claims, sentences
from .brief import Brief
from .charts import summary as charts
from .charts import timeline as timeline_charts
from .charts.themes import SIZES_MEANING, theme_sizes
from .replies import waiting_sentence
from .themes import size_sentence, themes_sentence

# How much of each table is shown, so that a section fits on a printed page.
_LISTED_PRODUCTS = 20
_LISTED_FINDINGS = 3
_LISTED_MISMATCHES = 6
_CHARTED_THEMES = 10
_STANDINGS = {
    MISMATCH: "Confirmed",
    UNCLEAR: "Suspect, read and found unclear",
    DISPUTED: "Suspect, on which readers disagree",
    "": "Suspect, not yet read",
}
_READERS = {
    "lean_words": "a model of single words and word pairs",
    "lean_frozen": "a language model as it comes",
    "lean_tuned": "the same language model, tuned on this file",
    "lean_judge": "a judge, which never saw this file's ratings",
    "lean_small_judge": "a second, smaller judge",
    "lean_multilingual": "a judge for languages other than English",
    "lean_as_is": "the auditor's own classifier",
    "lean_own": "the auditor's own predictions",
    "lean_one_word": "a list of plain words, for texts of one word",
    "lean_emoji": "a list of emoji, for texts without words",
    "lean_pretrained": "a model that was trained on other people's reviews",
}
_PAPER = go.layout.Template(
    layout={
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": "#1f2933"},
        "xaxis": {"automargin": True, "gridcolor": "#e4e7eb", "title_standoff": 10},
        "yaxis": {"automargin": True, "gridcolor": "#e4e7eb", "ticklabelstandoff": 6},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
    }
)


@dataclass(frozen=True)
class Report:
    """All that the report shows.

    Attributes:
        praise: A line for each theme of praise.
        all_groupings: Whether to show even the groupings in which nothing stands out.
        authors: Each record's author, or None to name nobody.
    """

    name: str
    created: datetime
    settings: Settings
    analysis: Analysis
    findings: CheckedFindings
    praise: pd.DataFrame
    comparison: Comparison | None
    all_groupings: bool
    authors: pd.Series | None

    def html(self) -> str:
        analysis = self.analysis
        templates = Environment(
            loader=FileSystemLoader(Path(__file__).parent),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.filters.update(
            shown=shown,
            counted=wording.counted,
            shortened=wording.shortened,
            rating=analysis.scale.name,
        )
        return templates.get_template("report.html.j2").render(
            analysis=analysis,
            audit=self,
            authors=self.authors,
            kinds=self._kinds(),
            brief=Brief(analysis),
            groupings=[g for g in analysis.groupings if len(g.notable) or self.all_groupings],
            comparison=self.comparison,
            waiting_sentence=waiting_sentence,
            size_sentence=size_sentence,
            examples=analysis.examples(_LISTED_MISMATCHES),
            sentences=sentences,
            claims=claims,
            themes_sentence=themes_sentence,
            products=analysis.affected_products.head(_LISTED_PRODUCTS),
            standings=_STANDINGS,
            cause_title=cause_title,
            readers=[reader for column, reader in _READERS.items() if column in analysis.reviews],
            scale=wording.scale_ends(analysis.scale),
            settings=asdict(self.settings),
            written=datetime.now(UTC),
            meanings=charts.MEANINGS
            | {"timeline": timeline_charts.MEANING, "themes": SIZES_MEANING},
            figures=_figures(analysis),
            plotly=get_plotlyjs(),
        )

    def _kinds(self) -> list[dict[str, Any]]:
        kinds = self.findings.counts.reset_index().to_dict("records")
        for kind in kinds:
            listed = self.findings.examples(kind["kind"], _LISTED_FINDINGS)
            kind["examples"] = listed.to_dict("records")
        return kinds


def _figures(analysis: Analysis) -> dict[str, Any]:
    figures = {}
    if analysis.themes["reviews"].any():
        figures["themes"] = theme_sizes(analysis.themes.head(_CHARTED_THEMES))
    if len(analysis.affected_products):
        figures["products"] = charts.product_shifts(analysis.affected_products)
    if (timeline := analysis.timeline).has_dates:
        subject = next(iter(timeline.subjects), None)
        figures["timeline"] = timeline_charts.over_time(timeline, timeline.usual_period, subject)
    if analysis.fragility is not None:
        figures["fragility"] = charts.attack_success(analysis.fragility)
    for figure in figures.values():
        figure.layout.template = _PAPER
    return {name: json.loads(figure.to_json()) for name, figure in figures.items()}
