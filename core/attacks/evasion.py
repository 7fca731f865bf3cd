"""The stage in which one attack runs twice on the same reviews: blind to a detector, and not."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.models.audited import AuditedModel
from starlint.core.models.runtime import Runtime
from starlint.core.models.victim import Predictions
from starlint.core.progress import part
from starlint.core.store.tracker import Step
from starlint.core.surprise.evaluation import threshold

from .detector_suite import Guard
from .recipes import build_recipe, recipe_key
from .search import Recipe, search
from .target import Target

_REVIEWS_PER_PIECE = 25
_TOKENS_PER_SECOND = 25


@dataclass(frozen=True)
class _Evader:
    model: AuditedModel
    attack: str
    seed: int
    recipe_key: list[object]
    detector: str
    limit: float
    guard: Guard = field(compare=False)
    """Fitted on what `model` computes; `limit` is its score on the clean reviews."""

    @cached_property
    def _recipe(self) -> Recipe:
        return build_recipe(self.attack, self.seed)

    def _shortfall(self, texts: list[str], predictions: Predictions) -> np.ndarray:
        return self.guard.alarm(self.detector, texts, predictions) - self.limit

    def attempt(self, piece: pd.DataFrame, adaptive: bool) -> pd.DataFrame:
        victim, shortfall = self.model.victim, self._shortfall
        outcomes = search(victim, piece, self._recipe, shortfall=shortfall if adaptive else None)
        unnoticed = outcomes["succeeded"].to_numpy(copy=True)
        if not adaptive and unnoticed.any():
            texts = outcomes.loc[unnoticed, "attacked_text"].tolist()
            unnoticed[unnoticed] = shortfall(texts, victim.read(texts)) <= 0
        return outcomes.assign(adaptive=adaptive, unnoticed=unnoticed)


def evade_detector(
    runtime: Runtime,
    target: Target,
    guard: Guard,
    targets: pd.DataFrame,
    clean: pd.DataFrame,
    attack: str,
    detector: str,
    false_positive_rate: float,
) -> pd.DataFrame:
    """Both outcomes, with `adaptive` and whether each went `unnoticed`."""
    seconds = 30 + targets["tokens"].sum() / _TOKENS_PER_SECOND
    runtime.tracker.plan({"evasion": Step("Attacking the model and its detector", seconds)})
    with runtime.tracker.stage("evasion") as progress:
        usual = guard.score(clean["model_text"].tolist(), clean["side"].to_numpy())
        if detector not in usual:
            raise StarlintError(f"{' '.join(guard.panel.notes)} Choose another detector to evade.")
        limit = threshold(usual[detector].to_numpy(), false_positive_rate)
        recipe = recipe_key(attack, target.seed, None)
        evader = _Evader(target.model, attack, target.seed, recipe, detector, limit, guard)
        tables = []
        for adaptive in (False, True):
            done = part(progress, adaptive / 2, (adaptive + 1) / 2)
            for start in range(0, len(targets), _REVIEWS_PER_PIECE):
                piece = targets[start : start + _REVIEWS_PER_PIECE][["model_text", "side"]]
                tables.append(runtime.cache.table(evader.attempt, piece, adaptive))
                done((start + len(piece)) / len(targets))
    outcomes = pd.concat(tables, ignore_index=True)
    return outcomes.assign(detector=detector, false_positive_rate=false_positive_rate)
