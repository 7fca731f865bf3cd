"""Cuts files into shards that each fit one audit."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq

from starlint.core.errors import StarlintError
from starlint.core.reviews.unpacking import damaged

# A quarter of one audit's row limit and half of its size limit, so that a worker needs a few GB.
MOST_ROWS, MOST_BYTES = 500_000, 500_000_000


@dataclass(frozen=True)
class Shard:
    path: Path
    file: str
    """As much of the path as tells it from the other files."""
    rows: range | None = None
    """Positions in a Parquet file, or None for a whole file."""

    def __str__(self) -> str:
        return f"{self.file}, from row {self.start + 1:,}" if self.rows else self.file

    @property
    def start(self) -> int:
        return self.rows.start if self.rows else 0

    @property
    def name(self) -> str:
        """For its audit's folder. It stays the same when other files are added to the data set."""
        digest = hashlib.sha256(os.fsencode(f"{self.path} {self.rows}")).hexdigest()
        return f"{self.path.stem[:40]}-{self.start + 1}-{digest[:8]}"

    @contextmanager
    def as_file(self) -> Iterator[Path]:
        if self.rows is None:
            yield self.path
            return
        with TemporaryDirectory() as folder:
            piece = Path(folder) / f"{self.path.stem}-from-row-{self.start + 1}.parquet"
            with _parquet(self.path) as parquet:
                pq.write_table(_slice(parquet, self.rows), piece)
            yield piece


def cut(paths: Sequence[Path]) -> list[Shard]:
    """A long Parquet file gives several shards of equal length, and any other file gives one."""
    paths = list(dict.fromkeys(path.expanduser().absolute() for path in paths))
    for path in paths:
        if not path.is_file():
            raise StarlintError(
                f"There is no file at {path}. Name the files, as in data/*.parquet."
            )
    top = os.path.commonpath([path.parent for path in paths])
    shards = [
        Shard(path, path.relative_to(top).as_posix(), rows)
        for path in paths
        for rows in _row_ranges(path)
    ]
    if not shards:
        raise StarlintError("The files hold no rows.")
    return shards


def _row_ranges(path: Path) -> Sequence[range | None]:
    with path.open("rb") as file:
        if file.read(4) != b"PAR1":
            return [None]
    with _parquet(path) as parquet:
        about = parquet.metadata
    size = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
    count = min(ceil(max(about.num_rows / MOST_ROWS, size / MOST_BYTES)), about.num_rows)
    if count <= 1:
        return [None] * count
    ends = [about.num_rows * number // count for number in range(count + 1)]
    return [range(start, stop) for start, stop in pairwise(ends)]


@contextmanager
def _parquet(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path) as parquet:
            yield parquet
    except pa.ArrowException as error:
        raise damaged(path.name) from error


def _slice(parquet: pq.ParquetFile, rows: range) -> pa.Table:
    """Skips the row groups before `rows`, and holds no more of the others than it needs."""
    at, group, batches = 0, 0, []
    while (after := at + parquet.metadata.row_group(group).num_rows) <= rows.start:
        at, group = after, group + 1
    for batch in parquet.iter_batches(row_groups=range(group, parquet.num_row_groups)):
        if at + len(batch) > rows.start:
            batches.append(batch[max(rows.start - at, 0) : rows.stop - at])
        if (at := at + len(batch)) >= rows.stop:
            break
    return pa.Table.from_batches(batches, parquet.schema_arrow)
