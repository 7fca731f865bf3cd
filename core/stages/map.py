"""The stage that lays the audited model's activations out on a plane."""

import warnings

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from ..attacks.outcomes import attack_outcomes
from .run import Run

_NEIGHBOURS = 15


def draw_map(run: Run, activations: np.ndarray) -> None:
    """Writes `map` with a point for each review, and `map_attacks` for the successful attacks."""
    outcomes = attack_outcomes(run.audit)
    broken = pd.DataFrame() if outcomes is None else outcomes[outcomes["succeeded"]]
    vectors = np.vstack([activations, *broken.get("activations", [])])
    with run.tracker.stage("map"):
        inputs = (vectors, run.settings.seed)
        found = run.cache.arrays("map-1", inputs, lambda: {"points": _project(*inputs)})
    points = pd.DataFrame(found["points"], columns=["x", "y"])
    if len(broken):
        attacked = broken[["review", "attack", "typos", "attacked_text"]].reset_index(drop=True)
        run.audit.write_table(
            "map_attacks", attacked.join(points[len(activations) :].reset_index(drop=True))
        )
    run.audit.write_table("map", points[: len(activations)].set_axis(run.reviews.index))


def _project(vectors: np.ndarray, seed: int) -> np.ndarray:
    from umap import UMAP

    # Copies would be each other's only neighbours, and drift off as islands.
    distinct, place = np.unique(vectors.astype(np.float32), axis=0, return_inverse=True)
    # Exact neighbours take less time than compiling UMAP's approximate search does.
    search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, len(distinct) - 1)).fit(distinct)
    distances, neighbours = search.kneighbors(distinct)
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
        return umap.fit_transform(distinct)[place]
