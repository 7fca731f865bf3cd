"""How well the reasons to answer a review are told.

python -m benchmarks.replies --data DATA [--part design]

replies.tsv has the rows of random reviews with three stars or fewer, each followed by the letters
of its reasons. They are model-labelled, before any prediction was seen. The examples and settings
were chosen on the part `design` alone.
"""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from starlint.core.analysis.urgency import REASONS, URGENT, reason_probabilities, reasons_found
from starlint.core.models.checkpoint import find_checkpoint
from starlint.core.models.vectors import sentence_vectors
from starlint.core.progress import no_progress
from starlint.core.reviews import read_export
from starlint.core.settings import MULTILINGUAL_ENCODER, SENTENCE_ENCODER
from starlint.core.themes.clauses import passages_of

_LETTERS = dict(zip(REASONS, "SMLNHV", strict=True))
_ENGLISH = ("app_reviews", "apps_english")


def labelled(data: Path, part: str) -> pd.DataFrame:
    """Each labelled review's `set`, `text` and `letters`."""
    tables = []
    lines = pd.read_csv(Path(__file__).with_suffix(".tsv"), sep="\t")
    for line in lines[lines["part"] == part].itertuples():
        texts = read_export([data / f"{line.set}.csv.gz"]).records.set_index("row")["model_text"]
        rows, letters = zip(*re.findall(r"(\d+)([A-Z]*)", line.labels), strict=True)
        table = {"set": line.set, "text": texts[list(map(int, rows))], "letters": letters}
        tables.append(pd.DataFrame(table))
    return pd.concat(tables, ignore_index=True)


def predicted(texts: pd.Series, encoder: str) -> pd.DataFrame:
    read = sentence_vectors(find_checkpoint(encoder))

    def embed(clauses: Sequence[str]) -> np.ndarray:
        return read(list(clauses), no_progress)["vectors"].astype(np.float32)

    found = reason_probabilities(passages_of(texts), embed).reindex(texts.index, fill_value=0)
    return reasons_found(found, pd.Series(True, texts.index))


def measures(truth: pd.Series, found: pd.Series) -> dict[str, float]:
    counts = {"reviews": len(truth), "labelled": truth.sum(), "found": found.sum()}
    return counts | {"precision": truth[found].mean(), "recall": found[truth].mean()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--part", choices=["design", "test"], default="test")
    given = parser.parse_args()
    reviews = labelled(given.data, given.part)
    encoders = np.where(reviews["set"].isin(_ENGLISH), SENTENCE_ENCODER, MULTILINGUAL_ENCODER)
    groups = reviews["text"].groupby(encoders)
    found = pd.concat(predicted(texts, encoder) for encoder, texts in groups).sort_index()
    truth = pd.DataFrame(
        {name: reviews["letters"].str.contains(_LETTERS[name]) for name in REASONS}
    )
    urgent, called = truth[URGENT].any(axis=1), found[URGENT].any(axis=1)
    lines = {
        f"Urgent, {name}": measures(urgent[rows], called[rows])
        for name, rows in reviews.groupby("set").groups.items()
    }
    lines["Urgent"] = measures(urgent, called)
    lines |= {name: measures(truth[name], found[name]) for name in REASONS}
    print(pd.DataFrame(lines).T.round(2).to_string())


if __name__ == "__main__":
    main()
