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
from starlint.core.store.keys import code_digest
from starlint.core.store.tracker import Step
from starlint.core.surprise.catalogue import DETECTORS
from starlint.core.surprise.evaluation import threshold

from .detection_results import DetectionOptions
from .detector_suite import DetectorSuite
from .search import Recipe, build_recipe, recipe_key, search
from .target import Target

_REVIEWS_PER_PIECE = 25
_TOKENS_PER_SECOND = 25


@dataclass(frozen=True)
class _Evader:
    model: AuditedModel
    attack: str
    seed: int
    detector: str
    limit: float
    code: list[str]
    """Digests of what the attack and the detector load by name."""
    suite: DetectorSuite = field(compare=False)
    """Fitted on what `model` computes; `limit` is its score on the clean reviews."""

    @cached_property
    def _recipe(self) -> Recipe:
        return build_recipe(self.attack, self.seed)

    def _shortfall(self, texts: list[str], predictions: Predictions) -> np.ndarray:
        return self.suite.score_candidates(self.detector, texts, predictions) - self.limit

    def attempt(self, piece: pd.DataFrame, adaptive: bool) -> pd.DataFrame:
        victim, shortfall = self.model.victim, self._shortfall
        outcomes = search(victim, piece, self._recipe, shortfall=shortfall if adaptive else None)
        unnoticed = outcomes["succeeded"].to_numpy(copy=True)
        if not adaptive and unnoticed.any():
            texts = outcomes.loc[unnoticed, "attacked_text"].tolist()
            unnoticed[unnoticed] = shortfall(texts, victim.read(texts)) <= 0
        return outcomes.assign(adaptive=adaptive, unnoticed=unnoticed)


def evade_detector(
    runtime: Runtime, target: Target, suite: DetectorSuite, options: DetectionOptions
) -> pd.DataFrame:
    """Both attackers' outcomes, with `adaptive` and whether each went `unnoticed`."""
    attack, detector, rate = options.attack, str(options.evade), options.false_positive_rate
    attackable, clean = target.split()
    reviews = attackable[: options.reviews]
    seconds = 30 + reviews["tokens"].sum() / _TOKENS_PER_SECOND
    runtime.tracker.plan({"evasion": Step("Attacking the model and its detector", seconds)})
    with runtime.tracker.stage("evasion") as progress:
        usual = suite.score([detector], clean["model_text"].tolist(), clean["side"].to_numpy())
        if detector not in usual:
            raise StarlintError(f"{' '.join(suite.notes)} Choose another detector to evade.")
        limit = threshold(usual[detector].to_numpy(), rate)
        code = [*recipe_key(attack), code_digest(type(DETECTORS[detector].build()).__module__)]
        evader = _Evader(target.model, attack, target.seed, detector, limit, code, suite)
        tables = []
        for adaptive in (False, True):
            done = part(progress, adaptive / 2, (adaptive + 1) / 2)
            for start in range(0, len(reviews), _REVIEWS_PER_PIECE):
                piece = reviews[start : start + _REVIEWS_PER_PIECE][["model_text", "side"]]
                tables.append(runtime.cache.table(evader.attempt, piece, adaptive))
                done((start + len(piece)) / len(reviews))
    return pd.concat(tables, ignore_index=True).assign(detector=detector, false_positive_rate=rate)
