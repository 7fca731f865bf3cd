"""What comes from a browser, where a name is only a label and never a path."""

import re
from collections.abc import Sequence
from pathlib import Path

from starlint.core.errors import StarlintError
from starlint.core.reviews import Choices, Export, Source, read_export

from .home import choices_folder, models_folder

SAMPLE = Path(__file__).parents[2] / "sample_data" / "reviews.csv"
_LONGEST_NAME = 60


def model_named(typed: str) -> str:
    """A folder directly under the workspace's `models`, or else a name on the hub."""
    name = typed.strip()
    if name and name in (folder.name for folder in models_folder().glob("*/")):
        return str(models_folder() / name)
    if re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", name) and not Path(name).exists():
        return name
    raise StarlintError(
        f"{name!r} is not a model's name on Hugging Face. To use a model from disk, put its folder "
        f"into {models_folder()} and give the folder's name."
    )


def plain_address(typed: str) -> str:
    """An endpoint's address. It is stored with the job, so it may hold no key."""
    if not re.fullmatch(r"https?://[^\s@?#]+", typed.strip()):
        raise StarlintError(
            "The endpoint must be an address such as http://localhost:8080/v1, with no name, "
            "password or query in it. A key goes into the variable OPENAI_API_KEY."
        )
    return typed.strip()


def read_uploads(uploads: Sequence[tuple[str, bytes]], choices: Choices) -> Export:
    """Reads each upload, a name and its bytes, as if it were a file. Nothing is written."""
    sources = [Source(_label(name), contents) for name, contents in uploads]
    return read_export(sources, choices, choices_folder())


def _label(name: str) -> str:
    return re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name)[-_LONGEST_NAME:].strip(". ") or "upload"
