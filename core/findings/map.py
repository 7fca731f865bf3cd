"""The stage that lays the audited model's activations out on a plane."""

import warnings

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

from starlint.core.errors import StarlintError
from starlint.core.models.run import Run
from starlint.core.store.tracker import Step

from .map_views import MOST_POINTS, SKETCH, TUNED, table_name

_NEIGHBOURS = 15
# Neighbours are sought in this many principal components: the search is quadratic in the points.
_DIMENSIONS = 50


def draw_map(run: Run, activations: np.ndarray, view: str = TUNED) -> None:
    """Writes the view's table, with `x` and `y` for each mapped review."""
    seed, kept = run.settings.seed, _kept(run)
    with run.tracker.stage("map"):
        inputs = (activations[kept], seed)
        found = run.cache.arrays("map-2", inputs, lambda: {"points": _project(*inputs)})
    points = pd.DataFrame(found["points"], index=run.reviews.index[kept], columns=["x", "y"])
    run.audit.write_table(table_name(view), points)


def sketch_map(run: Run, activations: np.ndarray) -> None:
    """A first map, of the two main directions. It takes a second, and `draw_map` replaces it."""
    if run.audit.names(table_name(TUNED)):
        return
    kept = _kept(run)
    places = PCA(2, random_state=0).fit_transform(activations[kept].astype(np.float32))
    points = pd.DataFrame(places, index=run.reviews.index[kept], columns=["x", "y"])
    points.attrs[SKETCH] = True
    run.audit.write_table(table_name(TUNED), points)


def _kept(run: Run) -> np.ndarray:
    scores = run.audit.table("scores")
    assert scores is not None
    return mapped_rows(scores.loc[run.reviews.index, "suspect"].to_numpy(), run.settings.seed)


def draw_view(run: Run, view: str = TUNED) -> None:
    """Maps one of the stored activations: "tuned", or "frozen-LAYER" from before fine-tuning."""
    stored = run.audit.arrays("activations")
    if stored is None:
        raise StarlintError(
            run.why_untrainable
            or "This audit has no activations to map. Run it to the end at standard effort first."
        )
    if view not in stored:
        raise StarlintError(f"There is no view {view!r} to map. Choose {', '.join(stored)}.")
    seconds = 30 + min(len(run.reviews), MOST_POINTS) / 600
    run.tracker.plan({"map": Step("Drawing the map", seconds)})
    draw_map(run, stored[view], view)


def mapped_rows(suspect: np.ndarray, seed: int, most: int = MOST_POINTS) -> np.ndarray:
    """Positions of every suspect, and of a random sample of the others up to `most` in all."""
    others = np.random.default_rng(seed).permutation(np.flatnonzero(~suspect))
    # However many suspects there are, they need ordinary reviews to stand out against.
    room = max(most - suspect.sum(), most // 2)
    return np.sort(np.concatenate([np.flatnonzero(suspect), others[:room]]))


def _project(vectors: np.ndarray, seed: int) -> np.ndarray:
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
        return umap.fit_transform(reduced)[place]
