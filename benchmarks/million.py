"""A quick audit of up to a million distinct reviews, and the wait for its pages in Chromium.

python -m benchmarks.million --data FOLDER --out NEW_FOLDER [--rows 100000 1000000]

The reviews are the clothing export's sentences recombined, with 2% of the ratings mirrored.
"""

import argparse
import time
from pathlib import Path

from sklearn.metrics import average_precision_score

from starlint.core.store import results

from . import datasets
from .command import timed_audit
from .server import chromium, dashboard

_SHOWN_BY = {"triage": ".card", "summary": ".js-plotly-plot"}


def open_pages(home: Path) -> None:
    with dashboard(STARLINT_HOME=str(home)) as address, chromium() as browser:
        tab = browser.new_page()
        for page, selector in _SHOWN_BY.items():
            started = time.monotonic()
            tab.goto(f"{address}/{page}")
            tab.wait_for_selector(selector, timeout=600_000)
            print(f"  {page} on screen: {time.monotonic() - started:.0f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="where the public sets are")
    parser.add_argument("--out", type=Path, required=True, help="a new folder for the audits")
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True)
    for rows in arguments.rows:
        export, home = arguments.out / f"{rows}.csv", arguments.out / str(rows)
        made = datasets.recombined(datasets.all_clothing(arguments.data), rows + rows // 100)
        made = datasets.plant(made.drop_duplicates("text")[:rows], seed=0)
        made[["text", "rating"]].to_csv(export, index=False)
        timing = timed_audit(export, home, "recombined", "quick")
        scores = timing.audit.results.read(results.SCORES)
        assert scores is not None
        precision = average_precision_score(made["is_mismatch"][scores.index], scores["mismatch"])
        print(f"{len(scores):,} reviews: {timing}\n  average precision: {precision:.3f}")
        open_pages(home)


if __name__ == "__main__":
    main()
