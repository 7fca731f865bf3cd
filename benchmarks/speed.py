"""The wait for all of the clothing export, beside B, the time of cleanlab's recipe.

python -m benchmarks.speed --data FOLDER --out NEW_FOLDER
"""

import argparse
from pathlib import Path

import pandas as pd

from starlint.core.ranking.plan import Workload, expected_seconds
from starlint.core.reviews.usable import Reviews
from starlint.core.store.folder import QUEUE_FILE
from starlint.core.store.tracker import machine_pace

from . import cleanlab_recipe, datasets
from .command import Timing, timed_audit

_NEW_SHARE = 0.05


def expected(timing: Timing, pace: float) -> float:
    """What the Upload page would have announced."""
    audit = timing.audit
    work = Workload.of(Reviews(audit.reviews(), audit.scale))
    return expected_seconds(work, audit.settings, pace)


def next_months(export: Path, data: Path) -> pd.DataFrame:
    table = pd.read_csv(export, dtype=str, keep_default_na=False)
    new = datasets.recombined(datasets.all_clothing(data), round(_NEW_SHARE * len(table)))
    added = table[: len(new)].assign(Title="", Rating=new["rating"], **{"Review Text": new["text"]})
    return pd.concat([table, added])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="where the public sets are")
    parser.add_argument("--out", type=Path, required=True, help="a new folder for the audits")
    arguments = parser.parse_args()
    export, out, pace = arguments.data / "clothing.csv.gz", arguments.out, machine_pace()

    first = timed_audit(export, out / "standard", "clothing", "standard")
    print(f"standard: {first}\n  expected: {expected(first, pace):.0f} s", flush=True)
    again = timed_audit(export, out / "standard", "again", "standard")
    queues = {(each.audit.path / QUEUE_FILE).read_bytes() for each in (first, again)}
    print(f"into another folder: {again}\n  the same queue: {len(queues) == 1}", flush=True)
    quick = timed_audit(export, out / "quick", "clothing", "quick")
    print(f"quick: {quick}\n  expected: {expected(quick, pace):.0f} s", flush=True)

    datasets.all_clothing(arguments.data).to_csv(out / "texts.csv", index=False)
    _, yardstick = cleanlab_recipe.timed(out / "texts.csv")
    print(
        f"B: {yardstick:.0f} s. First queue {first.first_queue / yardstick:.3f} B, quick "
        f"{quick.finished / yardstick:.2f} B, standard queue {first.final_queue / yardstick:.2f} B",
        flush=True,
    )

    next_months(export, arguments.data).to_csv(out / "later.csv", index=False)
    later = timed_audit(
        out / "later.csv", out / "standard", "later", "standard", f"--after={first.audit.path}"
    )
    print(
        f"with {_NEW_SHARE:.0%} new rows: {later}\n  of the first run: queue "
        f"{later.final_queue / first.final_queue:.2f}, all {later.finished / first.finished:.2f}"
    )


if __name__ == "__main__":
    main()
