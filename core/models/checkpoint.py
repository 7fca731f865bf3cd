"""Finds a model's files by name or folder, without loading torch."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from huggingface_hub import snapshot_download

from starlint.core.errors import StarlintError

# Configuration, vocabulary and safetensors weights at the top of the repository.
# Pickled weights and Python files are never fetched.
_WANTED = ["*.json", "*.txt", "*.model", "*.safetensors"]
_UNWANTED = ["*/*"]


class ModelUnavailable(StarlintError):
    """A model can't be downloaded or loaded."""


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path = field(compare=False)
    revision: str
    """The hub's commit, or a digest of a local folder's files."""

    def here(self) -> "Checkpoint":
        """The same model on the machine that asks, which may be another one of a cluster."""
        found = find_checkpoint(self.name)
        if found.revision != self.revision:
            raise ModelUnavailable(
                f"The model {self.name} has revision {found.revision} here, and the audit uses "
                f"{self.revision}. Put the same copy of it on every machine."
            )
        return found


def find_checkpoint(name: str) -> Checkpoint:
    """The model in folder `name`, or the hub's model of that name, downloaded on first use."""
    folder = Path(name).expanduser()
    is_local = folder.is_dir()
    if not is_local:
        folder = _snapshot(name)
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


def _snapshot(name: str) -> Path:
    def fetch(offline: bool) -> Path:
        return Path(
            snapshot_download(
                name, allow_patterns=_WANTED, ignore_patterns=_UNWANTED, local_files_only=offline
            )
        )

    # A model that is in place is used without asking the hub anything. A download that was cut
    # short lacks a file, and goes on.
    with suppress(OSError, ValueError):
        if _holds_model(folder := fetch(offline=True)) and _holds_vocabulary(folder):
            return folder
    try:
        return fetch(offline=False)
    except Exception as error:  # The hub client passes on its HTTP library's errors too.
        raise ModelUnavailable(
            f"The model {name} could not be downloaded ({type(error).__name__}). Check its name "
            f"and your connection, or run `hf download {name} --local-dir FOLDER` on another "
            "machine, copy that folder here and give it in place of the name."
        ) from error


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
