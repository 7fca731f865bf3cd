"""How well starlint's queue finds mismatches, beside cleanlab's recipe on the same file.

python -m benchmarks.ranking --data FOLDER --out FOLDER [SET...]
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from core import jobs
from core.commands.console import ProgressLines
from core.reviews import read_export
from core.settings import Settings
from core.triage.ranking import contradiction
from core.workspace.folder import AuditFolder

from . import datasets

SETS = {"cebab": datasets.cebab, "clothing": datasets.clothing}
_RESAMPLES = 1000


def figures(truth: np.ndarray, scores: np.ndarray) -> dict[str, str]:
    """Average precision with its 95% bootstrap interval, and how good the top of the queue is."""
    draws = np.random.default_rng(0).integers(len(truth), size=(_RESAMPLES, len(truth)))
    resampled = [average_precision_score(truth[rows], scores[rows]) for rows in draws]
    low, high = np.quantile(resampled, [0.025, 0.975])
    ranked = truth[np.argsort(-scores, kind="stable")]
    return {
        "average precision": f"{average_precision_score(truth, scores):.3f}",
        "95% interval": f"{low:.2f} to {high:.2f}",
        "precision in top 50": f"{ranked[:50].mean():.2f}",
        "recall in top 5%": f"{ranked[: len(truth) // 20].sum() / truth.sum():.2f}",
    }


def cleanlab_scores(export: Path) -> tuple[np.ndarray, float]:
    scores, started = export.with_suffix(".cleanlab.npy"), time.monotonic()
    subprocess.run([sys.executable, "-m", "benchmarks.cleanlab_recipe", export, scores], check=True)
    return np.load(scores), time.monotonic() - started


def compare(name: str, reviews: pd.DataFrame, out: Path) -> None:
    export = out / f"{name}.csv"
    reviews[["text", "rating"]].to_csv(export, index=False)
    audit = AuditFolder.prepare(out / name, read_export([export]), Settings())
    jobs.run(audit, "queue", ProgressLines())
    queue, summary = audit.queue(), audit.summary()
    assert queue is not None and summary is not None
    queue, truth = queue.sort_index(), reviews["is_mismatch"].to_numpy()
    given = audit.reading.scale.lean(queue["rating"].to_numpy())
    cleanlab, cleanlab_seconds = cleanlab_scores(export)
    methods = {
        "starlint": queue["mismatch"],
        "cleanlab's recipe": cleanlab,
        "word model alone": contradiction(given, queue["lean_words"].to_numpy()),
        "frozen encoder alone": contradiction(given, queue["lean_frozen"].to_numpy()),
        "tuned model alone": contradiction(given, queue["lean_tuned"].to_numpy()),
        "DSA3 alone": queue["dsa"],
        "RDE alone": queue["rde"],
    }
    table = {method: figures(truth, np.asarray(scores)) for method, scores in methods.items()}
    print(f"\n{name}: {truth.sum()} mismatches in {len(truth):,} reviews")
    print(pd.DataFrame(table).T.to_string())
    print(f"suspects: {summary['suspects']}, of which true: {truth[queue['suspect']].sum()}")
    print("held out:", {figure: round(value, 3) for figure, value in summary["held_out"].items()})
    print(f"seconds: {summary['seconds']}; cleanlab's recipe: {cleanlab_seconds:.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sets", nargs="*", metavar="SET", help=f"of {', '.join(SETS)}; default: all"
    )
    parser.add_argument("--data", type=Path, required=True, help="where the public sets are")
    parser.add_argument("--out", type=Path, required=True, help="a folder for the audits")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name in arguments.sets or SETS:
        compare(name, SETS[name](arguments.data), arguments.out)


if __name__ == "__main__":
    main()
