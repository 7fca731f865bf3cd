"""The stage that lays the audited model's activations out on a plane."""

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.models.audited import audited_predictions
from starlint.core.models.runtime import Runtime
from starlint.core.store.activations import encoded_reviews, last_frozen
from starlint.core.store.files import Arrays
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import ACTIVATIONS, SCORES
from starlint.core.store.tracker import Step

from .clusters import name_clusters
from .layout import lay_out
from .map_views import MOST_POINTS, TUNED, view_result


def draw_map(runtime: Runtime, audit: AuditFolder, view: str | None = None) -> None:
    """Maps one of the stored activations, "tuned" or "frozen-LAYER", or else the usual two."""
    audited_predictions(audit)  # Says why, if there is no tuned model.
    stored = audit.results.array_keys(ACTIVATIONS)
    if view and view not in stored:
        raise StarlintError(f"There is no view {view!r} to map. Choose {', '.join(stored)}.")
    views, texts = [view] if view else _usual_views(audit), audit.reviews()["model_text"]
    seconds = 1 + len(views) * min(len(texts), MOST_POINTS) / 2500
    runtime.tracker.plan({"map": Step("Drawing the map", seconds)})
    with runtime.tracker.stage("map") as progress:
        for done, name in enumerate(views, start=1):
            reviews, activations = _mapped(audit, name)
            places = runtime.cache.arrays(_map_points, activations, audit.settings.seed)["points"]
            points = pd.DataFrame(places, reviews, ["x", "y"])
            if name != TUNED:
                points["cluster"] = name_clusters(points.join(texts))
            audit.results.write(view_result(name), points)
            progress(done / len(views))


def _usual_views(audit: AuditFolder) -> list[str]:
    return [last_frozen(audit.results.array_keys(ACTIVATIONS)), TUNED]


def _mapped(audit: AuditFolder, view: str) -> tuple[pd.Index, np.ndarray]:
    suspect = audit.results.read(SCORES)["suspect"][encoded_reviews(audit)]
    kept = mapped_rows(suspect.to_numpy(), audit.settings.seed)
    return suspect.index[kept], audit.results.array(ACTIVATIONS, view)[kept]


def mapped_rows(suspect: np.ndarray, seed: int, most: int = MOST_POINTS) -> np.ndarray:
    """Positions of every suspect, and of a random sample of the others up to `most` in all."""
    others = np.random.default_rng(seed).permutation(np.flatnonzero(~suspect))
    # However many suspects there are, they need ordinary reviews to stand out against.
    room = max(most - suspect.sum(), most // 2)
    return np.sort(np.concatenate([np.flatnonzero(suspect), others[:room]]))


def _map_points(vectors: np.ndarray, seed: int) -> Arrays:
    return {"points": lay_out(vectors, seed)}
