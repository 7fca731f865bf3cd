"""Stores an audit's tuned model, and loads the audited model from it."""

import numpy as np

from starlint.core.models.audited import AuditedModel, Tuning
from starlint.core.models.checkpoint import ModelUnavailable
from starlint.core.models.runtime import Runtime
from starlint.core.store.activations import audited_predictions
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import CURVES, WEIGHTS

from . import warm

MODEL_WEIGHTS = WEIGHTS.of(0)


def save_tuning(audit: AuditFolder, tuning: Tuning) -> None:
    """Stores the `tuning`'s weights and curves among the `audit`'s results."""
    if tuning.curves is not None:
        audit.results.write(CURVES, tuning.curves)
    texts = {"trained_on": tuning.trained_on, "verdicts": tuning.verdicts}
    audit.results.write(MODEL_WEIGHTS, tuning.weights | texts)


def stored_tuning(audit: AuditFolder) -> Tuning | None:
    """The `audit`'s tuned model, or None if it has none."""
    if audit.settings.as_is or (weights := audit.results.find(MODEL_WEIGHTS)) is None:
        return None
    texts = weights.pop("trained_on"), weights.pop("verdicts", np.empty(0, np.uint64))
    return Tuning(weights, *texts, audit.results.find(CURVES))


def reusable_tuning(runtime: Runtime, audit: AuditFolder, earlier: AuditFolder) -> Tuning | None:
    """The model of `earlier`, if it finished its queue with it and it suits `audit`."""

    def recipe(some: AuditFolder) -> tuple[object, ...]:
        scale = some.reading.scale
        return some.settings.model, some.settings.effort, some.settings.as_is, scale.low, scale.high

    if recipe(audit) != recipe(earlier) or not (revision := recorded_revision(earlier)):
        return None
    is_same_model = revision == runtime.find(audit.settings.model).revision
    return stored_tuning(earlier) if is_same_model else None


def audited_model(runtime: Runtime, audit: AuditFolder) -> AuditedModel:
    """The `audit`'s tuned model, or the classifier that it takes as it is."""
    audited_predictions(audit)  # Says why, if there is no tuned model.
    settings, recorded = audit.settings, recorded_revision(audit)
    checkpoint = runtime.find(settings.model, recorded)
    if recorded not in (None, checkpoint.revision):
        raise ModelUnavailable(
            f"This audit was made with revision {recorded} of {settings.model}, and the model here "
            f"has {checkpoint.revision}. Put that revision back, or run the audit again."
        )
    if tuning := stored_tuning(audit):
        layers = settings.budget.tuned_layers
        model = AuditedModel(checkpoint, settings.layer, tuning.weights, layers)
    else:
        backwards = audit.results.read(MODEL_WEIGHTS)["backwards"]
        model = AuditedModel(checkpoint, settings.layer, backwards=bool(backwards))
    return warm.kept("audited", model, lambda: model)


def recorded_revision(audit: AuditFolder) -> str | None:
    """The revision of the model that the `audit` ranked with, or None until it has."""
    return (audit.summary() or {}).get("models", {}).get(audit.settings.model)
