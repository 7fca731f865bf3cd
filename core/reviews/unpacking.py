"""Takes the gzip or zip off an export, measuring it before anything is held in memory."""

import gzip
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from starlint.core.errors import StarlintError

from . import limits

_BLOCK = 1 << 22
_DATA_SUFFIXES = {".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".xlsx", ".parquet", ".gz"}


@dataclass(frozen=True)
class File:
    """Bytes that can be read more than once: a file on disk, or one inside an archive."""

    name: str
    open: Callable[[], AbstractContextManager[IO[bytes]]]

    def read(self, size: int = -1) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def blocks(self) -> Iterator[bytes]:
        with self.open() as stream:
            yield from iter(partial(stream.read, _BLOCK), b"")


@contextmanager
def opening(name: str) -> Iterator[None]:
    """Puts the failures of disks and archives into plain words."""
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise damaged(name) from error
    except OSError as error:
        raise StarlintError(
            f"{name} cannot be opened: {error.strerror or error}. "
            "Check the path, and close the file in other programs."
        ) from error


def damaged(name: str) -> StarlintError:
    return StarlintError(
        f"{name} is cut off or damaged, as after an interrupted download. "
        "Download or export it again."
    )


def unpack(path: Path, name: str) -> list[File]:
    """The files that `path` holds, which is itself unless it is an archive."""
    if path.is_dir():
        raise StarlintError(f"{name} is a folder. Choose the files in it, or zip it.")
    limits.FILE_BYTES.check(path.stat().st_size, name)
    file = File(name, lambda: path.open("rb"))
    files = [_gunzipped(member) for member in _members(file)]
    size = 0
    for member in files:
        for amount in _sizes(member):
            size += amount
            limits.UNPACKED_BYTES.check(size, name)
    return files


def _is_zip(file: File) -> bool:
    return file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


def _entries(file: File) -> list[zipfile.ZipInfo]:
    with file.open() as stream, zipfile.ZipFile(stream) as archive:
        return archive.infolist()


def _sizes(file: File) -> Iterator[int]:
    # zipfile never yields more than an entry declares. Gzip's own figure wraps at 4 GB.
    if _is_zip(file):
        return (entry.file_size for entry in _entries(file))
    return map(len, file.blocks())


def _gunzipped(file: File) -> File:
    return File(file.name, partial(_open_gzip, file)) if file.read(2) == b"\x1f\x8b" else file


@contextmanager
def _open_gzip(file: File) -> Iterator[IO[bytes]]:
    with file.open() as packed, gzip.open(packed) as stream:
        yield cast(IO[bytes], stream)


def _members(file: File) -> list[File]:
    entries = _entries(file) if _is_zip(file) else None
    if entries is None or any(e.filename in ("[Content_Types].xml", "mimetype") for e in entries):
        return [file]
    limits.UNPACKED_BYTES.check(sum(entry.file_size for entry in entries), file.name)
    wanted = sorted((e for e in entries if _holds_data(e.filename)), key=lambda e: e.filename)
    limits.PACKED_FILES.check(len(wanted), file.name)
    if not wanted:
        raise StarlintError(
            f"{file.name} holds no CSV, Excel, JSON or Parquet file. "
            "Unpack it and choose the file with the reviews."
        )
    return [File(f"{file.name}/{e.filename}", partial(_open_member, file, e)) for e in wanted]


def _holds_data(member: str) -> bool:
    path = PurePosixPath(member)
    return path.suffix.lower() in _DATA_SUFFIXES and not path.name.startswith((".", "~$"))


@contextmanager
def _open_member(file: File, entry: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    with file.open() as packed, zipfile.ZipFile(packed) as archive:
        try:
            stream = archive.open(entry)
        except RuntimeError as error:
            raise StarlintError(
                f"{file.name} needs a password, or is packed in an unusual way. "
                "Unpack it and choose the files in it."
            ) from error
        with stream:
            yield stream
