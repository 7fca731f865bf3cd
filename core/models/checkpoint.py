"""Finds a model's files by name or folder, without loading torch."""

import hashlib
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download

from starlint.core.errors import StarlintError

from .catalogue import MODELS, ModelFacts, facts_of

# Configuration, vocabulary, chat template and safetensors weights at the top of the repository.
# Pickled weights and Python files are never fetched.
_WANTED = ["*.json", "*.txt", "*.model", "*.jinja", "*.safetensors"]
_UNWANTED = ["*/*"]


class ModelUnavailable(StarlintError):
    """A model can't be downloaded or loaded."""


@dataclass(frozen=True)
class Checkpoint:
    """A model's files on this machine."""

    name: str
    folder: Path = field(compare=False)
    revision: str
    """The hub's commit, or a digest of a local folder's files."""

    @cached_property
    def facts(self) -> ModelFacts:
        return facts_of(self.name, self.folder)

    @property
    def config(self) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / "config.json").read_bytes()))
        except (ValueError, TypeError) as error:
            raise ModelUnavailable(
                f"The model {self.name} has a damaged config.json. Delete {self.folder} and fetch "
                "it again, or choose another model."
            ) from error

    @property
    def labels(self) -> list[str]:
        """A classifier's classes by name, in small letters and in the order of its outputs."""
        names = self.config.get("id2label") or {"0": "label_0", "1": "label_1"}
        return [str(names[number]).lower() for number in sorted(names, key=int)]

    @property
    def classifies(self) -> bool:
        kinds = self.config.get("architectures") or []
        return any(kind.endswith("SequenceClassification") for kind in kinds)

    def here(self) -> "Checkpoint":
        """The same model on the machine that asks, which may be another one of a cluster."""
        found = find_checkpoint(self.name, self.revision)
        if found.revision != self.revision:
            raise ModelUnavailable(
                f"The model {self.name} has revision {found.revision} here, and the audit uses "
                f"{self.revision}. Put the same copy of it on every machine."
            )
        return found


def find_checkpoint(
    name: str, revision: str | None = None, announce: Callable[[str], None] | None = None
) -> Checkpoint:
    """The model in folder `name`, or the hub's model of that name, downloaded on first use.

    `revision` is the commit to take from the hub. A download and its size are named before it
    starts, on standard error and to `announce`.
    """
    folder = Path(name).expanduser()
    is_local = folder.is_dir()
    if not is_local:
        folder = _in_place(name, revision) or _download(name, revision, announce)
    if missing := _missing_shards(folder):
        raise ModelUnavailable(
            f"The model {name} lacks {missing[0]}. Download or copy the whole folder again."
        )
    if not _holds_model(folder):
        raise ModelUnavailable(
            f"The model {name} has no config.json with .safetensors weights. Pickled weights "
            "(.bin) are never loaded: save the model again with save_pretrained, and give that "
            "folder as the model."
        )
    if not _holds_vocabulary(folder):
        raise ModelUnavailable(
            f"The model {name} has no tokenizer. Save the tokenizer into the same folder with "
            "save_pretrained, or copy the whole folder again."
        )
    return Checkpoint(name, folder, _digest(folder) if is_local else folder.name)


def megabytes_to_download(name: str) -> int:
    """What a default model still costs to download; 0 for any other."""
    megabytes = MODELS[name].megabytes if name in MODELS else 0
    return 0 if not megabytes or _in_place(name, None) else megabytes


def _fetcher(name: str, revision: str | None) -> Callable[..., Any]:
    revision = revision or facts_of(name).revision
    return partial(
        snapshot_download,
        name,
        revision=revision,
        allow_patterns=_WANTED,
        ignore_patterns=_UNWANTED,
    )


def _in_place(name: str, revision: str | None) -> Path | None:
    """The downloaded copy, without asking the hub. One that was cut short lacks a file."""
    with suppress(OSError, ValueError):
        folder = Path(_fetcher(name, revision)(local_files_only=True))
        if _holds_model(folder) and _holds_vocabulary(folder) and not _missing_shards(folder):
            return folder
    return None


def _download(name: str, revision: str | None, announce: Callable[[str], None] | None) -> Path:
    fetch = _fetcher(name, revision)
    with _explained(name):
        size = sum(file.file_size for file in fetch(dry_run=True) if file.will_download)
    label = f"Downloading {name} ({size / 1e6:,.0f} MB, once)"
    print(label, file=sys.stderr)
    if announce:
        announce(label)
    with _explained(name):
        return Path(fetch())


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub client passes on its HTTP library's errors too.
        if _is_denied(error):
            raise ModelUnavailable(
                f"The model {name} could not be downloaded: the hub denies access. Check its name. "
                "If it is gated or private, ask for access on its page, and give your token with "
                "`hf auth login` or in the variable HF_TOKEN."
            ) from error
        raise ModelUnavailable(
            f"The model {name} could not be downloaded ({type(error).__name__}). Check its name "
            f"and your connection, or run `hf download {name} --local-dir FOLDER` on another "
            "machine, copy that folder here and give it in place of the name."
        ) from error


def _is_denied(error: BaseException | None) -> bool:
    """The hub's client may wrap the hub's refusal in an error of its own."""
    if error is None:
        return False
    status = getattr(getattr(error, "response", None), "status_code", None)
    return status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN) or _is_denied(error.__cause__)


def _missing_shards(folder: Path) -> list[str]:
    """The files that a model's weights are split into, and that are not there."""
    with suppress(OSError, ValueError, KeyError):
        index = json.loads((folder / "model.safetensors.index.json").read_bytes())
        return sorted({n for n in index["weight_map"].values() if not (folder / n).is_file()})
    return []


def _holds_model(folder: Path) -> bool:
    return (folder / "config.json").is_file() and any(folder.glob("*.safetensors"))


def _holds_vocabulary(folder: Path) -> bool:
    """Without one, transformers makes a tokenizer that knows no word, and says nothing."""
    return any(any(folder.glob(name)) for name in ("tokenizer.json", "vocab.*", "*.model"))


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(path for pattern in _WANTED for path in folder.glob(pattern)):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]
