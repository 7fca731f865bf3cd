"""Reads the user's own list of themes from a file."""

from pathlib import Path

from starlint.core.errors import StarlintError
from starlint.core.reviews.formats import read_tables
from starlint.core.reviews.masking import masked
from starlint.core.reviews.unpacking import Source

from .theme import COMPLAINT, GIVEN, KINDS, Theme

MOST_LISTED = 200
_LARGEST_FILE = 2_000_000  # bytes
_COLUMNS = ["name", "description", "kind"]


def read_list(path: Path) -> list[Theme]:
    """The themes in a table with a `name`, and perhaps a `description` and a `kind`."""
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise StarlintError(f"{path} is too large for a list of themes.")
        cells = read_tables(Source(path.name, path.read_bytes()))[0].original
    except OSError as error:
        raise StarlintError(f"{path} cannot be opened: {error.strerror}.") from error
    header, rows = list(cells.columns), cells.to_numpy().tolist()
    if rows and not any(isinstance(column, str) for column in header):
        header, *rows = rows  # A header above rows of words can't be told from them.
    header = [str(column).strip().lower() for column in header]
    if "name" not in header or not 0 < len(rows) <= MOST_LISTED:
        raise StarlintError(
            f"{path.name} is not a list of themes. It needs a header with the columns name and "
            f"description, and below it a line for each of 1 to {MOST_LISTED} themes."
        )
    themes: dict[tuple[str, str], Theme] = {}
    for number, row in enumerate(rows, 1):
        cell = dict(zip(header, row, strict=True))
        name, description, kind = (masked(" ".join(cell.get(c, "").split())) for c in _COLUMNS)
        kind = kind.lower() or COMPLAINT
        if not (name or description):
            continue
        if not name or kind not in KINDS or (kind, name) in themes:
            raise StarlintError(
                f"Theme {number} of {path.name} needs a name that no other has, and a kind that is "
                "complaint, praise or empty."
            )
        themes[kind, name] = Theme.new(kind, name, GIVEN, description=description)
    return list(themes.values())
