"""Hands a job's results to the dashboard and to the user, as soon as there are any."""

from dataclasses import asdict

import pandas as pd

from starlint.core.models.quality import held_out_quality
from starlint.core.models.run import Run
from starlint.core.ranking.reasons import score_reviews
from starlint.core.store import files
from starlint.core.store.folder import SUMMARY_FILE

from .queue import write_queue


def publish_queue(
    run: Run, opinions: pd.DataFrame, surprise: pd.DataFrame | None = None, backwards: bool = False
) -> None:
    scale = run.audit.reading.scale
    scores = score_reviews(run.reviews["rating"], scale, opinions, surprise, backwards)
    run.audit.write_table("scores", scores)


def publish_summary(run: Run, backwards: bool) -> None:
    """Writes `queue.csv`, `skipped.csv` and `summary.json`, once the ranking is final."""
    queue, predictions, reading = (
        run.audit.queue(),
        run.audit.table("predictions"),
        run.audit.reading,
    )
    assert queue is not None
    write_queue(run.audit, queue)
    if run.cache.mended:
        run.notes.append("Part of the cache was damaged, and was computed again. Nothing is lost.")
    summary = reading.describe() | {
        "files": list(reading.files),
        "digest": reading.digest,
        "suspects": int(queue["suspect"].sum()),
        "backwards": backwards,
        "left_out": run.why_untrainable,
        "notes": [*reading.notes, *dict.fromkeys(run.notes)],
        "settings": asdict(run.settings),
        "models": run.models,
        "held_out": None
        if predictions is None
        else asdict(held_out_quality(predictions, reading.scale)),
        "seconds": run.tracker.seconds,
    }
    files.write_json(run.audit.path / SUMMARY_FILE, summary)
