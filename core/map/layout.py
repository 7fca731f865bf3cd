"""Lays vectors out on a plane with umap-learn, and places further ones on a finished layout.

UMAP is given exact neighbours and a first layout by PCA. It then runs the same code for inputs of
every size, so one compilation serves all later maps.
"""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy import sparse

from starlint.core.models.protocols import Arrays

# These four were chosen on the labelled themes of apps_english, restaurants and hotels.
_NEIGHBOURS = 30  # With 15, islands drift so far off that the rest of the map shrinks.
_MIN_DISTANCE = 0.3  # Lower packs an island too tightly to point at one review.
_REPULSION = 3  # With 1, islands touch, and trustworthiness is about 0.01 lower.
_THEME_PULL = 0.48  # Beside a unit vector. With 0.35 themes run together; 0.55 hides their kinship.
_DIMENSIONS = 64  # Neighbours are sought in these principal components, as the search is quadratic.
_LEAST_POINTS = 5  # Fewer have no neighbourhoods to keep.
_NUMBA = threading.Lock()  # Two threads in numba at once abort the process.


def lay_out(vectors: np.ndarray, seed: int) -> Arrays:
    """The `points`: an x and a y for each of the `vectors`. The same `seed` gives the same."""
    # Copies would be each other's only neighbours, and drift off as islands.
    distinct, place = np.unique(vectors.astype(np.float32), axis=0, return_inverse=True)
    if len(distinct) < _LEAST_POINTS:
        return {"points": np.column_stack([place % 2, place // 2]).astype(np.float32)}
    search = _NeighbourSearch(distinct, seed)
    # A tuned layer varies mostly along one axis. Started from that, its sides stay two thin lines.
    ranks = search.reduced[:, :2].argsort(axis=0, kind="stable").argsort(axis=0) / len(distinct)
    with _umap(search, ranks, seed) as umap:
        return {"points": umap.fit_transform(search.graph())[place]}


def place(new: np.ndarray, vectors: np.ndarray, points: np.ndarray, seed: int) -> Arrays:
    """The `points` that UMAP's `transform` gives further vectors. The layout does not move.

    Args:
        new: The vectors to place.
        vectors: Those that were laid out.
        points: Where they lie.
        seed: The layout's.
    """
    distinct, first = np.unique(vectors.astype(np.float32), axis=0, return_index=True)
    if len(distinct) < _LEAST_POINTS:
        return {"points": points[first][np.linalg.norm(new[:, None] - distinct, axis=2).argmin(1)]}
    search, layout = _NeighbourSearch(distinct, seed), points[first].astype(np.float32)
    with _umap(search, layout, seed) as umap:
        # A fitted UMAP can be stored only as a pickle, so it is rebuilt around the stored layout.
        umap.set_params(n_epochs=0).fit(search.graph()).set_params(n_epochs=None)
        umap.embedding_ = layout
        return {"points": umap.transform(search.graph(new))}


def with_themes(subjects: np.ndarray, themes: np.ndarray) -> np.ndarray:
    """Unit vectors of `subjects`, extended so that reviews of one theme lie closer together.

    Args:
        subjects: What each review is about.
        themes: The number of each review's main theme, or -1 if it has none.
    """
    centred = subjects.astype(np.float32) - subjects.mean(axis=0, dtype=np.float32)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-9)
    members = themes[:, None] == np.arange(themes.max() + 1)
    return np.hstack([centred, _THEME_PULL * members], dtype=np.float32)


def turned(points: np.ndarray, rising: np.ndarray | None = None) -> np.ndarray:
    """Rotates the `points` so that `rising` grows to the right, or else to lie wide."""
    centred = points - points.mean(axis=0)
    if rising is None:
        x, y = np.linalg.eigh(centred.T @ centred)[1][:, -1]
    else:
        x, y = centred.T @ (rising - rising.mean())
    cosine, sine = np.cos(angle := np.arctan2(y, x)), np.sin(angle)
    return (centred @ [[cosine, -sine], [sine, cosine]]).astype(np.float32)


def compile_umap() -> None:
    """Runs all of UMAP that a map needs, which leaves its machine code in numba's cache."""
    random = np.random.default_rng(0)
    for count in (100, 5000):  # Large layouts sort their points in another way.
        vectors = random.normal(size=(count, 4))
        place(vectors[:10] + 0.1, vectors, lay_out(vectors, 0)["points"], 0)


class _NeighbourSearch:
    def __init__(self, vectors: np.ndarray, seed: int) -> None:
        from sklearn.decomposition import PCA
        from sklearn.neighbors import NearestNeighbors

        self._pca = PCA(min(_DIMENSIONS, *vectors.shape), random_state=seed)
        self.reduced = self._pca.fit_transform(vectors)
        self.count = int(np.clip(len(vectors) // 10, _LEAST_POINTS - 2, _NEIGHBOURS))
        self._index = NearestNeighbors(n_neighbors=self.count).fit(self.reduced)

    def graph(self, new: np.ndarray | None = None) -> sparse.csr_matrix:
        """Distances to the nearest vectors: from the `new` ones, or else from each other."""
        asked = None if new is None else self._pca.transform(new.astype(np.float32))
        graph = self._index.kneighbors_graph(asked, mode="distance")
        graph.data += 1e-6  # A sparse matrix would drop a distance of 0.
        return graph.maximum(graph.T) if new is None else graph


@contextmanager
def _umap(search: _NeighbourSearch, start: np.ndarray, seed: int) -> Iterator[Any]:
    from umap import UMAP  # It takes seconds even when it is compiled.

    with _NUMBA, warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*precomputed metric")
        yield UMAP(
            search.count,
            metric="precomputed",
            init=np.ascontiguousarray(start, np.float32),
            min_dist=_MIN_DISTANCE,
            repulsion_strength=_REPULSION,
            random_state=seed,
            n_jobs=1,
            compatibility_layout=False,
        )
