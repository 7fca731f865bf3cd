"""An audit of up to a million distinct reviews, and the wait for its pages in Chromium.

python -m benchmarks.million --data FOLDER --out NEW_FOLDER [--rows 100000 1000000] [--effort NAME]

The reviews are the clothing export's sentences recombined, with 2% of the ratings mirrored.
"""

import argparse
import time
from pathlib import Path

from sklearn.metrics import average_precision_score

from starlint.core.settings import EFFORTS
from starlint.core.store import results

from . import datasets
from .command import timed_audit
from .server import chromium, dashboard

_SHOWN_BY = {"Triage": ".card", "Summary": ".js-plotly-plot"}


def open_pages(home: Path) -> None:
    """Each page on a server of its own, which has shown Upload and has read nothing else."""
    for page, selector in _SHOWN_BY.items():
        with dashboard(STARLINT_HOME=str(home)) as address, chromium() as browser:
            tab = browser.new_page()
            tab.goto(address)
            tab.get_by_role("button", name="Try the sample").wait_for(timeout=600_000)
            for opening in ("first", "second"):
                started = time.monotonic()
                tab.get_by_role("link", name=page).click()
                tab.wait_for_selector(selector, timeout=600_000)
                seconds = time.monotonic() - started
                print(f"  {page}, {opening} opening: {seconds:.1f} s", flush=True)
                tab.get_by_role("link", name="Upload").click()
                tab.wait_for_selector(selector, state="detached", timeout=600_000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="where the public sets are")
    parser.add_argument("--out", type=Path, required=True, help="a new folder for the audits")
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--effort", choices=EFFORTS, default="quick")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True)
    for rows in arguments.rows:
        export, home = arguments.out / f"{rows}.csv", arguments.out / str(rows)
        made = datasets.many_planted(arguments.data, rows)
        made[["text", "rating"]].to_csv(export, index=False)
        timing = timed_audit(export, home, "recombined", arguments.effort)
        scores = timing.audit.results.read(results.SCORES)
        assert scores is not None
        precision = average_precision_score(made["is_mismatch"][scores.index], scores["mismatch"])
        print(f"{len(scores):,} reviews: {timing}\n  average precision: {precision:.3f}")
        open_pages(home)


if __name__ == "__main__":
    main()
