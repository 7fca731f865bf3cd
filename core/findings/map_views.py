"""The maps that an audit can show: the tuned model's, and a layer's from before fine-tuning."""

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from starlint.core.attacks.outcomes import attack_outcomes
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import ACTIVATIONS, FROZEN_MAPS, MAP, Result

from .clusters import name_clusters

TUNED, SKETCH = "tuned", "sketch"
MOST_POINTS = 50_000
# More lines than this hide the reviews that they join.
MOST_ATTACKS = 200
_PLACING_NEIGHBOURS = 5


def view_result(view: str) -> Result[pd.DataFrame]:
    return MAP if view == TUNED else FROZEN_MAPS.of(view)


def is_sketch(audit: AuditFolder, view: str) -> bool:
    points = audit.results.find(view_result(view))
    return points is not None and SKETCH in points.attrs


def view_names(audit: AuditFolder) -> dict[str, str]:
    """What each view that can be drawn is called, the tuned one first."""
    stored = set(audit.results.array_keys(ACTIVATIONS)) - {TUNED}
    layers = sorted((int(view.removeprefix("frozen-")) for view in stored), reverse=True)
    layer = audit.settings.layer or max(layers, default=None)
    tuned = {TUNED: "After fine-tuning" + f", layer {layer}" * bool(layer)}
    return tuned | {f"frozen-{at}": f"Before fine-tuning, layer {at}" for at in layers}


def mapped_reviews(audit: AuditFolder, view: str) -> pd.DataFrame | None:
    """The queue's lines that are on the map, most suspect first, with `x`, `y` and `cluster`."""
    points, queue = audit.results.find(view_result(view)), audit.queue()
    if points is None or queue is None:
        return None
    mapped = queue[queue.index.isin(points.index)].join(points)
    return mapped.assign(cluster=name_clusters(mapped))


def matching(points: pd.DataFrame, words: str) -> pd.Series:
    """Whether each review has all of the words in its text or product, in any letter case."""
    searched = (points["text"] + " " + points["product"]).str.lower()
    found = pd.Series(True, index=points.index)
    for word in words.lower().split():
        found &= searched.str.contains(word, regex=False)
    return found


def narrowed(points: pd.DataFrame, cluster: str | None, words: str) -> pd.DataFrame:
    inside = points[points["cluster"] == cluster] if cluster else points
    return inside[matching(inside, words)]


def mapped_attacks(audit: AuditFolder) -> pd.DataFrame | None:
    """Successful attacks at `x`, `y` on the tuned map, with their originals at `from_x`, `from_y`.

    They are placed on the finished map, so an attack that is run later needs no new one.
    """
    outcomes, points = attack_outcomes(audit), audit.results.find(view_result(TUNED))
    if outcomes is None or points is None:
        return None
    broken = outcomes[outcomes["succeeded"] & outcomes["review"].isin(points.index)]
    broken = broken.dropna(subset="activations").drop_duplicates(["attack", "review"])
    if broken.empty:
        return None
    broken = broken.groupby("attack").head(MOST_ATTACKS)
    mapped = audit.results.array(ACTIVATIONS, TUNED)[
        audit.reviews().index.get_indexer(points.index)
    ]
    places = place_among(np.vstack(broken["activations"]), mapped, points.to_numpy())
    placed = broken[["review", "attack", "attacked_text"]].assign(x=places[:, 0], y=places[:, 1])
    return placed.join(points.add_prefix("from_"), on="review")


def place_among(new: np.ndarray, mapped: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The median place of each new text's nearest mapped ones. A mean could land in a gap."""
    search = NearestNeighbors(n_neighbors=min(_PLACING_NEIGHBOURS, len(mapped)))
    search.fit(mapped.astype(np.float32))
    return np.median(points[search.kneighbors(new.astype(np.float32))[1]], axis=1)
