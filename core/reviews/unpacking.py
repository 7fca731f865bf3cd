"""An export's bytes, and the files in its gzip or zip. Sizes are checked before unpacking."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath

from starlint.core.errors import StarlintError

from . import limits

BLOCK = 1 << 22
GZIP = b"\x1f\x8b"
_DATA_SUFFIXES = ".csv .tsv .txt .json .jsonl .ndjson .xlsx .xlsm .xlsb .xls .ods .parquet .gz"


@dataclass(frozen=True)
class Source:
    """A file's name, which is only a label, and its bytes."""

    name: str
    content: bytes = field(repr=False)


@contextmanager
def _opening(name: str) -> Iterator[None]:
    """Puts the failures of disks and archives into plain words."""
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise damaged(name) from error
    except RuntimeError as error:
        raise StarlintError(
            f"{name} needs a password, or is packed in an unusual way. "
            "Unpack it and choose the files in it."
        ) from error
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


def foreign(name: str, kind: str) -> StarlintError:
    return StarlintError(
        f"{name} is {kind}, which starlint cannot read. "
        "Export or save the reviews as CSV, Excel (.xlsx), JSON or Parquet."
    )


def load(path: Path, name: str) -> Source:
    if path.is_dir():
        raise StarlintError(f"{name} is a folder. Choose the files in it, or zip it.")
    with _opening(name):
        limits.FILE_BYTES.check(path.stat().st_size, name)
        return Source(name, path.read_bytes())


def unpack(source: Source) -> list[Source]:
    """The files that `source` holds, which is itself unless it is an archive."""
    limits.FILE_BYTES.check(len(source.content), source.name)
    with _opening(source.name):
        files, size = _members(source) if is_archive(source.content) else [source], 0
        for position, file in enumerate(files):
            for amount in _sizes(file.content):
                size += amount
                limits.UNPACKED_BYTES.check(size, source.name)
            if file.content.startswith(GZIP):
                files[position] = Source(file.name, gzip.decompress(file.content))
    return files


def packing_suffix(content: bytes) -> str:
    """The suffix of a gzip or a zip of files. It is empty if the file is not packed."""
    return ".gz" if content.startswith(GZIP) else ".zip" if is_archive(content) else ""


def is_archive(content: bytes) -> bool:
    """Whether it is a zip of files. A workbook is a zip too."""
    names = {entry.filename for entry in _entries(content)}
    return content.startswith(b"PK\x05\x06") or (
        bool(names) and names.isdisjoint(("[Content_Types].xml", "mimetype"))
    )


def _entries(content: bytes) -> list[zipfile.ZipInfo]:
    zipped = content.startswith(b"PK\x03\x04")
    return zipfile.ZipFile(io.BytesIO(content)).infolist() if zipped else []


def _sizes(content: bytes) -> Iterator[int]:
    # zipfile never yields more than an entry declares. Gzip's own figure wraps at 4 GB.
    if content.startswith(GZIP):
        return map(len, iter(partial(gzip.open(io.BytesIO(content)).read, BLOCK), b""))
    return iter([entry.file_size for entry in _entries(content)] or [len(content)])


def _members(source: Source) -> list[Source]:
    limits.UNPACKED_BYTES.check(sum(_sizes(source.content)), source.name)
    with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
        wanted = sorted(filter(_holds_data, set(archive.namelist())))
        limits.PACKED_FILES.check(len(wanted), source.name)
        if not wanted:
            raise StarlintError(
                f"{source.name} holds no CSV, Excel, JSON or Parquet file. "
                "Unpack it and choose the file with the reviews."
            )
        return [Source(f"{source.name}/{name}", archive.read(name)) for name in wanted]


def _holds_data(member: str) -> bool:
    path = PurePosixPath(member)
    return path.suffix.lower() in _DATA_SUFFIXES.split() and not path.name.startswith((".", "~$"))
