"""Whether the mismatch score means what it says, and who its false alarms are.

python -m benchmarks.reliability --data FOLDER --audits FOLDER SET...

The audits are those that `benchmarks.ranking` wrote into its `--out`.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from starlint.core.ranking import score as ranking
from starlint.core.store.folder import AuditFolder

from . import datasets
from .ranking import scores_of

_SCORES = [0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 1]
_WORDS = [0, 10, 20, 40, np.inf]


def describe(name: str, queue: pd.DataFrame, truth: pd.Series) -> None:
    bands = pd.cut(queue["mismatch"], _SCORES, include_lowest=True)
    reliability = (
        queue.assign(truth=truth)
        .groupby(bands)
        .agg(reviews=("truth", "size"), score=("mismatch", "mean"), true=("truth", "mean"))
    )
    print(f"\n{name}\n{reliability.round(3).to_string()}")

    right = queue[~truth]
    words = pd.cut(right["model_text"].str.split().str.len(), _WORDS).rename("words")
    for groups in (right["rating"], words):
        alarms = right.groupby(groups)["suspect"].agg(reviews="size", false_alarms="sum")
        print(alarms.to_string())
    cleaned = ranking.mismatch(right["given"].to_numpy(), right["lean"].to_numpy())
    print(f"suspects when scored again without the mismatches: {(cleaned > 0.5).sum()}")


def main() -> None:
    parser, sets = argparse.ArgumentParser(description=__doc__), datasets.FIXED | datasets.PLANTED
    parser.add_argument("sets", nargs="+", choices=sets, metavar="SET")
    parser.add_argument("--data", type=Path, required=True, help="where the public sets are")
    parser.add_argument("--audits", type=Path, required=True)
    arguments = parser.parse_args()
    for name in arguments.sets:
        queue = scores_of(AuditFolder(arguments.audits / name))
        describe(name, queue, sets[name](arguments.data)["is_mismatch"][queue.index])


if __name__ == "__main__":
    main()
