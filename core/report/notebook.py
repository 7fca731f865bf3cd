"""What a notebook shows for an `Audit`."""

from html import escape

from starlint.core.findings.overview import kind_counts
from starlint.core.findings.stage import load_findings
from starlint.core.store.folder import AuditFolder
from starlint.core.wording import counted


def notebook_summary(audit: AuditFolder) -> str:
    """HTML that quotes no review."""
    facts = f"{counted(audit.reading.usable_rows, 'review')}, {audit.settings.effort} effort"
    if skipped := audit.reading.rows - audit.reading.usable_rows:
        facts += f", {counted(skipped, 'row')} skipped"
    heading = f"<p><b>Audit of {escape(audit.name)}</b>: {facts}.</p>"
    if (summary := audit.summary()) is None:
        return f"{heading}<p>Its queue is not finished. Run it again to resume.</p>"
    counts = kind_counts(load_findings(audit))[["reviews", "remark"]].rename_axis(None)
    table = counts.astype({"reviews": "str"}).to_html(na_rep="–", border=0)
    return heading + table + "".join(f"<p>{escape(note)}</p>" for note in summary["notes"])
