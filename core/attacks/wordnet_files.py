"""Finds a copy of WordNet's database, or fetches one."""

import os
import shutil
import sys
import zipfile
from collections.abc import Iterator
from http.client import HTTPException
from importlib.resources.abc import Traversable
from pathlib import Path
from urllib.request import urlopen

from starlint.core.errors import StarlintError
from starlint.core.store.files import replacing
from starlint.core.store.home import cache_folder

DOWNLOAD = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/wordnet.zip"
SYSTEM_COPIES = (
    Path("/usr/share/wordnet"),
    Path.home() / "nltk_data",
    Path(sys.prefix) / "nltk_data",
    Path(sys.prefix) / "share" / "nltk_data",
    Path("/usr/share/nltk_data"),
    Path("/usr/local/share/nltk_data"),
)
PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")
_FILES = [
    "cntlist.rev",
    *(name.format(part) for name in ("index.{}", "data.{}", "{}.exc") for part in PARTS_OF_SPEECH),
]
_TIMEOUT_SECONDS = 30


def find_wordnet() -> Traversable:
    """The folder of its files: under NLTK_DATA, in a system copy, or else in our cache."""
    named = [Path(folder) for folder in os.environ.get("NLTK_DATA", "").split(os.pathsep) if folder]
    ours = cache_folder() / "nltk_data"
    for root in (*named, *SYSTEM_COPIES, ours):
        for folder in _places(root):
            if _is_whole(folder):
                return folder
    archive = ours / "corpora" / "wordnet.zip"
    _fetch(archive)
    return zipfile.Path(archive, "wordnet/")


def _places(root: Path) -> Iterator[Traversable]:
    yield root
    yield root / "corpora" / "wordnet"
    if zipfile.is_zipfile(archive := root / "corpora" / "wordnet.zip"):
        yield zipfile.Path(archive, "wordnet/")


def _is_whole(folder: Traversable) -> bool:
    return all((folder / name).is_file() for name in _FILES)


def _fetch(archive: Path) -> None:
    try:
        with replacing(archive) as draft:
            with urlopen(DOWNLOAD, timeout=_TIMEOUT_SECONDS) as response, draft.open("wb") as file:
                shutil.copyfileobj(response, file)
            with zipfile.ZipFile(draft) as fetched:
                if fetched.testzip() or not _is_whole(zipfile.Path(fetched, "wordnet/")):
                    raise zipfile.BadZipFile("it is not a whole WordNet")
    except (OSError, HTTPException, zipfile.BadZipFile) as error:
        raise StarlintError(
            f"This attack needs WordNet, which could not be downloaded ({error}). Install a "
            f"system copy (Debian: wordnet-base), or save {DOWNLOAD} as "
            "FOLDER/corpora/wordnet.zip and set NLTK_DATA to FOLDER."
        ) from error
