"""The stage that lays the audited model's activations out on a plane."""

import warnings

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

from starlint.core.errors import StarlintError
from starlint.core.models.audited import audited_predictions
from starlint.core.models.runtime import Runtime
from starlint.core.store.files import Arrays
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import ACTIVATIONS, SCORES
from starlint.core.store.tracker import Step

from .map_views import MOST_POINTS, SKETCH, TUNED, view_result

_NEIGHBOURS = 15
# Neighbours are sought in this many principal components: the search is quadratic in the points.
_DIMENSIONS = 50


def draw_map(runtime: Runtime, audit: AuditFolder, view: str = TUNED) -> None:
    """Maps one of the stored activations: "tuned", or "frozen-LAYER" from before fine-tuning."""
    audited_predictions(audit)  # Says why, if there is no tuned model.
    if view not in (views := audit.results.array_keys(ACTIVATIONS)):
        raise StarlintError(f"There is no view {view!r} to map. Choose {', '.join(views)}.")
    reviews, activations = _mapped(audit, view)
    runtime.tracker.plan({"map": Step("Drawing the map", 30 + len(reviews) / 600)})
    with runtime.tracker.stage("map"):
        points = runtime.cache.arrays(_map_points, activations, audit.settings.seed)["points"]
    audit.results.write(view_result(view), pd.DataFrame(points, reviews, ["x", "y"]))


def sketch_map(audit: AuditFolder) -> None:
    """Writes a first map, of the two main directions. It takes a second; `draw_map` replaces it."""
    if audit.results.has(view_result(TUNED)):
        return
    reviews, activations = _mapped(audit, TUNED)
    places = PCA(2, random_state=0).fit_transform(activations.astype(np.float32))
    points = pd.DataFrame(places, reviews, ["x", "y"])
    points.attrs[SKETCH] = True
    audit.results.write(view_result(TUNED), points)


def _mapped(audit: AuditFolder, view: str) -> tuple[pd.Index, np.ndarray]:
    suspect = audit.results.read(SCORES)["suspect"].sort_index()
    kept = mapped_rows(suspect.to_numpy(), audit.settings.seed)
    return suspect.index[kept], audit.results.array(ACTIVATIONS, view)[kept]


def mapped_rows(suspect: np.ndarray, seed: int, most: int = MOST_POINTS) -> np.ndarray:
    """Positions of every suspect, and of a random sample of the others up to `most` in all."""
    others = np.random.default_rng(seed).permutation(np.flatnonzero(~suspect))
    # However many suspects there are, they need ordinary reviews to stand out against.
    room = max(most - suspect.sum(), most // 2)
    return np.sort(np.concatenate([np.flatnonzero(suspect), others[:room]]))


def _map_points(vectors: np.ndarray, seed: int) -> Arrays:
    from umap import UMAP

    # Copies would be each other's only neighbours, and drift off as islands.
    distinct, place = np.unique(vectors.astype(np.float32), axis=0, return_inverse=True)
    reduced = PCA(min(_DIMENSIONS, *distinct.shape), random_state=seed).fit_transform(distinct)
    # Exact neighbours take less time than compiling UMAP's approximate search does.
    search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, len(reduced) - 1)).fit(reduced)
    distances, neighbours = search.kneighbors(reduced)
    umap = UMAP(
        n_neighbors=search.n_neighbors,
        precomputed_knn=(neighbours, distances),
        init="pca",
        compatibility_layout=False,
        random_state=seed,
        n_jobs=1,
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"precomputed_knn\[2\]")
        return {"points": umap.fit_transform(reduced)[place]}
