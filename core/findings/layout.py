"""Lays points out on a plane by UMAP's method: neighbours attract, and random pairs repel.

umap-learn does the same, but compiles for two minutes on its first run. Here a step moves all
points at once, which NumPy does quickly. A place on the plane is a complex number.
"""

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

_NEIGHBOURS, _REPULSIONS, _STEPS = 15, 5, 300
# Neighbours are sought in this many principal components: the search is quadratic in the points.
_DIMENSIONS = 50
_MOST_FORCE, _FIRST_STEP = 4, 0.5


def lay_out(vectors: np.ndarray, seed: int) -> np.ndarray:
    """An x and a y for each vector."""
    # Copies would be each other's only neighbours, and drift off as islands.
    distinct, place = np.unique(vectors.astype(np.float32), axis=0, return_inverse=True)
    if len(distinct) < 3:
        return np.column_stack([place, place]).astype(np.float32)
    reduced = PCA(min(_DIMENSIONS, *distinct.shape), random_state=seed).fit_transform(distinct)
    graph, random = _neighbour_graph(reduced), np.random.default_rng(seed)
    points = (3 * (reduced[:, 0] + 1j * reduced[:, 1]) / reduced[:, 0].std()).astype(np.complex64)
    for step in np.linspace(_FIRST_STEP, 0, _STEPS, endpoint=False):
        drawn = random.random(graph.nnz, np.float32) < graph.data
        moved, near = graph.row[drawn], graph.col[drawn]
        own = points[moved]
        # With a closeness of 1 / (1 + distance²), these are the gradients of its cross-entropy.
        apart = own - points[near]
        forces = -4 * apart / (1 + np.abs(apart) ** 2)
        for others in random.integers(len(points), size=(_REPULSIONS, len(moved))):
            distance = np.abs(apart := own - points[others])
            push = 2 / ((0.001 + distance**2) * (1 + distance**2))
            forces += apart * np.minimum(push, _MOST_FORCE / (distance + 1e-9))
        x, y = (np.bincount(moved, part, len(points)) for part in (forces.real, forces.imag))
        points += step * (x + 1j * y)
    return np.column_stack([points.real, points.imag])[place]


def _neighbour_graph(points: np.ndarray) -> sparse.coo_array:
    """How strongly each pair is joined, from 0 to 1. A point's own ties have a fixed sum."""
    count = min(_NEIGHBOURS, len(points) - 1)
    distances, neighbours = NearestNeighbors(n_neighbors=count).fit(points).kneighbors()
    beyond_nearest = distances - distances[:, :1]
    reach = beyond_nearest.mean(axis=1, keepdims=True) + 1e-9
    for _ in range(20):
        ties = np.exp(-beyond_nearest / reach)
        reach *= np.log2(count) / ties.sum(axis=1, keepdims=True)
    rows = np.repeat(np.arange(len(points)), count)
    graph = sparse.csr_array((ties.ravel(), (rows, neighbours.ravel())), (len(points),) * 2)
    return (graph + graph.T - graph * graph.T).tocoo()
