"""Whether the count holds on files of other shapes, and how verdicts correct it.

python -m benchmarks.count --data FOLDER --out FOLDER

Give the `--out` of `benchmarks.ranking`. Each file is scored with curves fitted without its set.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from starlint.core.ranking.count import expected_count
from starlint.core.reviews import Scale

from . import datasets
from .ranking import REAL, SETS, audited, counts, curves_without, rescored

_SMALL_FILES, _SMALL_ROWS, _ROWS = 20, 50, 1500


def with_a_third_wrong(reviews: pd.DataFrame, side: int) -> pd.DataFrame:
    """Mirrors ratings from the other side until they are a third of this one."""
    reviews = reviews[~reviews["is_mismatch"]].sample(frac=1, random_state=0)
    sides = (reviews["rating"] - 3) * side
    others = reviews.index[(sides < 0) & (reviews["label"] != "M")]
    moved = others[: min(len(others) // 2, (sides > 0).sum() // 2)]
    reviews = reviews.drop(reviews.index[sides > 0][2 * len(moved) :])
    reviews.loc[moved, "rating"] = 6 - reviews.loc[moved, "rating"]
    return datasets.with_truth(reviews.sample(min(len(reviews), _ROWS), random_state=0))


def shapes(data: Path) -> Iterator[tuple[str, str, list[pd.DataFrame]]]:
    """Each shape's name, the set that it is made from, and its files."""
    for name in ("apps_english", "hotels"):
        yield "none wrong", name, [SETS[name](data).query("not is_mismatch")]
    apps = SETS["apps_english"](data)
    yield "a third of high wrong", "apps_english", [with_a_third_wrong(apps, 1)]
    yield "a third of low wrong", "apps_english", [with_a_third_wrong(apps, -1)]
    starts = range(0, _SMALL_FILES * _SMALL_ROWS, _SMALL_ROWS)
    yield "files of 50", "apps_english", [apps[at : at + _SMALL_ROWS] for at in starts]
    yield "1 to 3 stars", "apps_turkish", [SETS["apps_turkish"](data).query("rating <= 3")]


def after_verdicts(queue: pd.DataFrame) -> dict[str, object]:
    """The count once the first of the queue have been given their true verdicts."""
    queue = queue[queue["counted"]].sort_values("mismatch", ascending=False, ignore_index=True)
    line = {"true": queue["is_mismatch"].sum()}
    for verdicts in (0, 50, 150):
        read, truth = queue.index < verdicts, queue["is_mismatch"]
        count = expected_count(queue, Scale(1, 5), truth & read, ~truth & read)
        line[f"{verdicts} verdicts"] = f"{count.mismatches:.0f} ({count.low}–{count.high})"
    return line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="where the public sets are")
    parser.add_argument("--out", type=Path, required=True, help="a folder for the audits")
    data, out = (arguments := parser.parse_args()).data, arguments.out
    curves, lines = curves_without(data, out), {}
    for shape, name, files in shapes(data):
        folder = f"{name}-{shape.replace(' ', '-')}"
        queues = [
            rescored(audited(file.reset_index(drop=True), out / f"{folder}-{n}"), curves[name])
            for n, file in enumerate(files)
        ]
        lines[f"{name}, {shape}"] = counts(pd.concat(queues, ignore_index=True))
    print(pd.DataFrame(lines).T.to_string())
    queues_by_set = {name: audited(SETS[name](data), out / f"{name}-quick") for name in REAL}
    lines = {name: after_verdicts(rescored(q, curves[name])) for name, q in queues_by_set.items()}
    print(pd.DataFrame(lines).T.to_string())


if __name__ == "__main__":
    main()
