"""Whether a quick audit finds a template, a buried verdict, long reviews and neutral mismatches.

python -m benchmarks.hard_cases --data FOLDER --cases FOLDER --out FOLDER [CASE...]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from . import datasets
from .ranking import audited

_IMDB_ROWS = 2000
_CHANGED_SHARE = 0.03


def _among_apps(data: Path, rows: int, added: pd.DataFrame, folder: Path) -> pd.DataFrame:
    """The queue's lines for the `added` reviews, audited after that many real ones."""
    reviews = pd.concat([datasets.labelled("apps_english", data)[:rows], added], ignore_index=True)
    return audited(reviews, folder)[rows:].reset_index(drop=True)


def template(data: Path, cases: Path, out: Path) -> str:
    """Thirty five-star complaints that open alike."""
    added = pd.read_csv(cases / "shared_sentence_rows.csv").assign(is_mismatch=True)
    found = {n: _among_apps(data, n, added, out / f"template-{n}")["suspect"] for n in (260, 3000)}
    return "; ".join(f"among {n:,} reviews, {own.sum()} of 30 found" for n, own in found.items())


def buried(data: Path, cases: Path, out: Path) -> str:
    """A verdict in the middle of a long review. Rows 21, 22 and 25 are the wrong ones."""
    added = pd.read_csv(cases / "verdict_in_middle.csv").assign(is_mismatch=False)
    found = {n: _among_apps(data, n, added, out / f"buried-{n}")["suspect"] for n in (0, 3000)}
    rows = {n: (own.index[own] + 1).tolist() for n, own in found.items()}
    return "; ".join(f"among {n:,} reviews, the suspects are {own}" for n, own in rows.items())


def long_reviews(data: Path, cases: Path, out: Path) -> str:
    """IMDb reviews with 2% of the ratings mirrored, by thirds of their length."""
    reviews = pd.read_csv(data / "imdb_test.csv.gz")[["text", "rating"]]
    reviews = reviews.sample(_IMDB_ROWS, random_state=0, ignore_index=True)
    thirds = pd.qcut(reviews["text"].str.len(), 3, labels=["shortest", "middle", "longest"])
    planted = reviews.groupby(thirds).sample(frac=datasets.PLANTED_SHARE, random_state=0).index
    reviews["is_mismatch"] = reviews.index.isin(planted)
    reviews.loc[planted, "rating"] = 11 - reviews.loc[planted, "rating"]
    return "; ".join(
        f"{name}: average precision {average_precision_score(own.is_mismatch, own.mismatch):.2f}, "
        f"{(own.suspect & own.is_mismatch).sum()} of {own.is_mismatch.sum()} found"
        for name, own in audited(reviews, out / "long").groupby(thirds)
    )


def neutral(data: Path, cases: Path, out: Path) -> str:
    """CEBaB's crowd majority as three labels, with 3% changed to or from neutral."""
    table = pd.read_csv(data / "cebab.csv.gz", keep_default_na=False)
    majority = pd.to_numeric(table["crowd_majority"], errors="coerce").dropna()
    sides, random = np.sign(majority.to_numpy() - 3), np.random.default_rng(0)
    changed = random.permutation(len(sides)) < _CHANGED_SHARE * len(sides)
    sides = np.where(changed, (sides == 0) * random.choice([-1, 1], len(sides)), sides)
    labels = np.array(["negative", "neutral", "positive"])[sides.astype(int) + 1]
    reviews = pd.DataFrame({"text": table["text"][majority.index].array, "rating": labels})
    scores = audited(reviews.assign(is_mismatch=changed), out / "neutral")["neutral_mismatch"]
    flagged = scores > 0.5
    precision = average_precision_score(changed, scores * flagged)
    return (
        f"average precision of the findings {precision:.2f}"
        f"; {(flagged & changed).sum()} of {changed.sum()} found among {flagged.sum()} findings"
    )


CASES = {case.__name__: case for case in (template, buried, long_reviews, neutral)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}")
    parser.add_argument("--data", type=Path, required=True, help="where the public sets are")
    parser.add_argument("--cases", type=Path, required=True, help="where the two cases' files are")
    parser.add_argument("--out", type=Path, required=True, help="a folder for the audits")
    given = parser.parse_args()
    for name in given.names or CASES:
        print(f"{name}: {CASES[name](given.data, given.cases, given.out)}", flush=True)


if __name__ == "__main__":
    main()
