"""The part of `Audit` that shows the tuned model."""

import os
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, cast

import pandas as pd

from starlint.core.analysis.robustness import Hardening, compare_hardened
from starlint.core.errors import StarlintError
from starlint.core.home import models_folder
from starlint.core.models.quality import (
    Quality,
    ZeroShot,
    confusion,
    held_out_quality,
    zero_shot_quality,
)
from starlint.core.settings import INSTRUCTION_MODEL
from starlint.core.store import results
from starlint.core.store.attacks import is_hardened
from starlint.core.store.folder import AuditFolder

from .base import AnyPath
from .jobs import JobsPart
from .map import MAP_TABLES, map_table

# Public, unlike the results' other columns.
_COLUMNS = {
    "predictions": "held_out given lean high",
    "evidence": "passages effects typo_leans",
    "curves": "reviews_seen training_loss held_out_loss training_accuracy held_out_accuracy",
}


def model_table(audit: AuditFolder, name: str) -> pd.DataFrame:
    """Each but the curves has a line for each review, with its `file` and `row`."""
    if name not in _COLUMNS:
        names = ", ".join([*MAP_TABLES, *_COLUMNS])
        raise StarlintError(f"There is no table {name!r}. Choose {names}.")
    if not audit.results.has(results.ACTIVATIONS):
        raise StarlintError(f"The table {name!r} needs a tuned model, and this audit has none.")
    stored = {
        "predictions": results.PREDICTIONS,
        "evidence": results.EVIDENCE,
        "curves": results.CURVES,
    }
    table = audit.results.read(stored[name])[_COLUMNS[name].split()]
    if name == "curves":
        return table
    return audit.records(["file", "row"]).join(table, how="inner").reset_index(drop=True)


@dataclass(frozen=True)
class ModelView:
    """What the Model page draws. Each field is None until the audit has got there."""

    curves: pd.DataFrame | None
    quality: Quality | None
    confusion: pd.DataFrame | None
    """Held-out reviews by given rating (rows) and predicted rating (columns)."""
    zero_shot: ZeroShot | None
    hardening: Hardening | None
    can_harden: bool
    """Whether there is a tuned model, and an attack with typos to compare with."""


def _model_view(store: AuditFolder) -> ModelView:
    wanted = results.CURVES, results.PREDICTIONS, results.ZERO_SHOT
    (curves, predictions, answers), scale = map(store.results.find, wanted), store.reading.scale
    return ModelView(
        curves,
        None if predictions is None else held_out_quality(predictions, scale),
        None if predictions is None else confusion(predictions, scale),
        None if answers is None else zero_shot_quality(answers),
        _hardening(store),
        not store.settings.as_is and store.results.has(results.ATTACKS.of("typos")),
    )


def _hardening(store: AuditFolder) -> Hardening | None:
    if not is_hardened(store):
        return None
    outcomes = store.results.read(results.HARDENED_ATTACKS)
    return compare_hardened(outcomes, store.results.read(results.HARDENED_ACCURACY))


class ModelPart(JobsPart):
    def model_view(self) -> ModelView:
        """How well the audited model does on the reviews that it never trained on."""
        return self._load(_model_view)

    def harden(self) -> Hardening:
        """Tunes a copy of the model further on texts with typos, and attacks it, unless done.

        The queue and the audited model stay as they are.
        """
        self._require_model()
        if not is_hardened(self._store):
            self._run("harden")
        return cast(Hardening, _hardening(self._store))

    def start_zero_shot(self, model: str, endpoint: str = "") -> None:
        """Starts `zero_shot` in the background, with a `model` and an `endpoint` as typed."""
        if endpoint.strip():
            self.start("zero_shot", model=model.strip(), endpoint=plain_address(endpoint))
        else:
            self.start("zero_shot", model=model_named(model))

    def table(self, name: str) -> pd.DataFrame:
        """The table "map", or the model's "tuned_map", "predictions", "evidence" or "curves"."""
        if name in MAP_TABLES:
            return map_table(self._ranked, name, lambda: self._run("map"))
        return model_table(self._store, name)

    def zero_shot(
        self, model: AnyPath = INSTRUCTION_MODEL, *, endpoint: str | None = None
    ) -> dict[str, Any]:
        """Compares the audited model with one that is only asked.

        Args:
            model: An instruction model's name or folder, or its name on the `endpoint`.
            endpoint: The address of an OpenAI-compatible server. It is sent reviews.
        """
        self._require_model()
        self._run(
            "zero_shot", model=os.fspath(model), endpoint=endpoint and plain_address(endpoint)
        )
        return asdict(zero_shot_quality(self._store.results.read(results.ZERO_SHOT)))


def model_named(typed: str) -> str:
    """A folder directly under the workspace's `models`, or else a name on the hub."""
    name = typed.strip()
    if name and name in (folder.name for folder in models_folder().glob("*/")):
        return str(models_folder() / name)
    if re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", name) and not Path(name).exists():
        return name
    raise StarlintError(
        f"{name!r} is not a model's name on Hugging Face. To use a model from disk, put its folder "
        f"into {models_folder()} and give the folder's name."
    )


def plain_address(typed: str) -> str:
    """An endpoint's address. It is stored with the job, so it may hold no key."""
    if not re.fullmatch(r"https?://[^\s@?#]+", typed.strip()):
        raise StarlintError(
            "The endpoint must be an address such as http://localhost:8080/v1, with no name, "
            "password or query in it. A key goes into the variable OPENAI_API_KEY."
        )
    return typed.strip()


def typed_name(model: str) -> str:
    """What `model_named` would have been given for this `model`."""
    return Path(model).name if Path(model).parent == models_folder() else model


def naming_hint() -> str:
    """Says what `model_named` takes."""
    return (
        "A name on Hugging Face, downloaded on first use, or the name of a folder in "
        f"{models_folder()}."
    )
