"""What the checks add to a quick audit, and whether dropping its suspects helps a classifier.

python -m benchmarks.cleaning --data DATA --out NEW_FOLDER [--rows N]

Set STARLINT_HOME to an empty folder, so that nothing comes from the cache.
"""

import argparse
import time
from pathlib import Path

import numpy as np

import starlint
from starlint.core.findings.kinds import search
from starlint.core.reviews import read_export

from .datasets import all_clothing
from .findings import corpus_of

_MIRRORED = 0.05


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--rows", type=int, default=4000)
    given = parser.parse_args()
    reviews = all_clothing(given.data)[: given.rows]
    mirrored = np.random.default_rng(0).random(len(reviews)) < _MIRRORED
    reviews["rating"] = reviews["rating"].mask(mirrored, 6 - reviews["rating"])

    # The search goes first, so it pays for loading the word lists and the language detector.
    start = time.process_time()
    search(corpus_of(read_export(reviews)))
    searched = time.process_time()
    audit = starlint.audit(reviews, given.out, effort="quick")
    whole = time.process_time() - searched
    print(f"The checks alone: {searched - start:.1f} processor seconds. The audit: {whole:.1f}.")
    print(audit.did_it_help("mismatch"))


if __name__ == "__main__":
    main()
