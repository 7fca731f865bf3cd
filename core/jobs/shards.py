"""Cuts files into shards that each fit one audit, audits them, and adds up what they found."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from starlint.core.errors import StarlintError, explain
from starlint.core.export.spreadsheet import QUEUE_COLUMNS, write_csv
from starlint.core.findings.kinds import kind_counts
from starlint.core.models.devices import device_name
from starlint.core.reviews import Choices, Export, read_export
from starlint.core.reviews.unpacking import damaged
from starlint.core.settings import Settings
from starlint.core.store import files
from starlint.core.store.findings import load_findings
from starlint.core.store.folder import AuditFolder
from starlint.core.store.manifest import MANIFEST
from starlint.core.themes.theme import Theme
from starlint.core.verdicts.themes import counted_themes, keep_list

from . import runner, shard_themes
from .cluster import Cluster
from .outputs import current_summary
from .preparation import prepare_audit

# A quarter of one audit's row limit and half of its size limit, so that a worker needs a few GB.
MOST_ROWS = 500_000
MOST_BYTES = 500_000_000


@dataclass(frozen=True)
class Shard:
    """A file, or a run of a Parquet file's rows, that gets an audit of its own."""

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


AUDITS, SUSPECTS_FILE, TOTALS_FILE = "audits", "suspects.csv", "shards.json"
_SAMPLE_AUDIT = "sample-for-themes"
MOST_LISTED = 100_000
_BYTES_FOR_A_SHARD = 4_000_000_000
_READ_ALIKE = {"text_columns": "--text", "rating_column": "--rating", "scale": "--scale"}


@dataclass(frozen=True)
class Finished:
    """What one shard's audit found."""

    shard: Shard
    summary: dict[str, Any]
    findings: dict[str, int]
    themes: pd.DataFrame


