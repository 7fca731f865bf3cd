"""The maps that an audit can show: the tuned model's, and a layer's from before fine-tuning."""

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from starlint.core.attacks.outcomes import attack_outcomes
from starlint.core.reviews import Scale
from starlint.core.store.activations import encoded_reviews
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import ACTIVATIONS, FROZEN_MAPS, MAP, Result
from starlint.core.wording import shortened

from .clusters import telling_words
from .kinds import KINDS
from .stage import load_findings
from .themes import review_themes

TUNED, SKETCH = "tuned", "sketch"
MOST_POINTS = 50_000
# More lines than this hide the reviews that they join.
MOST_ATTACKS = 200
_PLACING_NEIGHBOURS = 5
_MOST_THEME_LABELS, _READ_FOR_WORDS = 8, 400
# A theme or product is what selected reviews have in common from this share of them on.
_COMMON_SHARE = 0.3


def view_result(view: str) -> Result[pd.DataFrame]:
    return MAP if view == TUNED else FROZEN_MAPS.of(view)


def is_sketch(audit: AuditFolder, view: str) -> bool:
    points = audit.results.find(view_result(view))
    return points is not None and SKETCH in points.attrs


def frozen_views(audit: AuditFolder) -> dict[str, str]:
    """What each view from before fine-tuning is called, the last layer's first."""
    stored = set(audit.results.array_keys(ACTIVATIONS)) - {TUNED}
    layers = sorted((int(view.removeprefix("frozen-")) for view in stored), reverse=True)
    return {f"frozen-{layer}": f"Layer {layer} of {layers[0]}" for layer in layers}


def mapped_reviews(audit: AuditFolder, view: str) -> pd.DataFrame | None:
    """The queue's lines on the map, with `x`, `y`, `cluster` and their rarest `finding`."""
    points, queue = audit.results.find(view_result(view)), audit.queue()
    if points is None or queue is None:
        return None
    mapped = queue[queue.index.isin(points.index)].join(points)
    mapped = mapped.assign(cluster=mapped.get("cluster", ""), finding="")
    if audit.summary():
        findings = load_findings(audit).findings
        rarest_first = findings.groupby("kind")["kind"].transform("size").argsort(kind="stable")
        kinds = findings.iloc[rarest_first].drop_duplicates("review").set_index("review")["kind"]
        mapped["finding"] = kinds.map(lambda kind: KINDS[kind].title).reindex(
            mapped.index, fill_value=""
        )
    return mapped


def with_themes(audit: AuditFolder, points: pd.DataFrame) -> pd.DataFrame:
    """With each review's `theme`, as people have named it by now."""
    return points.assign(theme=review_themes(audit).reindex(points.index, fill_value=""))


def labels(points: pd.DataFrame, view: str, scale: Scale) -> pd.DataFrame:
    """Where to write what on the map, most important first: `x`, `y`, `text` and `is_main`."""
    if view == TUNED:
        tone = np.sign(points["lean"] * scale.direction)
        groups = [(tone.map({-1: "Reads as a complaint", 1: "Reads as praise"}), True)]
    else:
        groups = [(points["theme"], True), (points["cluster"], False)]
    lines = [
        (*_densest(points.loc[names == name, ["x", "y"]].to_numpy()), name, is_main)
        for names, is_main in groups
        for name in names[names != ""].value_counts().index[:_MOST_THEME_LABELS]
    ]
    return pd.DataFrame(lines, columns=["x", "y", "text", "is_main"])


def _densest(places: np.ndarray) -> np.ndarray:
    """The place with the nearest neighbours. A group's middle could lie in a gap."""
    some = places[:: max(1, len(places) // 500)]
    distances = np.linalg.norm(some[:, None] - some, axis=2)
    return some[np.quantile(distances, 0.4, axis=1).argmin()]


def narrowed(points: pd.DataFrame, enclosed: list[int], words: str) -> pd.DataFrame:
    """The reviews within a loop, if there is one, that have all the words in any letter case."""
    inside = points[points.index.isin(enclosed)] if enclosed else points
    for word in words.lower().split():
        searched = (inside["text"] + " " + inside["product"]).str.lower()
        inside = inside[searched.str.contains(word, regex=False)]
    return inside


def in_common(chosen: pd.DataFrame, points: pd.DataFrame, scale: Scale) -> str:
    """What sets some of the mapped reviews apart from the others, in a few sentences."""
    complaints = (chosen["lean"] * scale.direction < 0).mean()
    sentences = [
        f"{complaints:.0%} read as complaints, and they are rated {chosen['rating'].mean():.1f} on "
        f"average, against {points['rating'].mean():.1f} for the whole map."
    ]
    for column, claim in (("theme", "raise the theme"), ("product", "are about")):
        shares = chosen[column].value_counts(normalize=True).drop("", errors="ignore")
        if len(shares) and shares.iloc[0] >= max(
            _COMMON_SHARE, 1.5 * (points[column] == shares.index[0]).mean()
        ):
            sentences.append(f"{shares.iloc[0]:.0%} {claim} “{shortened(shares.index[0], 80)}”.")
    texts = points["model_text"].drop_duplicates().sample(frac=1, random_state=0)
    inside = pd.Series(texts.isin(chosen["model_text"]), dtype=int)
    read = inside.groupby(inside).head(_READ_FOR_WORDS)
    if words := telling_words(texts[read.index], read).get(1):
        sentences.append(f"Words that set them apart: {words}.")
    return " ".join(sentences)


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
        encoded_reviews(audit).get_indexer(points.index)
    ]
    places = place_among(np.vstack(broken["activations"]), mapped, points.to_numpy())
    placed = broken[["review", "attack", "attacked_text"]].assign(x=places[:, 0], y=places[:, 1])
    return placed.join(points.add_prefix("from_"), on="review")


def place_among(new: np.ndarray, mapped: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The median place of each new text's nearest mapped ones. A mean could land in a gap."""
    search = NearestNeighbors(n_neighbors=min(_PLACING_NEIGHBOURS, len(mapped)))
    search.fit(mapped.astype(np.float32))
    return np.median(points[search.kneighbors(new.astype(np.float32))[1]], axis=1)
