import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

from starlint.core.findings.layout import lay_out


def test_groups_that_two_directions_cannot_part_lie_apart_and_a_seed_repeats():
    groups = np.repeat(np.arange(20), 20)
    vectors = 10 * np.eye(20)[groups] + np.random.default_rng(0).normal(size=(400, 20))

    def among_their_own(points):
        nearest = NearestNeighbors(n_neighbors=5).fit(points).kneighbors()[1]
        return (groups[nearest] == groups[:, None]).mean()

    points = lay_out(vectors, seed=0)
    assert among_their_own(points) > 0.97 > 0.8 > among_their_own(PCA(2).fit_transform(vectors))
    assert (lay_out(vectors, seed=0) == points).all()


@pytest.mark.parametrize("distinct", [1, 2, 3, 30])
def test_copies_share_a_place_however_few_vectors_differ(distinct):
    points = lay_out(np.tile(np.eye(30)[:distinct], (2, 1)), seed=0)
    assert np.isfinite(points).all()
    assert (points[:distinct] == points[distinct:]).all()
    assert len(np.unique(points, axis=0)) == distinct
