"""What starlint knows of each model that it uses, and how it recognises one in any folder."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from safetensors import SafetensorError, safe_open

from starlint.core import settings

MASKED_MODEL = "distilbert/distilbert-base-uncased"


@dataclass(frozen=True)
class ModelFacts:
    """The defaults are what is assumed of a model that is not in `MODELS`."""

    name: str
    revision: str | None = None
    """The commit to download: the one on which the ranking was fitted."""
    fingerprint: str | None = None
    """What `fingerprint` gives for its weights."""
    megabytes: int = 0
    licence: str | None = None
    languages: frozenset[str] | None = None
    """The ISO 639 codes of those that it reads, from its card. None stands for all."""
    prefix: str = ""
    """What it was trained to find before each text."""
    cost: float = 1
    """Its time for a token: a judge's against Flan-T5 base, an encoder's against E5 small."""
    full_lean: float = 5
    """For an instruction model, the log-odds of praise against complaint that make a lean of 1.

    Nine in ten of Flan-T5 base's stay within 5.
    """


def _codes(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_E5_PREFIX = "query: "
_E5_NAME = r"(?i)\be5-(?:small|base|large)"
_TABLE = [
    ModelFacts(
        settings.ENCODER,
        revision="ffb93f3bd4047442299a41ebb6fa998a38507c52",
        fingerprint="30faf1e11d02240c",
        megabytes=134,
        licence="MIT",
        languages=_codes("en"),
        prefix=_E5_PREFIX,
    ),
    ModelFacts(
        settings.LARGE_ENCODER,
        revision="f52bf8ec8c7124536f0efb74aca902b2995e5bcd",
        fingerprint="027f1def2ae86a3a",
        megabytes=439,
        licence="MIT",
        languages=_codes("en"),
        prefix=_E5_PREFIX,
        cost=3,
    ),
    ModelFacts(
        settings.MULTILINGUAL_ENCODER,
        revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        fingerprint="0a0ff3d713563e7d",
        megabytes=485,
        licence="Apache-2.0",
        languages=_codes(
            "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv "
            "mk mn mr ms my no nl pl pt ro ru sk sl sq sr sv th tr uk ur vi zh"
        ),
    ),
    ModelFacts(
        settings.SENTENCE_ENCODER,
        revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        fingerprint="a4d9fe4743106b88",
        megabytes=92,
        licence="Apache-2.0",
        languages=_codes("en"),
    ),
    ModelFacts(
        settings.JUDGE,
        revision="7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
        fingerprint="56d9113da6bcaab5",
        megabytes=994,
        licence="Apache-2.0",
        languages=_codes("en de fr es it pt ro"),
    ),
    ModelFacts(
        settings.LARGE_JUDGE,
        revision="0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
        fingerprint="8867aabc69ec8992",
        megabytes=3136,
        licence="Apache-2.0",
        languages=_codes("en de fr es it pt ro"),
        cost=3,
        # Makes its leans as large on average as the usual judge's, on the same texts.
        full_lean=6,
    ),
    ModelFacts(
        settings.MULTILINGUAL_JUDGE,
        revision="8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c",
        fingerprint="a858052727ddb6ae",
        megabytes=574,
        licence="MIT; trained on XNLI, whose licence is non-commercial",
    ),
    ModelFacts(
        settings.STAR_MODEL,
        revision="8f6f4e3a8f70be4b65d3a4a8762b6d781cda240d",
        fingerprint="b7abace4c9380df1",
        megabytes=670,
        licence="MIT",
        # Its card has the first six. On real reviews in the rest it helped the multilingual judge.
        languages=_codes("en nl de fr es it pt tr id ms"),
        cost=0.7,
    ),
    ModelFacts(
        settings.STAR_MODEL_STAND_IN,
        revision="714eb0fa89d2f80546fda750413ed43d93601a13",
        fingerprint="b8fa29f696fb661d",
        megabytes=268,
        licence="Apache-2.0",
        languages=_codes("en"),
        cost=0.4,
    ),
    ModelFacts(
        MASKED_MODEL,
        revision="12040accade4e8a0f71eabdb258fecc2e7e948be",
        fingerprint="24d781670eddcfcc",
        megabytes=269,
        licence="Apache-2.0",
        languages=_codes("en"),
    ),
]
MODELS = {model.name: model for model in _TABLE}


def facts_of(name: str, folder: Path | None = None) -> ModelFacts:
    """The facts about a model, found by its name or else by its weights.

    Args:
        name: The model's name on the hub, or its folder.
        folder: Where its files are, if `name` is not that folder.
    """
    if name in MODELS:
        return MODELS[name]
    if found := fingerprint(folder or Path(name).expanduser()):
        for model in MODELS.values():
            if model.fingerprint == found:
                return model
    return ModelFacts(name, prefix=_E5_PREFIX if re.search(_E5_NAME, name) else "")


def fingerprint(folder: Path) -> str | None:
    """A digest of the first row of each weight matrix in `folder`, or None if none can be read.

    It takes milliseconds, and stays the same when the model is saved again, whole or in shards.
    """
    rows = set()
    try:
        for path in folder.glob("*.safetensors"):
            with safe_open(path, "numpy") as weights:
                for matrix in map(weights.get_slice, weights.keys()):
                    if len(matrix.get_shape()) == 2 and matrix.get_dtype() in ("F16", "F32"):
                        rows.add(matrix[:1].astype("<f4").tobytes())
    except (OSError, SafetensorError):  # Loading the model will say what is wrong with it.
        return None
    return hashlib.sha256(b"".join(sorted(rows))).hexdigest()[:16] if rows else None
