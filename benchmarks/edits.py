"""The set for attack studies: 4,000 of CEBaB's crowd rewrites, rated by the crowd's majority.

python -m benchmarks.edits --data FOLDER --out FILE.csv
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from starlint.core.models.sampling import FOLDS, HELD_OUT_FOLDS, assign_folds
from starlint.core.reviews.copies import find_copies

ROWS = 4000


def cebab_edits(data: Path, rows: int = ROWS, seed: int = 0) -> pd.DataFrame:
    """`text`, `rating` and `original_id`, ordered so that an audit with this seed keeps all the
    rewrites of one original held out, or none.

    Among distinct texts, whether a row is held out depends only on the column of ratings. So the
    ratings are drawn first, and each place is then filled from the originals allotted to its part.
    """
    random = np.random.default_rng(seed)
    table = pd.read_csv(data / "cebab_edits.csv.gz", keep_default_na=False)
    table["rating"] = pd.to_numeric(table["crowd_majority"], errors="coerce")
    table = table.dropna(subset="rating").astype({"rating": int}).sample(frac=1, random_state=seed)
    table = table[~find_copies(table["text"])["near"].duplicated()]
    originals = pd.factorize(table["original_id"], sort=True)[0]
    table["held_out"] = random.permutation(originals.max() + 1)[originals] % FOLDS < HELD_OUT_FOLDS
    # Every original's first rewrite is used before any second one.
    table = table.iloc[np.argsort(table.groupby("original_id").cumcount(), kind="stable")]

    places = pd.DataFrame({"rating": random.permutation(table["rating"][:rows])})
    folds = assign_folds(places.index.to_numpy(), (places["rating"].to_numpy() - 3) / 2, seed)
    places["held_out"] = folds < HELD_OUT_FOLDS
    for frame in (places, table):
        frame["turn"] = frame.groupby(["held_out", "rating"]).cumcount()
    return places.merge(table, on=["held_out", "rating", "turn"])[["text", "rating", "original_id"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="where the public sets are")
    parser.add_argument("--out", type=Path, required=True, help="the CSV file to write")
    arguments = parser.parse_args()
    cebab_edits(arguments.data)[["text", "rating"]].to_csv(arguments.out, index=False)


if __name__ == "__main__":
    main()
