"""How often the implied average's 95% interval holds the truth, and how wide it is.

python -m benchmarks.average --data FOLDER --audits FOLDER

The audits are the quick ones of `benchmarks.ranking`. The known answers stand in for the auditor,
who gives a mismatch the rating that Triage proposes.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from starlint.core.analysis.average import implied_average, prediction_powered
from starlint.core.analysis.reviews import review_table
from starlint.core.store.folder import AuditFolder
from starlint.core.verdicts.log import current_verdicts
from starlint.core.verdicts.sample import new_design

from . import datasets

SIZES, AUDITS, TRIAGED = (50, 100, 200, 400), 500, 50


def simulate(scores: np.ndarray, steps: np.ndarray, truth: np.ndarray, triaged: int) -> list[str]:
    """For each size of sample: the coverage, and the mean half-width in stars."""
    random, values = np.random.default_rng(0), truth * steps
    covered, reach = np.zeros((2, AUDITS, len(SIZES)))
    for audit in range(AUDITS):
        strata, order = new_design(scores, random)
        for at, size in enumerate(SIZES):
            observed = np.full(len(scores), np.nan)
            observed[order[:size]] = values[order[:size]]
            known = np.where(np.arange(len(scores)) < triaged, values, observed)
            total, error = prediction_powered(scores * steps, known, observed, strata, steps)
            covered[audit, at] = abs(total - values.sum()) <= 1.96 * error
            reach[audit, at] = 1.96 * error / len(scores)
    return [f"{c:.1%} ±{r:.3f}" for c, r in zip(covered.mean(0), reach.mean(0), strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="where the public sets are")
    parser.add_argument("--audits", type=Path, required=True, help="holds NAME-quick for each set")
    arguments = parser.parse_args()
    for name in ("apps_english", "app_reviews", "cebab"):
        audit = AuditFolder(arguments.audits / f"{name}-quick")
        reviews = review_table(audit.queue(), current_verdicts(audit), audit.scale)
        truth = datasets.FIXED[name](arguments.data)["is_mismatch"][reviews.index].to_numpy()
        scores, steps = reviews["mismatch"].to_numpy(), reviews["correction"].to_numpy()
        alone = implied_average(reviews, reviews["rating"], audit.scale)
        print(
            f"\n{name}: published {alone.published:.3f}, true "
            f"{alone.published + (truth * steps).mean():.3f}, by the models alone "
            f"{alone.implied:.3f} ({alone.low:.3f} to {alone.high:.3f})"
        )
        shuffled = np.random.default_rng(0).permutation(scores)
        table = {
            "sample": simulate(scores, steps, truth, 0),
            f"and the top {TRIAGED} judged": simulate(scores, steps, truth, TRIAGED),
            "shuffled scores": simulate(shuffled, steps, truth, 0),
        }
        print(pd.DataFrame(table, pd.Index(SIZES, name="read")).to_string())


if __name__ == "__main__":
    main()
