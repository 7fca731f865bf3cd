"""The task that shows what wrong training ratings do, by planting some and training again."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from starlint.core.errors import StarlintError
from starlint.core.models import linear
from starlint.core.models.audited import audited_predictions
from starlint.core.models.checkpoint import Checkpoint
from starlint.core.models.folds import assign_folds
from starlint.core.models.runtime import Runtime
from starlint.core.progress import Progress, part
from starlint.core.reviews.usable import Reviews
from starlint.core.store.activations import frozen_activations
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import LABEL_NOISE
from starlint.core.store.tracker import Step
from starlint.core.surprise.dsa import DSA

from . import score as ranking

SHARES = (0, 0.05, 0.1, 0.2)
# Eight models are trained, so each gets a small sample of each half, and two epochs of it.
_TOKENS_PER_HALF = 25_000
_TRAINING_TOKENS = 2 * _TOKENS_PER_HALF


@dataclass(frozen=True)
class _Setup:
    checkpoint: Checkpoint
    tuned_layers: int | None
    texts: pd.Series
    leans: np.ndarray
    folds: np.ndarray
    seed: int


def run_label_noise(runtime: Runtime, audit: AuditFolder) -> None:
    """Writes `LABEL_NOISE`: for each share, a line as planted and one with the flagged removed."""
    settings, reviews = audit.settings, Reviews(audit.reviews(), audit.scale)
    if settings.as_is:
        raise StarlintError(
            "This experiment trains models, and your classifier is audited as it is."
        )
    held_out = audited_predictions(audit)["held_out"].to_numpy()
    training, test = (_sample(reviews, half, settings.seed) for half in (~held_out, held_out))
    frozen = frozen_activations(audit)[training]
    folds = assign_folds(reviews.copy_groups, reviews.given, settings.seed)
    setup = _Setup(
        runtime.find(settings.model),
        settings.budget.tuned_layers,
        reviews.texts,
        reviews.given,
        folds,
        settings.seed,
    )
    runtime.tracker.plan({"label_noise": Step("Training on planted wrong ratings", 240)})
    tables = []
    with runtime.tracker.stage("label_noise") as progress:
        for number, share in enumerate(SHARES):
            piece = part(progress, number / len(SHARES), (number + 1) / len(SHARES))
            tables.append(
                runtime.cache.table(_trial, setup, training, test, frozen, share, progress=piece)
            )
            audit.results.write(LABEL_NOISE, pd.concat(tables, ignore_index=True))


def _sample(reviews: Reviews, half: np.ndarray, seed: int) -> np.ndarray:
    """Equally many reviews from each side: else a few planted ones would swamp the rarer side."""
    random = np.random.default_rng(seed)
    low, high = (
        random.permutation(np.flatnonzero(half & side))
        for side in (reviews.sides < 0, reviews.sides > 0)
    )
    affordable = int(_TOKENS_PER_HALF / reviews.tokens.mean() / 2)
    each = min(len(low), len(high), affordable)
    return np.concatenate([low[:each], high[:each]])


def _trial(
    run: _Setup,
    training: np.ndarray,
    test: np.ndarray,
    frozen: np.ndarray,
    share: float,
    progress: Progress,
) -> pd.DataFrame:
    order = np.random.default_rng(run.seed).permutation(len(training))
    planted = order < round(share * len(training))
    leans = np.where(planted, -run.leans[training], run.leans[training])
    # Flagged as an audit would: by a reader that never saw the rating that it judges.
    read = linear.activation_leans(frozen, leans, run.folds[training])
    flagged = ranking.mismatch(leans, pd.DataFrame({"frozen": read})) > 0.5
    lines = [
        {
            "share": share,
            "cleaned": cleaned,
            "trained_on": int(kept.sum()),
            "tested_on": len(test),
            "planted": int(planted.sum()),
            "flagged": int(flagged.sum()),
            "caught": int((planted & flagged).sum()),
            **_measure(
                run,
                training[kept],
                leans[kept],
                test,
                part(progress, cleaned / 2, (cleaned + 1) / 2),
            ),
        }
        for cleaned, kept in ((False, np.ones_like(flagged)), (True, ~flagged))
    ]
    return pd.DataFrame(lines)


def _measure(
    run: _Setup, training: np.ndarray, leans: np.ndarray, test: np.ndarray, progress: Progress
) -> dict[str, float]:
    """Accuracy on the test rows, and how well DSA tells their true side from the wrong one."""
    from starlint.core.models.encoder import Encoder
    from starlint.core.models.tuning import Examples, fine_tune

    encoder, side = Encoder(run.checkpoint, run.tuned_layers), run.leans[test] > 0
    known, unseen = (encoder.tokenize(run.texts.iloc[rows].tolist()) for rows in (training, test))
    examples = Examples(known, leans)
    model, _ = fine_tune(encoder, examples, examples[[]], _TRAINING_TOKENS, run.seed, progress)
    encoder.keep(unseen)
    reference, activations = (
        encoder.activations(rows, [model.top])[0, :, 0] for rows in (known, unseen)
    )
    detector = DSA(3).fit(reference, leans > 0)
    surprise = np.concatenate(
        [detector.score(activations, side), detector.score(activations, ~side)]
    )
    return {
        "accuracy": balanced_accuracy_score(side, model.predict(activations)[1] > 0.5),
        "detection_auc": roc_auc_score(np.repeat([False, True], len(test)), surprise),
    }
