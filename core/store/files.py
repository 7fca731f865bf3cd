"""Writes files whole or not at all, in formats that hold no code."""

import glob
import json
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd

Arrays = dict[str, np.ndarray]
DAMAGED = (OSError, ValueError, EOFError, BadZipFile)
"""What reading a damaged table or archive of arrays raises."""
_REPLACE_TRIES = 40


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{_draft_prefix(path)}{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        yield draft
        _put_in_place(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def drafts_of(path: Path) -> list[Path]:
    """What writers of `path` left behind when they were killed."""
    return list(path.parent.glob(f"{glob.escape(_draft_prefix(path))}*"))


def _draft_prefix(path: Path) -> str:
    return f".{path.stem[:32]}-draft-"


def _put_in_place(draft: Path, path: Path) -> None:
    # Windows refuses while a reader has the old file open, as pages do for an instant.
    for _ in range(_REPLACE_TRIES):
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(0.05)
    draft.replace(path)


def write_json(path: Path, document: Any) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(document, indent=2, allow_nan=False) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_table(path: Path, table: pd.DataFrame) -> None:
    with replacing(path) as draft:
        table.to_parquet(draft, write_page_checksum=True)


def read_table(path: Path) -> pd.DataFrame:
    return pd.read_parquet(path, page_checksum_verification=True)


def write_arrays(path: Path, arrays: Arrays) -> None:
    with replacing(path) as draft:
        np.savez(draft, allow_pickle=False, **arrays)


def read_arrays(path: Path, *keys: str) -> Arrays:
    """The arrays under `keys`, or all of them."""
    with np.load(path, allow_pickle=False) as archive:
        return {key: archive[key] for key in keys or archive.files}


def array_keys(path: Path) -> list[str]:
    with np.load(path, allow_pickle=False) as archive:
        return archive.files
