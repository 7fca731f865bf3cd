"""Finds per 100 readings, with and without learning from verdicts.

python -m benchmarks.learning --data FOLDER --cebab AUDIT [--clothing AUDIT]

The audits are those of `benchmarks.ranking`. On CEBaB the crowd's answers stand in for the
auditor, and a review on which it has no majority is judged unclear.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from core.reviews import Scale
from core.triage.learning import Learner
from core.triage.verdicts import MISMATCH, RIGHT, UNCLEAR
from core.triage.worklist import first_in_line, worklist
from core.workspace.folder import AuditFolder

from . import datasets

READINGS = [50, 100, 200]
# One pass is one draw, so it is repeated on random parts of the file.
_REPEATS, _PART = 20, 0.8


def cebab_answers(data: Path) -> pd.Series:
    crowd = pd.to_numeric(pd.read_csv(data / "cebab.csv.gz")["crowd_majority"], errors="coerce")
    return _answers(datasets.cebab(data)).mask(crowd.isna(), UNCLEAR)


def clothing_answers(data: Path) -> pd.Series:
    return _answers(datasets.clothing(data))


def _answers(reviews: pd.DataFrame) -> pd.Series:
    return reviews["is_mismatch"].map({True: MISMATCH, False: RIGHT})


def finds(queue: pd.DataFrame, scale: Scale, answers: pd.Series) -> np.ndarray:
    """Mismatches found after each of `READINGS`: without learning, and with it."""
    learner, unread = Learner(queue, scale), np.ones(len(queue), bool)
    read: list[int] = []
    for _ in range(max(READINGS)):
        (position,) = first_in_line(learner.log_odds(answers[read]), unread, 1)
        unread[position] = False
        read.append(queue.index[position])
    orders = (queue.index[: max(READINGS)], read)
    so_far = np.array([(answers[order] == MISMATCH).cumsum() for order in orders])
    return so_far[:, np.array(READINGS) - 1]


def compare(name: str, audit: AuditFolder, answers: pd.Series) -> None:
    queue, scale = worklist(audit), audit.reading.scale
    assert queue is not None
    plain, learned = finds(queue, scale, answers)
    random = np.random.default_rng(0)
    parts = (queue[random.random(len(queue)) < _PART] for _ in range(_REPEATS))
    gains = np.array([np.diff(finds(part, scale, answers), axis=0)[0] for part in parts])
    table = {
        "finds without": plain,
        "finds with learning": learned,
        f"mean gain in {_REPEATS} parts": gains.mean(axis=0),
        "parts better": (gains > 0).sum(axis=0),
        "parts worse": (gains < 0).sum(axis=0),
    }
    print(f"\n{name}: {(answers == MISMATCH).sum()} mismatches in {len(queue):,} reviews")
    print(pd.DataFrame(table, pd.Index(READINGS, name="readings")).to_string(), flush=True)


def main() -> None:
    sets = {"cebab": cebab_answers, "clothing": clothing_answers}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="where the public sets are")
    for name in sets:
        parser.add_argument(f"--{name}", type=Path, help=f"the finished audit of {name}")
    arguments = parser.parse_args()
    for name, answers in sets.items():
        if folder := getattr(arguments, name):
            compare(name, AuditFolder(folder), answers(arguments.data))


if __name__ == "__main__":
    main()
