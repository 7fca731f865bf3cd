"""The sample's finished audit, which comes with starlint: packing it, and unpacking a copy."""

import io
import json
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from starlint.core.errors import StarlintError

from . import files
from .folder import OUTPUT_FILES, AuditFolder
from .manifest import MANIFEST, Run
from .results import ARRAYS, HARDENED_WEIGHTS, SUMMARY, WEIGHTS
from .sources import sources_path
from .status import Status
from .uploads import SAMPLE

SAMPLE_AUDIT = SAMPLE.with_name("audit.zip")
MOST_BYTES = 3_000_000
_SHIPPED = "shipped"
# Vectors are rounded to about this share of their spread, and then pack to two fifths. With the
# maps drawn, they serve only to find nearest reviews, and nine in ten of those stay the same.
_ROUNDING = 1 / 4


def is_shipped(audit: AuditFolder) -> bool:
    """Whether the `audit`'s results came with starlint. Any run's summary lacks the mark."""
    return (audit.summary() or {}).get(_SHIPPED, False)


def pack(audit: AuditFolder, archive: Path) -> None:
    """Writes a finished `audit` to an `archive`, without its weights, logs and verdicts."""
    outputs = [audit.path / name for name in OUTPUT_FILES if (audit.path / name).exists()]
    results = [
        path
        for path in audit.results.paths()
        if not (WEIGHTS.is_file(path.name) or HARDENED_WEIGHTS.is_file(path.name))
    ]
    # The manifest is unpacked last, so that a copy which was cut short is never listed.
    paths = [*audit.table_paths(), sources_path(audit), *outputs, *results, audit.path / MANIFEST]
    with files.replacing(archive) as draft:
        with zipfile.ZipFile(draft, "w") as packed:
            for path in paths:
                content = path.read_bytes()
                if path in results and SUMMARY.is_file(path.name):
                    content = json.dumps(json.loads(content) | {_SHIPPED: True}).encode()
                elif path.suffix == ARRAYS.suffix:
                    content = _rounded(path)
                member = zipfile.ZipInfo(path.relative_to(audit.path).as_posix())
                packed.writestr(member, content, zipfile.ZIP_DEFLATED, compresslevel=9)
        if (size := draft.stat().st_size) > MOST_BYTES:
            raise StarlintError(f"The packed audit has {size:,} bytes, over {MOST_BYTES:,}.")


def unpack(archive: Path, folder: Path, owner: str | None) -> AuditFolder:
    """A copy of the audit in `archive`, in a new `folder`, that belongs to `owner`."""
    with zipfile.ZipFile(archive) as packed:
        packed.extractall(folder)
    audit = AuditFolder(folder).update(created=datetime.now(UTC), owner=owner)
    audit.tasks.write(Status("done", share=1))
    return audit


def plan_fresh_run(audit: AuditFolder) -> None:
    """Plans a run with the same settings. The shipped results stay until its own are whole."""
    with audit.tasks.claim():
        if not AuditFolder(audit.path).manifest.rerun:
            audit.update(rerun=Run.new(audit.reading, audit.settings, audit.run.tables))


def _rounded(path: Path) -> bytes:
    arrays, content = files.read_arrays(path), io.BytesIO()
    for name, array in arrays.items():
        if array.dtype.kind == "f" and array.ndim > 1:
            # A power of two leaves the low bits empty.
            step = 2 ** np.round(np.log2(_ROUNDING * array.std(axis=0, dtype=float).mean()))
            arrays[name] = (np.round(array / step) * step).astype(array.dtype)
    np.savez(content, allow_pickle=False, **arrays)
    return content.getvalue()
