"""What attacks aim at: the audited model or, where none could be tuned, the pretrained one."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cache, partial

import pandas as pd

from starlint.core.models.audited import audited_key, audited_model, audited_predictions
from starlint.core.models.run import Run
from starlint.core.models.victim import LayeredVictim, Predictions, Victim
from starlint.core.progress import Progress, unwatched
from starlint.core.ranking.stage import find_star_model
from starlint.core.store.cache import Cache
from starlint.core.store.files import Arrays

# A one-sided file may be large, and the pretrained model is slow.
_MOST_REVIEWS = 200
_TEXTS_PER_PIECE = 200


@dataclass(frozen=True)
class Target:
    load: Callable[[], LayeredVictim]
    key: object
    """All that decides what the model computes, for cache keys."""
    predictions: pd.DataFrame
    """`held_out`, `given` and `high`, for the reviews that may be attacked."""


@dataclass(frozen=True)
class Remembered:
    """A victim that is loaded only for the texts whose reading is not in the cache."""

    cache: Cache
    key: object
    load: Callable[[], Victim]

    def read(self, texts: Sequence[str]) -> Predictions:
        def read(piece: list[str], progress: Progress) -> Arrays:
            return asdict(self.load().read(piece))

        found = self.cache.by_text(
            "readings-1", self.key, pd.Series(texts), read, _TEXTS_PER_PIECE, unwatched
        )
        return Predictions(**found)


def find_target(run: Run) -> Target:
    if not run.why_untrainable:
        predictions = audited_predictions(run)
        return Target(cache(partial(audited_model, run)), audited_key(run), predictions)
    checkpoint, backwards = find_star_model(run), bool((run.audit.summary() or {}).get("backwards"))

    @cache
    def load() -> LayeredVictim:
        from starlint.core.models.pretrained import PretrainedModel

        return PretrainedModel(checkpoint, backwards=backwards)

    key, reviews = (checkpoint.revision, backwards), run.reviews.assign(given=run.leans)
    reviews = reviews.sample(min(len(reviews), _MOST_REVIEWS), random_state=run.settings.seed)
    found = Remembered(run.cache, key, load).read(reviews["model_text"].tolist())
    return Target(load, key, reviews[["given"]].assign(held_out=True, high=found.high))
