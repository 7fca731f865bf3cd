"""How often the estimate's 95% interval holds the truth, and how wide it is.

python -m benchmarks.estimate --data FOLDER --cebab AUDIT --clothing AUDIT

The audits are those of `benchmarks.ranking`. The known answers stand in for the auditor.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from starlint.core.store import results
from starlint.core.store.folder import AuditFolder
from starlint.core.verdicts.sample import new_design, stratified_rate

from . import datasets

SETS = {"cebab": datasets.cebab, "clothing": datasets.clothing}
READINGS = (50, 100, 200, 400)
AUDITS = 1000


def stratified(scores: np.ndarray, truth: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The intervals of simulated audits: audits × numbers of readings × both ends."""
    intervals = np.empty((AUDITS, len(READINGS), 2))
    for audit in range(AUDITS):
        strata, order = new_design(scores, random)
        for at, readings in enumerate(READINGS):
            read = order[:readings]
            counts = np.bincount(strata[read]), np.bincount(strata[read], truth[read])
            rate = stratified_rate(np.bincount(strata), *counts)
            intervals[audit, at] = rate.low, rate.high
    return intervals


def simple_width(truth: np.ndarray, readings: int) -> float:
    """The mean width of a simple sample's Wilson interval, corrected for the file's size."""
    random = np.random.default_rng(0)
    finds = random.hypergeometric(truth.sum(), (~truth).sum(), readings, AUDITS)
    widths = {k: np.ptp(binomtest(k, readings).proportion_ci(method="wilson")) for k in set(finds)}
    correction = np.sqrt((len(truth) - readings) / (len(truth) - 1))
    return float(np.mean([widths[k] for k in finds]) * correction)


def simulate(name: str, scores: np.ndarray, truth: np.ndarray) -> None:
    random, rate = np.random.default_rng(0), truth.mean()
    low, high = stratified(scores, truth, random).T
    blind_low, blind_high = stratified(random.permutation(scores), truth, random).T
    table = {
        "covers the truth, %": ((low <= rate) & (rate <= high)).mean(axis=1),
        "mean width, points": (high - low).mean(axis=1),
        "simple sample's width": [simple_width(truth, readings) for readings in READINGS],
        "covers with shuffled scores, %": ((blind_low <= rate) & (rate <= blind_high)).mean(axis=1),
    }
    print(f"\n{name}: {truth.sum()} mismatches in {len(truth):,} reviews ({rate:.2%})")
    print((100 * pd.DataFrame(table, pd.Index(READINGS, name="readings"))).round(1).to_string())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="where the public sets are")
    for name in SETS:
        parser.add_argument(f"--{name}", type=Path, help=f"the finished audit of {name}")
    arguments = parser.parse_args()
    for name, load in SETS.items():
        if folder := getattr(arguments, name):
            scores = AuditFolder(folder).results.read(results.SCORES)
            assert scores is not None
            truth = load(arguments.data)["is_mismatch"][scores.index]
            simulate(name, scores["mismatch"].to_numpy(), truth.to_numpy())


if __name__ == "__main__":
    main()
