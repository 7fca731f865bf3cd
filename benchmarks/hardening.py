"""What hardening does to typo attacks, and to accuracy, on CEBaB's rewrites.

python -m benchmarks.hardening DATA/cebab_edits.csv.gz

Rewrites of one review stay on one side of the split. Every step is cached.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from starlint.core.analysis.robustness import compare_hardened
from starlint.core.home import cache_folder
from starlint.core.models import tuning
from starlint.core.models.audited import AuditedModel
from starlint.core.models.checkpoint import Checkpoint, find_checkpoint
from starlint.core.models.encoder import Encoder
from starlint.core.models.protocols import Arrays
from starlint.core.robustness.hardening import BUDGET_SHARE, Hardener, round_count
from starlint.core.robustness.perturbations import build_perturbations
from starlint.core.settings import EFFORTS
from starlint.core.store.cache import Cache

STANDARD = EFFORTS["standard"]
TRAINING, TUNING_TOKENS, TESTED, PIECE = 2000, 80_000, 300, 50


def split(path: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Training and test reviews. A fifth of the originals is left over, to choose settings on."""
    table = pd.read_csv(path, dtype=str)
    table = table[table["crowd_majority"].isin(list("1245"))].drop_duplicates("text")
    table = table.sample(frac=1, random_state=0).rename(columns={"text": "model_text"})
    table["given"] = (table["crowd_majority"].astype(int) - 3) / 2
    group, table = table["original_id"].astype(int) % 5, table[["model_text", "given"]]
    return table[group < 3][:TRAINING], table[group == 4][:TESTED]


def tune(checkpoint: Checkpoint, training: pd.DataFrame) -> Arrays:
    """The weights, with the training reviews' `tokens` and the model's `lean` and `high`."""
    encoder = Encoder(checkpoint, STANDARD.tuned_layers)
    tokens = encoder.tokenize(training["model_text"].tolist())
    examples = tuning.Examples(tokens, training["given"].to_numpy())
    model, _ = tuning.fine_tune(encoder, examples, examples[[]], TUNING_TOKENS, seed=0)
    lean, high = model.predict(encoder.activations(tokens, [model.top])[0, :, 0])
    return model.weights() | {"lean": lean, "high": high, "tokens": np.array([*map(len, tokens)])}


def read_both(before: AuditedModel, after: Arrays, reviews: pd.DataFrame) -> pd.DataFrame:
    """Whether each model is right, on each review as written and with 1 to 5 typos."""
    texts = reviews["model_text"]
    versions = [reviews.assign(typos=0)]
    for each in build_perturbations("typos"):
        changed = texts.map(each.variants).str[0]
        versions.append(reviews.assign(model_text=changed, typos=each.typos)[changed != texts])
    lines = pd.concat(versions).reset_index(names="review")
    assert before.weights
    encoder = Encoder(before.checkpoint, before.tuned_layers, before.weights)
    models = [tuning.RatingModel(encoder).with_weights(own) for own in (before.weights, after)]
    tokens = encoder.tokenize(lines["model_text"].tolist())
    found = encoder.activations(tokens, [model.top for model in models])[:, :, 0]
    for name, model, activations in zip(("before", "after"), models, found, strict=True):
        lines[name] = (model.predict(activations)[1] > 0.5) == (lines["given"] > 0)
    return lines.assign(words=lines["review"].map(texts.str.split().str.len()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rewrites", type=Path)
    (training, test), cache = split(parser.parse_args().rewrites), Cache(cache_folder())
    checkpoint = find_checkpoint(STANDARD.encoder)
    weights = cache.arrays(tune, checkpoint, training)
    training = training.assign(**{name: weights.pop(name) for name in ("lean", "high", "tokens")})
    model = AuditedModel(checkpoint, None, weights, STANDARD.tuned_layers)
    hardener = Hardener(model, training, round_count(BUDGET_SHARE * STANDARD.training_tokens), 0)
    for number in range(hardener.rounds):
        weights = cache.arrays(hardener.tune, weights, number)
    pieces = (test[start : start + PIECE] for start in range(0, len(test), PIECE))
    lines = pd.concat(cache.table(read_both, model, weights, piece) for piece in pieces)
    untouched = lines[lines["typos"] == 0].set_index("review")
    both_right = lines["review"].map(untouched["before"] & untouched["after"])
    tries = lines[both_right & (lines["typos"] > 0)]
    outcomes = [
        tries.assign(hardened=n == "after", succeeded=~tries[n]) for n in ("before", "after")
    ]
    found = compare_hardened(pd.concat(outcomes), untouched)
    print(found.headline, f"{len(tries):,} tries; the cut's interval is", found.cut_interval)
    print(
        f"Accuracy on {found.reviews}: {found.accuracy_before:.1%}, then {found.accuracy_after:.1%}"
    )


if __name__ == "__main__":
    main()
