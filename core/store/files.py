"""Writes files whole or not at all, in formats that hold no code."""

import json
import os
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.models.protocols import Arrays as Arrays

Value = TypeVar("Value")
DAMAGED = (OSError, ValueError, EOFError, BadZipFile)
"""What reading a damaged table or archive of arrays raises."""
_REPLACE_TRIES = 40
_PAUSE_SECONDS = 0.05


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.stem[:32]}-draft-{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        yield draft
        _flush(draft)
        _put_in_place(draft, path)
        _flush(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(folder: Path) -> None:
    """Removes what writers left in `folder` when they were killed."""
    for draft in folder.glob(f".*-draft-{'[0-9a-f]' * 12}*"):
        draft.unlink(missing_ok=True)


def _flush(path: Path) -> None:
    """Has a file's bytes, or a folder's names, reach the disk, so that a power cut keeps them."""
    # Windows can't open a folder, and some network disks can't flush one.
    with suppress(OSError) if path.is_dir() else nullcontext():
        descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _when_free(use: Callable[[], Value]) -> Value:
    """`use()`, tried again while the file is refused.

    Windows refuses to replace a file that is being read, and to read one that is being replaced.
    """
    for _ in range(_REPLACE_TRIES - 1):
        with suppress(PermissionError):
            return use()
        time.sleep(_PAUSE_SECONDS)
    return use()


def _put_in_place(draft: Path, path: Path) -> None:
    try:
        _when_free(lambda: draft.replace(path))
    except PermissionError as error:
        raise StarlintError(
            f"{path} can't be replaced. If it is open in another program, such as Excel, close it "
            "there and try again. Nothing is lost."
        ) from error


def checked(read: Callable[..., Value], path: Path, *keys: Any) -> Value:
    """`read(path, *keys)`, with a message for the user if one of an audit's files is damaged."""
    try:
        return read(path, *keys)
    except PermissionError as error:
        raise StarlintError(
            f"{path} can't be read. Check its permissions, and close any program that has it open."
        ) from error
    except DAMAGED as error:
        raise StarlintError(
            f"{path} is missing or damaged. Restore it from a copy, or delete it and run the audit "
            "on the same export again. The verdicts are kept."
        ) from error


def write_json(path: Path, document: Any) -> None:
    """Replaces `path` with the `document`, whole or not at all."""
    with replacing(path) as draft:
        draft.write_text(json.dumps(document, indent=2, allow_nan=False) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    """The document at `path`."""
    return json.loads(_when_free(path.read_bytes))


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Replaces `path` with the `table` as Parquet with checksums, whole or not at all."""
    with replacing(path) as draft:
        table.to_parquet(draft, write_page_checksum=True)


def read_table(path: Path, columns: list[str] | None = None) -> pd.DataFrame:
    """These `columns`, or all, of the Parquet file at `path`. Its checksums are verified."""
    return _when_free(
        lambda: pd.read_parquet(path, columns=columns, page_checksum_verification=True)
    )


def write_arrays(path: Path, arrays: Arrays) -> None:
    """Replaces `path` with an archive of the `arrays`, whole or not at all."""
    with replacing(path) as draft:
        np.savez(draft, allow_pickle=False, **arrays)


def read_arrays(path: Path, *keys: str) -> Arrays:
    """The arrays under `keys`, or all of them."""
    with _when_free(lambda: np.load(path, allow_pickle=False)) as archive:
        return {key: archive[key] for key in keys or archive.files}


def array_keys(path: Path) -> list[str]:
    """The names of the arrays in the archive at `path`."""
    with _when_free(lambda: np.load(path, allow_pickle=False)) as archive:
        return archive.files
