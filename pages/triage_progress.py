"""How far an auditor has got with a list, in words."""

from starlint.core.judging.verdicts import MISMATCH
from starlint.core.judging.view import NOT_JUDGED, QueueView


def progress_line(view: QueueView) -> str:
    """As HTML."""
    progress = view.progress
    parts = [
        f"<b>{progress.listed:,}</b> listed",
        f"<b>{progress.judged:,}</b> judged",
        f"<b>{progress.confirmed:,}</b> confirmed",
    ]
    if view.kind == MISMATCH:
        noun = "suspect" if progress.suspects == 1 else "suspects"
        parts.insert(1, f"<b>{progress.suspects:,}</b> {noun} to judge")
    if latest := progress.latest.latest:
        dots = "".join('<span class="real">●</span>' if real else "○" for real in latest)
        advice = ": a good place to stop" if progress.latest.running_dry else ""
        parts.append(f'{progress.latest.sentence}{advice} <span aria-hidden="true">{dots}</span>')
    return " · ".join(parts)


def explain_empty(view: QueueView) -> str:
    if view.wanted == NOT_JUDGED and len(view.order):
        return "Every review in this list has a verdict. Choose “Any verdict” above to see them."
    return "No review passes these filters. Loosen them above."
