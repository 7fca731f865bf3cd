"""What the complaints are about: an audit's stored themes, and people's changes to them."""

from dataclasses import asdict, dataclass, field

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.reviews import Scale
from starlint.core.store import files
from starlint.core.store.folder import THEME_EDITS_FILE, AuditFolder
from starlint.core.store.results import THEME_VECTORS, THEMES

LONGEST_NAME = 100
# Cosines from the file's origin, chosen by reading the themes of apps_english and app_reviews.
_BELONGS, _ALIKE = 0.6, 0.5
_MIXED = 0.25


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


@dataclass(frozen=True)
class Theme:
    """A passage belongs if, seen from `origin`, its vector lies in the direction of `centre`.

    Themes don't compete for passages. So adding one changes no other, and one file's theme can
    be counted in another file.
    """

    name: str
    centre: np.ndarray
    origin: np.ndarray

    def closeness(self, vectors: np.ndarray) -> np.ndarray:
        return unit(vectors - self.origin) @ self.centre

    def holds(self, vectors: np.ndarray) -> np.ndarray:
        return self.closeness(vectors) >= _BELONGS

    def resembles(self, other: "Theme") -> bool:
        return bool(self.centre @ other.centre >= _ALIKE)


@dataclass(frozen=True)
class Edits:
    """Kept beside the verdicts, so they outlast a rerun."""

    added: list[str] = field(default_factory=list)
    """Descriptions of people's own themes."""
    names: dict[str, str] = field(default_factory=dict)
    """The name to show for a theme. Themes with one name are merged, and "" hides one."""


def read_edits(audit: AuditFolder) -> Edits:
    path = audit.path / THEME_EDITS_FILE
    return Edits(**files.checked(files.read_json, path)) if path.exists() else Edits()


def write_edits(audit: AuditFolder, edits: Edits) -> None:
    audit.require_writable()
    files.write_json(audit.path / THEME_EDITS_FILE, asdict(edits))


def tidy_name(name: str) -> str:
    return " ".join(name.split())[:LONGEST_NAME]


def rename(audit: AuditFolder, name: str, new_name: str | None) -> None:
    """Another theme's name merges the two, "" hides the theme, and None undoes its changes."""
    edits = read_edits(audit)
    parts = [key for key in _keys(audit) if edits.names.get(key, key) == name]
    if not parts:
        raise StarlintError(f"This audit has no theme named {name!r}. Choose one of its themes.")
    names = {key: shown for key, shown in edits.names.items() if key not in parts}
    if new_name is not None:
        names |= dict.fromkeys(parts, tidy_name(new_name))
    write_edits(audit, Edits(edits.added, names))


def theme_names(audit: AuditFolder) -> list[str]:
    """Also those of added themes that no review fits."""
    names = read_edits(audit).names
    return list(filter(None, dict.fromkeys(names.get(key, key) for key in _keys(audit))))


def theme_members(audit: AuditFolder) -> pd.DataFrame:
    """A line for each `review` and `theme` that it raises, with the `passage`; closest first."""
    members = audit.results.find(THEMES)
    if members is None:
        return pd.DataFrame(columns=THEMES.fields.split()).astype({"review": int})
    members["theme"] = members["theme"].replace(read_edits(audit).names)
    return members[members["theme"] != ""].drop_duplicates(["review", "theme"])


def review_themes(audit: AuditFolder) -> pd.Series:
    """The name of the closest theme, for each review that has one."""
    return theme_members(audit).drop_duplicates("review").set_index("review")["theme"]


def stored_themes(audit: AuditFolder) -> list[Theme]:
    """Under the names to show. A merged theme has an entry for each of its parts."""
    names = read_edits(audit).names
    centres, origin = (audit.results.array(THEME_VECTORS, key) for key in ("centres", "origin"))
    shown = [names.get(key, key) for key in _keys(audit)]
    return [Theme(name, at, origin) for name, at in zip(shown, centres, strict=True) if name]


def is_critical(queue: pd.DataFrame, scale: Scale) -> pd.Series:
    """Whether each review may hold a complaint: by its text, or by a poor rating that stands."""
    given = scale.side(queue["rating"].to_numpy()) * scale.direction
    reads_low = queue["lean"] * scale.direction < np.where(given == 0, _MIXED, 0)
    return (reads_low | (given < 0)).where(~queue["suspect"], given > 0)


def _keys(audit: AuditFolder) -> list[str]:
    has = audit.results.has(THEMES)
    return audit.results.array(THEME_VECTORS, "names").tolist() if has else []
