"""The slow tests here are the only ones that run UMAP, so the suite compiles it once."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

import starlint
from starlint.core.jobs import map as map_stage
from starlint.core.jobs import runner
from starlint.core.map.layout import lay_out, place, turned, with_themes
from starlint.core.store import results


@pytest.mark.slow
def test_umap_draws_a_missing_map_and_then_parts_groups_repeats_and_places(audit, monkeypatch):
    """One test, so that two processes don't both load UMAP."""
    for path in audit.results.path.glob("map*.parquet"):
        path.unlink()
    opened = starlint.open_audit(audit.path)
    assert opened.lacks_maps
    assert opened.table("map")["row"].tolist() == sorted(opened.queue["row"])
    assert map_stage.is_compiled() and not opened.lacks_maps
    assert np.isfinite(opened.mapped_attacks()[["x", "y"]]).all(axis=None)

    # From now on an audit draws its own, and the same seed gives the same.
    drawn = audit.results.read(results.MAP)
    (audit.results.path / "map.parquet").unlink()
    monkeypatch.delenv("STARLINT_MAPS")
    runner.run(audit)
    assert audit.results.read(results.MAP).equals(drawn)

    groups = np.repeat(np.arange(20), 40)
    vectors = 10 * np.eye(20)[groups] + np.random.default_rng(0).normal(size=(800, 20))

    def nearest(points, asked=None):
        return groups[NearestNeighbors(n_neighbors=5).fit(points).kneighbors(asked)[1]]

    points, by_pca = lay_out(vectors, seed=0)["points"], PCA(2).fit_transform(vectors)
    assert (groups == nearest(points).T).mean() > 0.97 > 0.8 > (groups == nearest(by_pca).T).mean()
    assert (lay_out(vectors, seed=0)["points"] == points).all()
    placed = place(10 * np.eye(20), vectors, points := turned(points), seed=0)["points"]
    assert (np.arange(20) == nearest(points, placed).T).mean() > 0.95
    for distinct in (5, 12):
        points = lay_out(np.tile(np.eye(30)[:distinct], (2, 1)), seed=0)["points"]
        assert np.isfinite(points).all() and (points[:distinct] == points[distinct:]).all()


@pytest.mark.parametrize("distinct", [1, 2, 4])
def test_a_handful_of_vectors_get_a_place_each_and_copies_share_it(distinct):
    vectors = np.tile(np.eye(30)[:distinct], (2, 1))
    points = lay_out(vectors, seed=0)["points"]
    assert (points[:distinct] == points[distinct:]).all()
    assert len(np.unique(points, axis=0)) == distinct
    assert (place(vectors[:1] + 0.01, vectors, points, seed=0)["points"] == points[0]).all()


def test_praise_is_turned_to_the_right_and_distances_stay():
    points = np.array([[1.0, 5], [1, 3], [1, 1]])
    np.testing.assert_allclose(
        turned(points, np.array([-1, 0, 1])), [[-2, 0], [0, 0], [2, 0]], atol=1e-6
    )
    assert np.ptp(turned(points), axis=0) == pytest.approx([4, 0], abs=1e-6)


def test_a_theme_pulls_its_reviews_together():
    vectors = with_themes(np.eye(4), np.array([0, 0, 1, -1]))
    same, other, unthemed = np.linalg.norm(vectors[1:] - vectors[0], axis=1)
    assert same < unthemed < other
