"""Triage's lists in words: the table's rows, an auditor's progress, and the log."""

from html import escape
from typing import Any

import pandas as pd

from starlint.core.findings.kinds import KINDS
from starlint.core.reviews import Scale
from starlint.core.verdicts.log import DISPUTED, MISMATCH, cause_title, verdict_titles
from starlint.core.verdicts.view import ANY, NO_VERDICT, QueueView

_SOURCES = {
    "triage": "Triage",
    "sample": "Random sample",
    "carried": "Earlier export",
    "replies": "Replies",
}


def verdict_choices(kind: str) -> dict[str, str]:
    """The verdicts by which a list of this kind of finding can be narrowed, with their titles."""
    unspecific = {NO_VERDICT: "No verdict", ANY: "Any verdict"}
    return unspecific | verdict_titles(kind) | {DISPUTED: "Disputed"}


def progress_line(view: QueueView) -> str:
    """How far the auditor has got, as HTML."""
    progress = view.progress
    parts = [
        f"<b>{progress.listed:,}</b> listed",
        f"<b>{progress.checked:,}</b> checked",
        f"<b>{progress.confirmed:,}</b> confirmed",
    ]
    if view.kind == MISMATCH:
        noun = "suspect" if progress.suspects == 1 else "suspects"
        parts.insert(1, f"<b>{progress.suspects:,}</b> {noun} to check")
    if latest := progress.latest.latest:
        dots = "".join('<span class="real">●</span>' if real else "○" for real in latest)
        advice = ": a good place to stop" if progress.latest.is_low else ""
        parts.append(f'{progress.latest.sentence}{advice} <span aria-hidden="true">{dots}</span>')
    return " · ".join(parts)


def explain_empty(view: QueueView) -> str:
    """Why nothing is listed, and what to do about it."""
    if view.wanted == NO_VERDICT and len(view.order):
        return "Every review in this list has a verdict. Choose “Any verdict” above to see them."
    return "No review passes these filters. Loosen them above."


def table_columns(kind: str, sort: str, wanted: str) -> list[str]:
    """The table's headings, for a list of this `kind` and `sort` with the `wanted` verdict."""
    columns = ["Rated", "Suggests", "Chance"] if kind == MISMATCH else ["Rated", "Group"]
    columns += [sort.upper()] if sort in ("dsa", "rde") else []
    return columns + (["Review"] if wanted == NO_VERDICT else ["Review", "Verdict"])


def table_lines(view: QueueView, count: int) -> list[Any]:
    """The first `count` listed reviews as named tuples, with `review` and `verdict` in words."""
    rows = view.queue.iloc[view.listed[:count]]
    verdicts = view.verdicts.map(verdict_choices(view.kind)).reindex(rows.index, fill_value="")
    return list(rows.assign(review=rows.index, verdict=verdicts).itertuples())


def below_table(view: QueueView, shown: int) -> str:
    """What to say under a table that has `shown` rows."""
    if not shown:
        return explain_empty(view)
    further = len(view.listed) - shown
    return f"{further:,} more follow as you check these. The download holds all." if further else ""


def table_row(row: Any, columns: list[str], scale: Scale) -> dict[str, Any]:
    """The `html` of one of the `table_lines`."""
    day = "" if pd.isna(row.date) else f"{row.date:%Y-%m-%d}"
    reason = row.reason if "Group" in columns else ""
    origin = " · ".join(filter(None, [f"Row {row.row}", row.product, day, reason]))
    group = getattr(row, "group", None)
    cells = {
        "Rated": scale.name(row.rating),
        "Suggests": "Unread" if row.unread else scale.name(row.suggested_rating),
        "Chance": "" if row.unread else f"{row.mismatch:.0%}",
        "Group": "" if pd.isna(group) else f"{group:,}",
        "DSA": "" if pd.isna(row.dsa) else f"{row.dsa_percentile:.0f}%",
        "RDE": "" if pd.isna(row.rde) else f"{row.rde_percentile:.0f}%",
        "Verdict": row.verdict,
    }
    review = (
        f'<td class="wide"><div class="review" dir="auto">{escape(row.text)}</div>'
        f'<div class="faint">{escape(origin)}</div></td>'
    )
    html = (f"<td>{escape(cells[name])}</td>" if name in cells else review for name in columns)
    return {"html": f'<td><input type="checkbox" aria-label="Row {row.row}"></td>{"".join(html)}'}


def log_in_words(log: pd.DataFrame) -> pd.DataFrame:
    """Lines of `Audit.log`, as the dashboard shows them."""
    shown = log.assign(
        verdict=[verdict_titles(line.kind)[line.verdict] for line in log.itertuples()],
        kind=log["kind"].map(lambda name: KINDS[name].title if name in KINDS else name.title()),
        cause=log["cause"].map(cause_title),
        source=log["source"].map(_SOURCES),
        when=log["when"].str[:16].str.replace("T", " "),
        undone=log["undone"].notna(),
    )
    names = {"corrected_rating": "should be", "rating": "rated", "text": "review"}
    order = ["when", "who", "row", "rating", "verdict", "corrected_rating", "undone", "text"]
    shown = shown[[*order, "cause", "note", "kind", "source"]]
    return shown.rename(columns=names).rename(columns=str.capitalize)
