"""The stage that attacks the audited model with typos and contractions."""

from functools import cache, partial

import pandas as pd

from ..attacks.perturbations import CONTRACTIONS, Perturbation, perturb, typo_perturbations
from ..model.quality import rightly_classified
from .audited import audited_key, audited_model, audited_predictions
from .run import Run

# Results are shown after each piece, so the charts fill in while the attack runs.
_REVIEWS_PER_PIECE = 50


def choose_targets(run: Run) -> pd.DataFrame:
    """A random sample, within the budget, of the held-out reviews that the model gets right."""
    predictions = audited_predictions(run)
    reviews = run.reviews[["model_text"]].assign(side=run.leans > 0, tokens=run.token_estimates)
    targets = reviews[rightly_classified(predictions)].drop_duplicates("model_text")
    targets = targets.sample(frac=1, random_state=run.settings.seed)
    within = targets["tokens"].cumsum() <= run.settings.budget.attacked_tokens
    return targets.loc[within, ["model_text", "side"]]


def attack(run: Run) -> None:
    """Writes a table `attack-NAME` for typos and for contractions."""
    targets, seed = choose_targets(run), run.settings.seed
    perturbations = [*typo_perturbations(seed), CONTRACTIONS]
    model = audited_key(run)
    victim = cache(partial(audited_model, run))

    def attack_piece(piece: pd.DataFrame, perturbation: Perturbation) -> pd.DataFrame:
        inputs = (model, piece.reset_index(), perturbation.attack, perturbation.typos, seed)
        return run.cache.table("attack-1", inputs, lambda: perturb(victim(), piece, perturbation))

    found: dict[str, list[pd.DataFrame]] = {}
    with run.tracker.stage("attacks") as progress:
        for start in range(0, len(targets), _REVIEWS_PER_PIECE):
            piece = targets[start : start + _REVIEWS_PER_PIECE]
            for perturbation in perturbations:
                found.setdefault(perturbation.attack, []).append(attack_piece(piece, perturbation))
            for name, outcomes in found.items():
                run.audit.write_table(f"attack-{name}", pd.concat(outcomes, ignore_index=True))
            progress((start + len(piece)) / len(targets))
