"""Maps by PCA, for the tests that need points but not UMAP, whose compilation takes minutes."""

from contextlib import contextmanager

import numpy as np
import pytest
from sklearn.decomposition import PCA

from starlint.core.jobs import map as map_stage
from starlint.core.jobs import runner


@contextmanager
def plain_maps():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(map_stage, "_compile", lambda: None)
        patch.setattr(map_stage, "lay_out", by_pca)
        patch.setattr(map_stage, "place", at_the_nearest)
        yield


def draw_plain_maps(audit):
    with plain_maps(), runner.runtime_for(audit) as runtime:
        map_stage.draw_maps(runtime, audit)


def by_pca(vectors, seed):
    return {"points": PCA(2, random_state=seed).fit_transform(vectors.astype(np.float32))}


def at_the_nearest(new, vectors, points, seed):
    distances = np.linalg.norm(new[:, None].astype(np.float32) - vectors, axis=2)
    return {"points": points[distances.argmin(axis=1)]}
