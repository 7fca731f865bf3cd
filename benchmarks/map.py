"""How well each of an audit's maps keeps its reviews' neighbours and their labelled themes.

python -m benchmarks.map AUDIT LABELS

LABELS is a CSV file whose `complaints` column joins each review's themes with "|". Its `row` column
says which review; without one, the lines are the reviews in order. Beside each map stands the
layout of release 0ac7a47, which is read from this repository's history. That release's map of
subjects was its layout of the untuned model.
"""

import argparse
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.manifold import trustworthiness
from sklearn.neighbors import NearestNeighbors

from starlint.core.jobs import runner
from starlint.core.map.layout import with_themes
from starlint.core.store.activations import encoded_reviews
from starlint.core.store.folder import AuditFolder
from starlint.core.store.maps import BY_SUBJECT, layer_views, possible_views, view_result
from starlint.core.store.results import ACTIVATIONS, SUBJECTS

NEIGHBOURS = 15
NO_SUBJECT = ["", "vague", "other", "general"]


def released_layout() -> Callable[[np.ndarray, int], np.ndarray]:
    command = ["git", "show", "0ac7a47:core/findings/layout.py"]
    names: dict[str, Any] = {}
    exec(subprocess.check_output(command, cwd=Path(__file__).parent), names)
    return names["lay_out"]


def labelled_themes(path: Path, audit: AuditFolder) -> pd.DataFrame:
    """Reviews × themes, for the reviews that have one."""
    labels = pd.read_csv(path, keep_default_na=False)
    rows = labels["row"] if "row" in labels else labels.index + 1
    themes = labels["complaints"].str.get_dummies().set_axis(rows).astype(bool)
    themes = themes.drop(columns=NO_SUBJECT, errors="ignore")
    reviews = audit.reviews()[["row"]].join(themes[themes.any(axis=1)], on="row", how="inner")
    return reviews.drop(columns="row")


def shared_theme(points: pd.DataFrame, themes: pd.DataFrame) -> float:
    """The share of a labelled review's nearest labelled ones that have one of its themes."""
    themes = themes[themes.index.isin(points.index)]
    search = NearestNeighbors(n_neighbors=NEIGHBOURS).fit(points.loc[themes.index].to_numpy())
    held = themes.to_numpy()
    return (held[search.kneighbors()[1]] & held[:, None]).any(axis=2).mean()


def vectors_of(audit: AuditFolder, view: str) -> pd.DataFrame:
    """What a view is meant to show. The subjects come without the pull of the themes."""
    if view != BY_SUBJECT:
        vectors = audit.results.array(ACTIVATIONS, view)
        return pd.DataFrame(vectors, encoded_reviews(audit), dtype=np.float32)
    stored = audit.results.read(SUBJECTS)
    unthemed = np.full(len(stored["reviews"]), -1)
    return pd.DataFrame(with_themes(stored["vectors"], unthemed), stored["reviews"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("audit", type=Path)
    parser.add_argument("labels", type=Path)
    arguments = parser.parse_args()
    audit, released = AuditFolder(arguments.audit), released_layout()
    started = time.process_time()
    runner.run(audit, "map")
    print(f"All maps: {time.process_time() - started:.1f} processor seconds")
    themes, titles = labelled_themes(arguments.labels, audit), layer_views(audit)

    def report(name: str, vectors: pd.DataFrame, points: pd.DataFrame) -> None:
        kept = trustworthiness(vectors, points.loc[vectors.index], n_neighbors=NEIGHBOURS)
        print(f"{name:50} trustworthiness {kept:.3f}, theme {shared_theme(points, themes):.3f}")

    def as_released(vectors: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(released(vectors.to_numpy(), audit.settings.seed), vectors.index)

    for view in possible_views(audit):
        points, title = audit.results.read(view_result(view)), titles.get(view, "Subjects")
        vectors = vectors_of(audit, view).loc[lambda all_, at=points.index: all_.index.isin(at)]
        report(f"{title}, UMAP", vectors, points)
        report(f"{title}, 0ac7a47's layout of the same vectors", vectors, as_released(vectors))


if __name__ == "__main__":
    main()
