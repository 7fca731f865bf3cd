"""The queue as a table, with one verdict for all the rows that are ticked."""

from dataclasses import replace
from functools import partial
from html import escape
from typing import Any

import pandas as pd

from starlint.core.judging.verdicts import DISPUTED, MISMATCH, verdict_titles
from starlint.core.judging.view import NOT_JUDGED, QueueView
from starlint.core.reviews import Scale
from starlint.pages.shared.presses import Json, Wants
from starlint.pages.shared.verdict_panel import entry, verdict_panel
from starlint.pages.triage_progress import explain_empty, progress_line

_MOST_ROWS = 500


def show_table(view: QueueView, listing: Any, sort: str) -> None:
    columns = ["Rated", "Suggests", "Chance"] if view.kind == MISMATCH else ["Rated", "Group"]
    columns += [sort.upper()] if sort in ("dsa", "rde") else []
    columns += ["Review"] if view.wanted == NOT_JUDGED else ["Review", "Verdict"]
    verdict_panel(
        view.audit,
        view.who,
        listing,
        partial(_rows, view, columns),
        kind=view.kind,
        columns=columns,
    )


def _rows(view: QueueView, columns: list[str], wants: Wants) -> Json:
    view = replace(view)
    rows, scale = view.queue.iloc[view.listed[:_MOST_ROWS]], view.audit.scale
    titles = verdict_titles(view.kind) | {DISPUTED: "Disputed"}
    rows = rows.assign(
        review=rows.index,
        proposal=view.proposals(rows.index),
        verdict=view.verdicts.map(titles).reindex(rows.index, fill_value=""),
    )
    entries = [
        entry(wants, [row.review], row.proposal, row.verdict, partial(_row, row, columns, scale))
        for row in rows.itertuples()
    ]
    further = len(view.listed) - len(rows)
    more = f"{further:,} more follow as you judge these. The download holds all." if further else ""
    empty = more if entries else explain_empty(view)
    return {"entries": entries, "progress": progress_line(view), "empty": empty}


def _row(row: Any, columns: list[str], scale: Scale) -> Json:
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
