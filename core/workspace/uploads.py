"""Reads files that came from a browser, where a name is only a label."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ..reviews import Choices, Export, read_export
from .home import choices_folder

SAMPLE = Path(__file__).parents[2] / "sample_data" / "reviews.csv"
_LONGEST_NAME = 60


def read_uploads(uploads: Sequence[tuple[str, bytes]], choices: Choices) -> Export:
    """Reads each upload, a name and its bytes, as if it were a file. No copy is left behind."""
    with tempfile.TemporaryDirectory(prefix="starlint-") as folder:
        paths = []
        for number, (name, contents) in enumerate(uploads):
            label = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name)[-_LONGEST_NAME:].strip(". ")
            path = Path(folder, str(number), label or "upload")
            path.parent.mkdir()
            path.write_bytes(contents)
            paths.append(path)
        return read_export(paths, choices, choices_folder())
