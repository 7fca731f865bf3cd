"""The audited model: what it predicts for each review, and the model itself for new texts."""

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.store.cache import digest

from . import linear
from .run import Run
from .stage import Extraction
from .victim import LayeredVictim


def record_predictions(run: Run, extraction: Extraction) -> None:
    """Stores its predictions beside those of a ridge head on the frozen encoder.

    The head is fitted on the audited model's half, so the two compare on the same footing.
    """
    audited, frozen = extraction.halves[0], extraction.frozen_last

    def baseline() -> dict[str, np.ndarray]:
        head = linear.ridge().fit(frozen[~audited.judged].astype(float), run.leans[~audited.judged])
        return {"leans": head.predict(frozen)}

    frozen_leans = run.cache.arrays("baseline-1", (frozen, run.leans, audited.judged), baseline)
    predictions = {
        "held_out": audited.judged,
        "given": run.leans,
        "lean": audited.lean,
        "high": audited.high,
        "frozen_lean": frozen_leans["leans"],
    }
    run.audit.write_table("predictions", pd.DataFrame(predictions, index=run.reviews.index))


def audited_predictions(run: Run) -> pd.DataFrame:
    predictions = run.audit.table("predictions")
    if predictions is None:
        raise StarlintError(
            run.why_untrainable
            or "This audit has no tuned model yet. Run it to the end at standard effort first."
        )
    return predictions


def audited_model(run: Run, half: int = 0) -> LayeredVictim:
    """With `half` 1, its twin, which judges the reviews that the audited model trained on."""
    from .pretrained import PretrainedModel
    from .tuned import TunedModel

    weights = run.audit.arrays(f"weights-{half}") or {}
    if run.settings.as_is:
        return PretrainedModel(run.checkpoint, run.settings.layer, bool(weights["backwards"]))
    return TunedModel(run.encoder, weights, run.settings.layer)


def audited_key(run: Run, half: int = 0) -> str:
    """All that decides what `audited_model` computes, for cache keys."""
    return digest(run.encoder_key, run.audit.arrays(f"weights-{half}"), run.settings.layer)
