"""The kinds of finding: recall of planted faults, flags on untouched sets, and time.

python -m benchmarks.findings planted --data DATA [--datalab]
python -m benchmarks.findings untouched --data DATA [--files EXPORT...] > flags.csv
python -m benchmarks.findings comments --data DATA --files YOUTUBE_SPAM.csv...
python -m benchmarks.findings time --data DATA
"""

import argparse
import resource
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from starlint.core.findings.finding import Corpus
from starlint.core.findings.kinds import search
from starlint.core.findings.spam import SPAM
from starlint.core.reviews import Choices, Export, read_export
from starlint.core.reviews.records import Reviews

from .datasets import all_clothing, recombined
from .faults import with_faults

_ROWS, _READ_OF_EACH = 3000, 30
_UNTOUCHED = """
    clothing amazon_musical cebab hotels app_reviews apps_english apps_turkish shop_portuguese
    imdb_test
""".split()  # noqa: SIM905
_DATALAB_KINDS = {
    "near_duplicate": ("duplicate", "near_duplicate", "conflicting_label", "leakage"),
    "outlier": ("gibberish", "other_language", "off_topic"),
}


def corpus_of(export: Export) -> Corpus:
    """Without a ranking, so with no mismatches: `benchmarks.ranking` measures those."""
    scores = pd.DataFrame({"mismatch": 0.0, "suspect": False, "reason": ""}, export.records.index)
    reviews = Reviews(export.records.query("skipped == ''"), export.reading.scale)
    return Corpus(export.records, reviews, scores, export.records["file"])


def real_sets(data: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "clothing", all_clothing(data)[:_ROWS].assign(date=pd.NaT)
    for name in ("app_reviews", "amazon_musical"):
        records = read_export([data / f"{name}.csv.gz"]).records.query("skipped == ''")
        yield name, records[["text", "rating", "date"]].sample(frac=1, random_state=0)[:_ROWS]


def planted(data: Path, datalab: bool, seed: int) -> None:
    for name, reviews in real_sets(data):
        table = with_faults(reviews, data, seed)
        export = read_export(table, Choices(("text",), "rating", (1, 5), "", "date", ""))
        findings = search(replace(corpus_of(export), splits=table["split"])).findings
        theirs = datalab_flags(table) if datalab else {}
        kinds, lines = table["fault"].str.partition(":")[0], {}
        for fault in sorted({*table["fault"], *kinds} - {""}):
            kind, rows = fault.partition(":")[0], (table["fault"] == fault) | (kinds == fault)
            flagged = table.index.isin(findings.loc[findings["kind"] == kind, "review"])
            lines[fault] = {"planted": rows.sum(), "recall": flagged[rows].mean()}
            lines[fault]["Datalab"] = theirs[kind][rows].mean() if kind in theirs else np.nan
            # The original of a planted copy is flagged too, and is counted here.
            lines[fault]["unplanted flags"] = flagged[kinds == ""].sum()
            lines[fault]["Datalab's"] = (
                theirs[kind][kinds == ""].sum() if kind in theirs else np.nan
            )
        print(name, pd.DataFrame(lines).T.round(2).to_string(), "", sep="\n")


def datalab_flags(table: pd.DataFrame) -> dict[str, np.ndarray]:
    """Datalab's flags at its defaults, on sentence embeddings, under the nearest kinds of ours."""
    from cleanlab import Datalab
    from sentence_transformers import SentenceTransformer

    encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    encoder.max_seq_length = 128
    lab = Datalab(table[["text"]], verbosity=0)
    features = encoder.encode(table["text"].tolist())
    lab.find_issues(features=features, issue_types={issue: {} for issue in _DATALAB_KINDS})
    return {
        kind: lab.issues[f"is_{issue}_issue"].to_numpy()
        for issue, kinds in _DATALAB_KINDS.items()
        for kind in kinds
    }


def untouched(files: list[Path]) -> None:
    """Prints each kind's counts, then a random sample of its flags to read, one from a group."""
    tables = []
    for file in files:
        export, name = read_export([file]), file.name.partition(".")[0]
        findings = search(corpus_of(export)).findings
        tables.append(findings.join(export.records["text"], on="review").assign(set=name))
    found = pd.concat(tables, ignore_index=True)
    print(pd.crosstab(found["kind"], found["set"], margins=True).to_string(), file=sys.stderr)
    found = found.sample(frac=1, random_state=0)
    found["another of its group"] = found.groupby(["set", "kind", "group"])["text"].shift(-1)
    found = found[found["group"].isna() | ~found.duplicated(["set", "kind", "group"])]
    sample = found.groupby("kind").head(_READ_OF_EACH).sort_values("kind", kind="stable")
    sample.to_csv(sys.stdout, index=False)


def comments(data: Path, files: list[Path]) -> None:
    """How many of the YouTube Spam Collection's comments are flagged, among clothing reviews."""
    real = pd.concat(map(pd.read_csv, files)).drop_duplicates("CONTENT", ignore_index=True)
    table = pd.DataFrame({"text": real["CONTENT"], "rating": 5})
    table = pd.concat([table, all_clothing(data)[:_ROWS]], ignore_index=True)
    found = SPAM.find(corpus_of(read_export(table, Choices(("text",), "rating", (1, 5)))))
    flagged = pd.Series(real.index.isin(found.index))
    varieties = [
        real["CLASS"].rename("spam"),
        real["CONTENT"].str.contains("http|www").rename("link"),
    ]
    print(flagged.groupby(varieties).agg(comments="size", flagged="sum", share="mean").round(2))


def timed(data: Path, sizes: list[int]) -> None:
    """Processor seconds for all kinds, on reviews recombined from the clothing set's sentences."""
    for size in sizes:
        corpus = corpus_of(read_export(recombined(all_clothing(data), size)))
        start = time.process_time()
        search(corpus)
        seconds = time.process_time() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(f"{size:,} reviews: {seconds:.1f} s, and {peak:.1f} GB at the peak", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["planted", "untouched", "comments", "time"])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--files", type=Path, nargs="+", default=[])
    parser.add_argument("--datalab", action="store_true", help="needs cleanlab[datalab]")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    given = parser.parse_args()
    if given.what == "planted":
        planted(given.data, given.datalab, given.seed)
    elif given.what == "untouched":
        untouched(given.files or [given.data / f"{name}.csv.gz" for name in _UNTOUCHED])
    elif given.what == "comments":
        comments(given.data, given.files)
    else:
        timed(given.data, given.sizes)


if __name__ == "__main__":
    main()
