"""A Parquet file past the row limit, in shards, on two Ray workers on loopback. Linux only.

python -m benchmarks.shards --data DATA --out NEW_FOLDER [--rows N]

The reviews are the clothing export's sentences recombined, with 2% of the ratings mirrored.
"""

import argparse
import os
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil

from starlint.core.jobs.shards import SUSPECTS_FILE

from . import datasets
from .cluster import loopback_cluster, measured
from .command import STARLINT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="where the public sets are")
    parser.add_argument("--out", type=Path, required=True, help="a new folder for the audits")
    parser.add_argument("--rows", type=int, default=2_100_000)
    given = parser.parse_args()
    given.out.mkdir(parents=True)
    made = datasets.many_planted(given.data, given.rows)
    made[["text", "rating"]].to_parquet(export := given.out / "reviews.parquet")
    planted, out = made["is_mismatch"].to_numpy(), given.out / "shards"
    del made

    os.environ["STARLINT_HOME"] = str(given.out / "home")
    command = [*STARLINT, "shards", str(export), f"--out={out}", "--effort=quick"]
    peaks = {"the command": 0, "a worker": 0}
    with loopback_cluster(workers=2) as address, measured(f"{len(planted):,} reviews"):
        process = psutil.Popen([*command, f"--ray={address}"])
        while process.poll() is None:
            for each in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    who = "the command" if each.pid == process.pid else "a worker"
                    peaks[who] = max(peaks[who], each.memory_info().rss)
            time.sleep(0.5)
    if process.returncode:
        raise SystemExit(process.returncode)
    print(", ".join(f"{who} held {peak / 1e9:.2f} GB" for who, peak in peaks.items()))
    found = planted[pd.read_csv(out / SUSPECTS_FILE)["row"] - 1]
    print(f"{found.sum():,} of {len(found):,} suspects are among the {planted.sum():,} planted")


if __name__ == "__main__":
    main()
