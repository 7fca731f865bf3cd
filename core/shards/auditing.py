"""Audits each shard, here or on a cluster, and adds up what they found."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from starlint.core import jobs
from starlint.core.errors import StarlintError, explain
from starlint.core.findings.overview import kind_counts
from starlint.core.findings.stage import load_findings
from starlint.core.models.cluster import Cluster
from starlint.core.models.devices import device_name
from starlint.core.preparation import prepare_audit
from starlint.core.report.publish import current_summary
from starlint.core.report.queue import QUEUE_COLUMNS
from starlint.core.report.spreadsheet import write_csv
from starlint.core.reviews import Choices, read_export
from starlint.core.settings import Settings
from starlint.core.store import files
from starlint.core.store.folder import AuditFolder

from .cutting import Shard, cut

AUDITS, SUSPECTS_FILE, TOTALS_FILE = "audits", "suspects.csv", "shards.json"
MOST_LISTED = 100_000
_BYTES_FOR_A_SHARD = 4_000_000_000
_READ_ALIKE = {"text_columns": "--text", "rating_column": "--rating", "scale": "--scale"}


@dataclass(frozen=True)
class Finished:
    shard: Shard
    summary: dict[str, Any]
    findings: dict[str, int]


def audit_shards(
    paths: Sequence[Path],
    out: Path,
    choices: Choices,
    settings: Settings,
    ray: str | None = None,
    device: str | None = None,
    watch: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """Writes an audit of each shard into `out`, and returns the totals. Finished ones are kept."""
    shards, out = cut(paths), out.expanduser().resolve()
    _claim(out)
    watch(0, len(shards))
    finished: dict[Shard, Finished] = {}
    suspects = pd.DataFrame()
    audit = partial(_audit_shard, out, choices, settings)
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


def _audit_shard(
    out: Path, choices: Choices, settings: Settings, shard: Shard, device: str
) -> tuple[Finished, pd.DataFrame]:
    """What the shard's audit found, and its suspects with their rows in the whole file."""
    try:
        with shard.as_file() as path:
            audit = prepare_audit(out / AUDITS / shard.name, read_export([path], choices), settings)
        if audit.manifest.rerun or audit.status().state != "done":
            jobs.run(audit, device=device, takes_turn=False)
    except Exception as error:
        if (message := explain(error)) is None:
            raise
        raise StarlintError(f"{shard}: {message}") from error
    audit = AuditFolder(audit.path)
    queue, counts = audit.shown_queue(), kind_counts(load_findings(audit))["reviews"].dropna()
    assert queue is not None
    suspects = queue[queue["suspect"]].head(MOST_LISTED)[QUEUE_COLUMNS]
    suspects = suspects.assign(file=shard.file, row=suspects["row"] + shard.start)
    return Finished(shard, current_summary(audit), counts.astype(int).to_dict()), suspects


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

    return added(map(sizes, finished)) | {
        "expected": added(each.summary["expected"] for each in finished),
        "skipped": added(each.summary["skipped"] for each in finished),
        "findings": added(each.findings for each in finished),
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
