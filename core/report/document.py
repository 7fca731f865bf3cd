"""The report: one HTML file that needs no network and prints well."""

import json
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from starlint.core import wording
from starlint.core.findings.overview import examples, kind_counts
from starlint.core.findings.personal_data import masked
from starlint.core.findings.stage import load_findings
from starlint.core.judging.causes import cause_title
from starlint.core.judging.verdicts import DISPUTED, MISMATCH, UNCLEAR
from starlint.core.reviews.names import shown
from starlint.core.store.folder import AuditFolder

from .brief import Brief
from .charts import summary as charts
from .comparison import usual_comparison
from .replies import replies_sentence
from .summary import CHARTED_PRODUCTS, Analysis
from .themes import themes_sentence

_LISTED_PRODUCTS, _LISTED_FINDINGS, _CHARTED_THEMES = 20, 3, 10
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


def write_report(audit: AuditFolder, authors: bool = False) -> str:
    """The report's HTML. Reviewers' names are in it only if `authors` says so."""
    analysis = Analysis.of(audit)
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
        masked=masked,
        rating=analysis.scale.name,
    )
    return templates.get_template("report.html.j2").render(
        analysis=analysis,
        audit=audit,
        authors=authors,
        kinds=_kinds(audit, audit.records()),
        brief=Brief(analysis),
        groupings=[each for each in analysis.groupings if len(each.notable) or audit.manifest.by],
        comparison=usual_comparison(audit),
        themes_sentence=themes_sentence,
        replies_sentence=replies_sentence,
        products=analysis.affected_products.head(_LISTED_PRODUCTS),
        standings=_STANDINGS,
        cause_title=cause_title,
        readers=[reader for column, reader in _READERS.items() if column in analysis.reviews],
        scale=wording.scale_ends(analysis.scale),
        settings=asdict(audit.settings),
        written=datetime.now(UTC),
        meanings=charts.MEANINGS,
        figures=_figures(analysis),
        plotly=get_plotlyjs(),
    )


def _kinds(audit: AuditFolder, records: pd.DataFrame) -> list[dict[str, Any]]:
    analysis = load_findings(audit)
    kinds = kind_counts(analysis).reset_index().to_dict("records")
    for kind in kinds:
        listed = examples(analysis, kind["kind"], _LISTED_FINDINGS).join(records, on="review")
        kind["examples"] = listed.to_dict("records")
    return kinds


def _figures(analysis: Analysis) -> dict[str, Any]:
    figures = {"matrix": charts.given_against_suggested(analysis.matrix)}
    if analysis.themes["reviews"].any():
        figures["themes"] = charts.theme_sizes(analysis.themes.head(_CHARTED_THEMES))
    if len(analysis.affected_products):
        figures["products"] = charts.product_shifts(
            analysis.affected_products.head(CHARTED_PRODUCTS)
        )
    if analysis.timeline is not None:
        figures["timeline"] = charts.mismatches_over_time(analysis.timeline).update_layout(
            height=250
        )
    if analysis.fragility is not None:
        figures["fragility"] = charts.attack_success(analysis.fragility)
    for figure in figures.values():
        figure.layout.template = _PAPER
    return {name: json.loads(figure.to_json()) for name, figure in figures.items()}
