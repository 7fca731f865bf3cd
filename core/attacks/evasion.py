"""The stage in which one attack runs twice on the same reviews: blind to a detector, and not."""

from functools import partial

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.models.audited import audited_key, audited_model
from starlint.core.models.run import Run
from starlint.core.models.victim import Predictions
from starlint.core.progress import part
from starlint.core.store.tracker import Step
from starlint.core.surprise.evaluation import threshold

from .detector_suite import Guard
from .outcomes import table_name
from .recipes import build_recipe, recipe_key
from .search import search

_REVIEWS_PER_PIECE = 25
_TOKENS_PER_SECOND = 25


def evade_detector(
    run: Run,
    guard: Guard,
    targets: pd.DataFrame,
    clean: pd.DataFrame,
    attack: str,
    detector: str,
    false_positive_rate: float,
) -> None:
    """Writes `evasion-…`: both outcomes, with `adaptive` and whether each went `unnoticed`."""
    seconds = 30 + targets["tokens"].sum() / _TOKENS_PER_SECOND
    run.tracker.plan({"evasion": Step("Attacking the model and its detector", seconds)})
    with run.tracker.stage("evasion") as progress:
        usual = guard.score(clean["model_text"].tolist(), clean["side"].to_numpy())
        if detector not in usual:
            raise StarlintError(f"{' '.join(guard.panel.notes)} Choose another detector to evade.")
        limit = threshold(usual[detector].to_numpy(), false_positive_rate)
        victim, recipe = audited_model(run), build_recipe(attack, run.settings.seed)
        key = (audited_key(run), recipe_key(attack, run.settings.seed, None), detector, limit)

        def shortfall(texts: list[str], found: Predictions) -> np.ndarray:
            return guard.alarm(detector, texts, found) - limit

        def attempt(piece: pd.DataFrame, adaptive: bool) -> pd.DataFrame:
            outcomes = search(victim, piece, recipe, shortfall=shortfall if adaptive else None)
            unnoticed = outcomes["succeeded"].to_numpy(copy=True)
            if not adaptive and unnoticed.any():
                texts = outcomes.loc[unnoticed, "attacked_text"].tolist()
                unnoticed[unnoticed] = shortfall(texts, victim.read(texts)) <= 0
            return outcomes.assign(adaptive=adaptive, unnoticed=unnoticed)

        tables = []
        for adaptive in (False, True):
            done = part(progress, adaptive / 2, (adaptive + 1) / 2)
            for start in range(0, len(targets), _REVIEWS_PER_PIECE):
                piece = targets[start : start + _REVIEWS_PER_PIECE][["model_text", "side"]]
                inputs = (key, piece.reset_index(), adaptive)
                tables.append(
                    run.cache.table("evasion-1", inputs, partial(attempt, piece, adaptive))
                )
                done((start + len(piece)) / len(targets))
    outcomes = pd.concat(tables, ignore_index=True)
    outcomes = outcomes.assign(detector=detector, false_positive_rate=false_positive_rate)
    run.audit.write_table(table_name(f"{attack}-{detector}", "evasion"), outcomes)
