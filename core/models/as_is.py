"""The stage that reads every review with the user's own classifier, in place of fine-tuning.

The two halves remain: surprise is measured against the other half's activations.
"""

from functools import partial

import numpy as np

from starlint.core.progress import Progress
from starlint.core.settings import Settings
from starlint.core.store.activations import last_frozen
from starlint.core.store.files import Arrays

from .checkpoint import Checkpoint
from .cluster import Reader
from .lineage import HALVES
from .run import Run
from .stage import Extraction, Half, quarter_layers

_TEXTS_PER_PIECE = 512


def extract(run: Run) -> Extraction:
    with run.tracker.stage("activations") as progress:
        load = partial(_reader, run.checkpoint, run.settings)
        inputs = (run.checkpoint.revision, run.settings.layer)
        found = run.read_texts("as-is-1", inputs, run.texts, load, _TEXTS_PER_PIECE, progress)
    lean, high = found.pop("lean"), found.pop("high")
    # The classifier's classes, or the file's scale, may run from best to worst.
    backwards = np.cov(lean, run.leans)[0, 1] < 0
    if backwards:
        lean, high = -lean, 1 - high
    for half in HALVES:
        run.audit.write_arrays(f"weights-{half}", {"backwards": np.array(backwards)})
    run.audit.write_arrays("activations", found)
    halves = [Half(run.folds % 2 == half, lean, high, found["tuned"]) for half in HALVES]
    return Extraction(halves, found[last_frozen(found)])


def _reader(checkpoint: Checkpoint, settings: Settings) -> Reader:
    from .pretrained import PretrainedModel

    model = PretrainedModel(checkpoint.here())
    settings.check_layer(model.depth)
    layers = {f"frozen-{layer}": layer for layer in quarter_layers(model.depth)}

    def read(texts: list[str], progress: Progress) -> Arrays:
        found = model.read_layers(texts, progress)
        return {"lean": found.lean, "high": found.high} | {
            name: found.at_layer(layer).activations.astype(np.float16)
            for name, layer in (layers | {"tuned": settings.layer}).items()
        }

    return read
