"""The wait for an audit of a public set, beside B, the time of cleanlab's recipe on it.

python -m benchmarks.speed SET --data FOLDER --out NEW_FOLDER [--rows N] [--efforts NAME...]
                           [--queue-only] [--busy] [--repeat]

Every run is a process of its own, with an empty cache and the models in place.
"""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from starlint.core.jobs.plan import Workload, expected_seconds
from starlint.core.progress import machine_pace
from starlint.core.reviews.records import Reviews
from starlint.core.settings import EFFORTS
from starlint.core.store.folder import QUEUE_FILE

from . import cleanlab_recipe
from .command import Timing, timed_audit

_NEW_SHARE = 0.1


def announced(timing: Timing, pace: float) -> float:
    """What the Upload page would have said."""
    audit = timing.audit
    work = Workload.of(Reviews(audit.reviews(), audit.scale))
    return expected_seconds(work, audit.settings, pace)


def yardstick(timing: Timing, out: Path) -> float:
    """B, on the reviews that this audit read."""
    timing.audit.reviews()[["text", "rating"]].to_csv(out / "texts.csv", index=False)
    return cleanlab_recipe.timed(out / "texts.csv")[1]


@contextmanager
def one_core_busy() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other:
        try:
            yield
        finally:
            other.kill()


def repeat(table: pd.DataFrame, export: Path, first: Timing, home: Path) -> None:
    """The same audit again, and one that follows an audit of all but a few of the rows."""
    effort = first.audit.settings.effort
    again = timed_audit(export, home, "again", effort)
    queues = {(each.audit.path / QUEUE_FILE).read_bytes() for each in (first, again)}
    print(f"  again, from the cache: {again.finished:.0f} s; the same queue: {len(queues) == 1}")
    fewer, home = export.with_name("earlier.csv"), home.with_name(f"{home.name}-following")
    table[: round((1 - _NEW_SHARE) * len(table))].to_csv(fewer, index=False)
    earlier = timed_audit(fewer, home, "earlier", effort)
    later = timed_audit(export, home, "later", effort, f"--after={earlier.audit.path}")
    print(f"  following an audit that lacks {_NEW_SHARE:.0%} of the rows: {later}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("set", help="a file in the data folder, without .csv.gz")
    add("--data", type=Path, required=True, help="where the public sets are")
    add("--out", type=Path, required=True, help="a new folder for the audits")
    add("--rows", type=int, help="a random sample of this size; default: all")
    add("--efforts", nargs="+", choices=EFFORTS, default=["quick", "standard"])
    add("--queue-only", action="store_true", help="stop all but quick effort at the final queue")
    add("--busy", action="store_true", help="time the first effort beside a busy program too")
    add("--repeat", action="store_true", help="time a second run, and next month's, too")
    arguments = parser.parse_args()
    out, pace, base = arguments.out, machine_pace(), None
    out.mkdir(parents=True)
    table = pd.read_csv(arguments.data / f"{arguments.set}.csv.gz", dtype=str, na_filter=False)
    table = table.drop(columns=["model_label", "model_stars"], errors="ignore")
    table = table.sample(arguments.rows, random_state=0) if arguments.rows else table
    table.to_csv(export := out / f"{arguments.set}.csv", index=False)

    for effort in arguments.efforts:
        whole = effort == "quick" or not arguments.queue_only
        timing = timed_audit(export, out / effort, "idle", effort, whole=whole)
        base = base or yardstick(timing, out)
        times = {"first queue": timing.first_queue, "final queue": timing.final_queue}
        times |= {"everything": timing.finished} if whole else {}
        ratios = ", ".join(f"{name} {seconds / base:.3f} B" for name, seconds in times.items())
        print(f"{effort}, with B = {base:.0f} s: {ratios}\n  {timing}")
        print(f"  announced for everything: {announced(timing, pace):.0f} s", flush=True)
        if arguments.busy and effort == arguments.efforts[0]:
            with one_core_busy():
                busy = timed_audit(export, out / f"{effort}-busy", "busy", effort, whole=whole)
            slower = busy.finished / timing.finished
            print(f"  with one core busy, {slower:.2f} times as long: {busy}", flush=True)
        if arguments.repeat and whole:
            repeat(table, export, timing, out / effort)


if __name__ == "__main__":
    main()
