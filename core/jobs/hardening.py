"""The task that hardens the audited model against typos, and attacks it again."""

from dataclasses import replace

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.models.audited import AuditedModel, CachedModel
from starlint.core.models.catalogue import facts_of
from starlint.core.models.quality import is_tested
from starlint.core.models.runtime import Runtime
from starlint.core.progress import Progress, part
from starlint.core.reviews import Scale
from starlint.core.reviews.records import Reviews
from starlint.core.robustness.hardening import BUDGET_SHARE, Hardener, round_count
from starlint.core.robustness.perturbations import build_perturbations, perturb
from starlint.core.store import results
from starlint.core.store.activations import audited_predictions
from starlint.core.store.attacks import attack_outcomes, model_digest
from starlint.core.store.folder import AuditFolder

from .audited import audited_model

# Tokens trained on in a second on two AVX2 cores. The attack takes about as long again.
_TRAINING_RATE = 1200
# Enough untouched reviews to give the change in accuracy to within half a point.
_MOST_UNTOUCHED = 2000


def run_hardening(runtime: Runtime, audit: AuditFolder) -> None:
    """Writes the hardened weights, and what both models make of the same held-out reviews."""
    model, outcomes = audited_model(runtime, audit), attack_outcomes(audit)
    if (weights := model.weights) is None:
        raise StarlintError("A classifier that is audited as it is can't be hardened: tune one.")
    if outcomes is None or (before := outcomes[outcomes["attack"] == "typos"]).empty:
        raise StarlintError("Hardening is measured against the attack `typos`. Run that first.")
    table, settings = audited_predictions(audit), audit.settings
    reviews = Reviews(audit.reviews().loc[table.index], audit.scale)
    table = table.assign(model_text=reviews.texts, tokens=reviews.tokens, side=table["given"] > 0)
    training = table.loc[~table["held_out"], ["model_text", "tokens", "lean", "high"]]
    tokens = BUDGET_SHARE * settings.budget.training_tokens
    hardener = Hardener(model, training, round_count(tokens), settings.seed)
    seconds = 2 * tokens * facts_of(settings.model).cost / _TRAINING_RATE
    with runtime.tracker.step("hardening", "Hardening the model", seconds) as progress:
        for number in range(rounds := hardener.rounds):
            own = part(progress, number / rounds / 2, (number + 1) / rounds / 2)
            weights = runtime.cache.arrays(hardener.tune, weights, number, progress=own)
        hardened = replace(model, weights=weights)
        untouched = _untouched(CachedModel(runtime.cache, hardened), table, before["review"])
        before = before[before["review"].isin(untouched.index[untouched["after"]])]
        if before.empty:
            raise StarlintError(
                "The hardened model gets no attacked review right. It was not kept."
            )
        targets = table.loc[before["review"].unique()]
        after = _attack(runtime, hardened, targets, settings.seed, part(progress, 0.6, 1))
    both = pd.concat(
        [before.assign(hardened=False), after.assign(hardened=True)], ignore_index=True
    )
    audit.results.write(results.HARDENED_ACCURACY, untouched[untouched.pop("is_sampled")])
    audit.results.write(results.HARDENED_ATTACKS, both.drop(columns="activations"))
    # Last, as it marks the others as whole.
    audit.results.write(
        results.HARDENED_WEIGHTS, weights | {"copy_of": np.array(model_digest(audit))}
    )


def hardened_model(runtime: Runtime, audit: AuditFolder) -> AuditedModel:
    """The copy that `run_hardening` stored."""
    weights = audit.results.read(results.HARDENED_WEIGHTS)
    return replace(audited_model(runtime, audit), weights=weights)


def _untouched(hardened: CachedModel, table: pd.DataFrame, attacked: pd.Series) -> pd.DataFrame:
    """Whether each model is right on a sample of the held-out reviews, and on the `attacked`."""
    sided = table[is_tested(table) & (Scale.side_of_lean(table["given"]) != 0)]
    sampled = sided.sample(min(len(sided), _MOST_UNTOUCHED), random_state=0).index
    sided = sided[sided.index.isin(sampled) | sided.index.isin(attacked)]
    return pd.DataFrame(
        {
            "before": (sided["high"] > 0.5) == sided["side"],
            "after": hardened.read(sided["model_text"].tolist()).side == sided["side"],
            "is_sampled": sided.index.isin(sampled),
        }
    )


def _attack(
    runtime: Runtime, model: AuditedModel, targets: pd.DataFrame, seed: int, progress: Progress
) -> pd.DataFrame:
    """A text's typos depend on it and the `seed` alone, so they are those of the first attack."""
    tables, perturbations = [], build_perturbations("typos", seed)
    for perturbation in perturbations:
        tables.append(perturb(CachedModel(runtime.cache, model), targets, perturbation))
        progress(len(tables) / len(perturbations))
    return pd.concat(tables)