def audit_shards(
    paths: Sequence[Path],
    out: Path,
    choices: Choices,
    settings: Settings,
    ray: str | None = None,
    device: str | None = None,
    watch: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """Writes an audit of each shard into `out`, and returns the totals. Finished ones are kept.

    Args:
        paths: The files to cut into shards.
        out: The folder for the audits, the suspects and the totals.
        choices: How to read every shard.
        settings: The effort and the models.
        ray: The address of a cluster to audit on.
        device: The device for the models, or None to choose one.
        watch: Is told how many shards are done, and of how many.
    """
    shards, out = cut(paths), out.expanduser().resolve()
    _claim(out)
    watch(0, len(shards))
    finished: dict[Shard, Finished] = {}
    suspects = pd.DataFrame()
    themes = _common_themes(out, choices, settings, shards, device_name(device))
    audit = partial(_audit_shard, out, choices, settings, themes)
    with closing(_run_each(audit, shards, ray, device)) as outcomes:
        for each, own in outcomes:
            _check_read_alike(each, next(iter(finished.values()), each))
            finished[each.shard] = each
            suspects = _most_suspect(pd.concat([suspects, own]))
            watch(len(finished), len(shards))
    with files.replacing(out / SUSPECTS_FILE) as draft:
        write_csv(suspects.assign(rank=range(1, len(suspects) + 1)), draft)
    totals = _totals([finished[shard] for shard in shards])
    files.write_json(out / TOTALS_FILE, totals)
    return totals


def _claim(out: Path) -> None:
    if (out / TOTALS_FILE).exists():
        return
    if out.is_file() or any((out / name).exists() for name in (AUDITS, SUSPECTS_FILE)):
        raise StarlintError(f"{out} holds files that would be replaced. Choose a new folder.")
    files.write_json(out / TOTALS_FILE, {})


def _run_each(
    audit: Callable[[Shard, str], tuple[Finished, pd.DataFrame]],
    shards: list[Shard],
    ray: str | None,
    device: str | None,
) -> Generator[tuple[Finished, pd.DataFrame], None, None]:
    if ray:
        with closing(Cluster(ray)) as cluster:
            yield from cluster.run_each(audit, shards, device_name(device), _BYTES_FOR_A_SHARD)
    else:
        yield from (audit(shard, device_name(device)) for shard in shards)


@contextmanager
def _blaming(shard: Shard) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if (message := explain(error)) is None:
            raise
        raise StarlintError(f"{shard}: {message}") from error


def _read(shard: Shard, choices: Choices) -> Export:
    with _blaming(shard), shard.as_file() as path:
        return read_export([path], choices)


def _finish(audit: AuditFolder, device: str) -> AuditFolder:
    if audit.manifest.rerun or audit.status().state != "done":
        runner.run(audit, device=device, takes_turn=False)
    return AuditFolder(audit.path)


def _common_themes(
    out: Path, choices: Choices, settings: Settings, shards: list[Shard], device: str
) -> list[Theme] | None:
    """Those of a sample of the `shards`, which stay when files are added. One shard needs none."""
    folder = out / AUDITS / _SAMPLE_AUDIT
    if not (folder / MANIFEST).exists():
        if len(shards) == 1:
            return None
        places = shard_themes.sampled_places(len(shards))
        sample = shard_themes.sample_of(
            (_read(shards[at], choices) for at in places), settings.seed
        )
        prepare_audit(
            folder, sample, replace(settings, effort="quick", split=None, predictions=None)
        )
    return counted_themes(_finish(AuditFolder(folder), device))


def _audit_shard(
    out: Path,
    choices: Choices,
    settings: Settings,
    themes: list[Theme] | None,
    shard: Shard,
    device: str,
) -> tuple[Finished, pd.DataFrame]:
    """What the shard's audit found, and its suspects with their rows in the whole file."""
    export = _read(shard, choices)
    with _blaming(shard):
        audit = prepare_audit(out / AUDITS / shard.name, export, settings)
        del export
        if themes and shard_themes.lacks_any(audit, themes):
            keep_list(audit, themes)
        audit = _finish(audit, device)
        if themes and shard_themes.lacks_any(audit, themes):  # It was finished without the list.
            runner.run(audit, "themes", device=device)
    by_theme = shard_themes.shard_counts(audit, counted_themes(audit) if themes is None else themes)
    queue, counts = audit.shown_queue(), kind_counts(load_findings(audit))["reviews"].dropna()
    assert queue is not None
    suspects = queue[queue["suspect"]].head(MOST_LISTED)[QUEUE_COLUMNS]
    suspects = suspects.assign(file=shard.file, row=suspects["row"] + shard.start)
    return Finished(shard, current_summary(audit), counts.astype(int).to_dict(), by_theme), suspects


def _check_read_alike(one: Finished, other: Finished) -> None:
    for field, flag in _READ_ALIKE.items():
        if one.summary[field] != other.summary[field]:
            raise StarlintError(
                f"The shards differ in their {field.replace('_', ' ')}: {one.summary[field]} in "
                f"{one.shard}, but {other.summary[field]} in {other.shard}. Say which is right "
                f"({flag}), or audit them apart."
            )


def _most_suspect(suspects: pd.DataFrame) -> pd.DataFrame:
    """Ties go by file and row, so the order in which shards end changes nothing."""
    order = suspects.sort_values(["mismatch", "file", "row"], ascending=[False, True, True])
    return order.head(MOST_LISTED)


def _totals(finished: list[Finished]) -> dict[str, Any]:
    """The interval's ends are added too, as what misleads one shard's scores misleads all."""

    def added(counts: Iterator[dict[str, Any]]) -> dict[str, Any]:
        total: Counter[str] = Counter()
        for own in counts:
            total.update(own)
        return {name: round(count, 1) for name, count in total.items()}

    def sizes(each: Finished) -> dict[str, int]:
        return {name: each.summary[name] for name in ("rows", "usable_rows", "suspects")}

    totals = added(map(sizes, finished))
    by_theme = (each.themes for each in finished)
    return totals | {
        "expected": added(each.summary["expected"] for each in finished),
        "skipped": added(each.summary["skipped"] for each in finished),
        "findings": added(each.findings for each in finished),
        "themes": shard_themes.theme_totals(by_theme, totals["usable_rows"]),
        "shards": [
            {
                "file": each.shard.file,
                "first_row": each.shard.start + 1,
                "audit": f"{AUDITS}/{each.shard.name}",
                **sizes(each),
                "notes": each.summary["notes"],
            }
            for each in finished
        ],
    }
