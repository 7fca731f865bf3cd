"""An audit's stored maps: one of the reviews' subjects, and one for each layer of the model."""

import pandas as pd

from .folder import AuditFolder
from .keys import digest
from .results import ACTIVATIONS, MAP, MAPS, PLACED_ATTACKS, SUBJECTS, THEME_LIST, Result

BY_SUBJECT, TUNED = "subjects", "tuned"
MOST_ATTACKS = 200  # More lines than this hide the reviews that they join.
ATTACK_KEYS = ["review", "attack", "attacked_text"]


def view_result(view: str) -> Result[pd.DataFrame]:
    """Where the map of a `view` is stored: `BY_SUBJECT`, or a key of the activations."""
    return MAP if view == TUNED else MAPS.of(view)


def layer_views(audit: AuditFolder) -> dict[str, str]:
    """The title of each view of the model's activations, from the first step to the last."""
    if not (stored := audit.results.array_keys(ACTIVATIONS)):
        return {}
    frozen, tuned = (
        sorted(int(key.removeprefix(kind)) for key in stored if key.startswith(kind))
        for kind in ("frozen-", "tuned-")
    )
    audited = f"Layer {audit.settings.layer or frozen[-1]}"
    if audit.settings.as_is:
        earlier = [layer for layer in frozen if layer < (audit.settings.layer or frozen[-1])]
        return {f"frozen-{layer}": f"Layer {layer}" for layer in earlier} | {TUNED: audited}
    steps = {f"tuned-{layer}": f"Layer {layer}" for layer in tuned}
    return {f"frozen-{frozen[-1]}": "Untuned"} | steps | {TUNED: audited}


def possible_views(audit: AuditFolder) -> list[str]:
    """The views for which the `audit` has vectors."""
    layers = list(layer_views(audit))
    return [BY_SUBJECT, *layers] if layers or audit.results.has(SUBJECTS) else []


def themes_digest(audit: AuditFolder) -> str:
    """Names the list of themes, by which the map of subjects is pulled together."""
    return digest(audit.results.find(THEME_LIST))


def attacks_to_place(outcomes: pd.DataFrame | None, mapped: pd.Index) -> pd.DataFrame | None:
    """The first successes of each attack among the `outcomes`, on the `mapped` reviews."""
    if outcomes is None or "activations" not in outcomes:
        return None
    broken = outcomes[outcomes["succeeded"] & outcomes["review"].isin(mapped)]
    broken = broken.dropna(subset="activations").drop_duplicates(["attack", "review"])
    return broken.groupby("attack").head(MOST_ATTACKS) if len(broken) else None


def placed_attacks(audit: AuditFolder, outcomes: pd.DataFrame | None) -> pd.DataFrame | None:
    """Those of the `outcomes` that have a place, `x` and `y`, on the tuned model's map.

    Their originals lie at `from_x` and `from_y`.
    """
    places, points = audit.results.find(PLACED_ATTACKS), audit.results.find(MAP)
    if places is None or points is None or outcomes is None:
        return None
    placed = places.merge(outcomes[ATTACK_KEYS].drop_duplicates())
    return placed.join(points.add_prefix("from_"), on="review") if len(placed) else None
