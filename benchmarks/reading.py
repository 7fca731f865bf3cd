"""Time and memory of reading generated exports, and of refusing files past each limit.

    python -m benchmarks.reading [--rows 10000 100000 1000000] [--formats csv jsonl] [--limits]

Every reading runs in a process of its own. Memory is its peak, with Python and pandas in it;
"added" is the rise over the peak after imports. Needs `resource`, so Linux or macOS.
"""

import argparse
import csv
import gzip
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import repeat
from pathlib import Path

PHRASES = [
    "The lamp gives a warm, even light.",
    "It arrived late and the box was torn.",
    'The "steel" arm bent within a week.',
    "Très bien, I would order it again.",
    "Setting it up took no time at all.",
    "Support never answered my emails.",
    "Good value; the cable is a bit short.",
]


def reviews(count: int) -> Iterator[dict[str, object]]:
    """Distinct texts of about 250 characters, distinct times, and HTML in one review in ten."""
    chance = random.Random(0)
    for number in range(count):
        gap = "<br />\n" if number % 10 == 0 else " "
        yield {
            "id": f"r{number}",
            "product": f"Lamp {chance.randrange(5000)}",
            "author": f"user{chance.randrange(count)}",
            "date": f"{datetime(2020, 1, 1) + timedelta(seconds=97 * number):%d/%m/%Y %H:%M:%S}",
            "rating": chance.randint(1, 5),
            "title": chance.choice(["Five Stars", "Good enough", "Not for me", ""]),
            "text": gap.join(chance.choices(PHRASES, k=chance.randint(1, 12))) + f" ({number})",
        }


def write_export(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as out:
        if path.suffix == ".jsonl":
            out.writelines(json.dumps(review) + "\n" for review in reviews(count))
        else:
            writer = csv.DictWriter(out, next(reviews(1)))
            writer.writeheader()
            writer.writerows(reviews(count))


def oversized(folder: Path) -> Iterator[Path]:
    """A file past each limit, written piece by piece to keep this process small."""
    header = b"rating,text\n"
    pieces = {
        "unpacked.csv.gz": [header, *repeat((b"5," + b"good " * 1999 + b"ok\n") * 100, 1001)],
        "rows.csv": [header, *repeat(b"5,A good lamp for the price\n" * 1000, 2001)],
        "rows.jsonl": repeat(b'{"rating": 5, "text": "Good"}\n' * 1000, 2001),
        "rows.json": [b"[", *repeat(b'{"rating": 5, "text": "Good"},' * 1000, 2001), b"{}]"],
        "columns.csv": repeat(b"a," * 100_000 + b"a\n", 100),
        "cell.csv": [header, b"5,", *repeat(b"good " * 200_000, 100)],
        "depth.json": [b"[" * 1_000_000],
    }
    for name, content in pieces.items():
        path = folder / name
        with gzip.open(path, "wb", 1) if name.endswith(".gz") else path.open("wb") as out:
            out.writelines(content)
        yield path
    for name, size in (("document.json", 300_000_001), ("file.csv", 1_000_000_001)):
        with (folder / name).open("wb") as out:
            out.write(b'[{"rating": 5, "text": "Good"}' + b" " * 70_000)
            out.truncate(size)
        yield folder / name


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def read_here(path: Path) -> None:
    from starlint.core.errors import StarlintError
    from starlint.core.reviews import read_export

    before, start, cpu_start = peak_megabytes(), time.perf_counter(), time.process_time()
    try:
        outcome = f"{read_export([path]).reading.usable_rows:,} reviews"
    except StarlintError as error:
        outcome = str(error).partition(". ")[0]
    seconds, peak = time.perf_counter() - start, peak_megabytes()
    cpu, size = time.process_time() - cpu_start, path.stat().st_size / 1e6
    figures = f"{size:.0f} | {seconds:.2f} | {cpu:.2f} | {peak:.0f} | {peak - before:.0f}"
    print(f"| {path.name} | {figures} | {outcome} |")


def read_apart(path: Path) -> None:
    subprocess.run([sys.executable, "-m", "benchmarks.reading", "--read", path], check=True)
    path.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="*", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--formats", nargs="+", choices=["csv", "jsonl"], default=["csv"])
    parser.add_argument("--limits", action="store_true", help="time the refusals too")
    parser.add_argument("--read", type=Path, help="measure one file of your own")
    options = parser.parse_args()
    if options.read:
        read_here(options.read)
        return
    print("| File | MB | Seconds | CPU seconds | Peak MB | Added MB | Outcome |", flush=True)
    print("|---|---|---|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for suffix in options.formats:
            for count in options.rows:
                path = Path(folder) / f"{count}.{suffix}"
                write_export(path, count)
                read_apart(path)
        for path in oversized(Path(folder)) if options.limits else ():
            read_apart(path)


if __name__ == "__main__":
    main()
