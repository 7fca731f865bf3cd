"""An audit's themes as people have shaped them, and the log of their edits and checks."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from pathlib import Path

import pandas as pd

from starlint.core.reviews.masking import masked
from starlint.core.store import files
from starlint.core.store.database import appending, now, select
from starlint.core.store.folder import AuditFolder
from starlint.core.store.origins import record_origins
from starlint.core.store.results import THEME_LIST, THEMES
from starlint.core.themes.edits import Edit, ShownThemes, Themes, apply_edits
from starlint.core.themes.theme import COMPLAINT, FOUND, NEW, Theme, no_lines

from .log import auditor

LONGEST_NAME = 100
CHECK, RANDOM_CHECK, UNDO = "check", "random check", "undo"
"""What the log holds beside edits. A check's `theme` is a scope, and an undo's `value` a number."""
YES, NO = "yes", "no"


@dataclass(frozen=True)
class KeptThemes:
    """What an audit begins with: the user's list, or an earlier audit's themes and edits."""

    themes: list[Theme] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)


def read_kept(audit: AuditFolder) -> KeptThemes:
    """The themes that every run of the `audit` keeps."""

    def read(path: Path) -> KeptThemes:
        kept = files.read_json(path)
        return KeptThemes([Theme(**t) for t in kept["themes"]], [Edit(**e) for e in kept["edits"]])

    path = audit.kept_themes_path
    return files.checked(read, path) if path.exists() else KeptThemes()


def keep_list(audit: AuditFolder, themes: Sequence[Theme]) -> None:
    """Has the `audit` count these `themes`, in place of any list that it was given before."""
    kept = KeptThemes(list(themes), read_kept(audit).edits)
    files.write_json(audit.kept_themes_path, asdict(kept))


def inherit_themes(audit: AuditFolder, earlier: AuditFolder) -> None:
    """Gives an `audit` without a list the themes and the standing edits of the `earlier` one."""
    if audit.kept_themes_path.exists() or not (counted := counted_themes(earlier)):
        return
    themes = [replace(t, origin=FOUND) if t.origin == NEW else t for t in counted]
    edits = _edits(earlier, theme_log(earlier))
    inherited = [replace(edit, number=at - len(edits)) for at, edit in enumerate(edits)]
    files.write_json(audit.kept_themes_path, asdict(KeptThemes(themes, inherited)))


def counted_themes(audit: AuditFolder) -> list[Theme]:
    """The themes as the last search counted them, before any edit."""
    return [Theme(**each) for each in (audit.results.find(THEME_LIST) or {}).get("themes", [])]


def theme_log(audit: AuditFolder) -> pd.DataFrame:
    """Every edit, check and undo, indexed by its number. `undone` says which were taken back."""
    log = select(audit, "SELECT * FROM theme_log ORDER BY number").set_index("number")
    return log.assign(undone=log.index.isin(_undone(log)))


def log_changes(
    audit: AuditFolder, who: str, *changes: tuple[str, str, str], review: int | None = None
) -> None:
    """Appends `changes` to the log, all or none. Each has a `change`, a `theme` and a `value`."""
    lines = [(*change, review, auditor(who), now()) for change in changes]
    with appending(audit) as database:
        database.executemany("INSERT INTO theme_log VALUES (NULL, ?, ?, ?, ?, ?, ?)", lines)


def shown_themes(audit: AuditFolder) -> ShownThemes:
    """The themes of both kinds, after all edits and checks. Callers share the result."""
    return _shown(audit.path, audit.run != audit.manifest.run, themes_version(audit))


def themes_version(audit: AuditFolder) -> tuple[object, ...]:
    """A value that changes whenever the `shown_themes` may."""
    kept = audit.kept_themes_path
    changes = int(select(audit, "SELECT count(*) FROM theme_log").to_numpy()[0, 0])
    return audit.stamp(), changes, kept.exists() and kept.stat().st_mtime_ns


@lru_cache(maxsize=2)
def _shown(folder: Path, is_rerun: bool, version: tuple) -> ShownThemes:
    audit = AuditFolder(folder, is_rerun)
    lines, log = audit.results.find(THEMES), theme_log(audit)
    made = log[log["review"].notna() & ~log["undone"]]
    checks = pd.DataFrame(
        {
            "scope": made["theme"],
            "review": made["review"],
            "belongs": made["value"] == YES,
            "random": made["change"] == RANDOM_CHECK,
        }
    )
    lines = no_lines() if lines is None else lines
    return apply_edits(counted_themes(audit), lines, _edits(audit, log), checks)


def load_themes(
    audit: AuditFolder,
    reviews: pd.DataFrame,
    kind: str = COMPLAINT,
) -> Themes:
    """The audit's themes of one kind, with their members.

    Args:
        audit: The audit.
        reviews: All its reviews, with their `rating`.
        kind: "complaint" or "praise".
    """
    return with_members(shown_themes(audit), kind, reviews, audit)


def with_members(
    shown: ShownThemes, kind: str, reviews: pd.DataFrame, audit: AuditFolder
) -> Themes:
    """The `shown` themes of one `kind`, whose members get the `reviews`' ratings."""
    members, scale = shown.members(kind).join(reviews["rating"], on="review"), audit.scale
    polarity = scale.side(members["rating"].to_numpy()) * scale.direction
    hidden = polarity > 0 if kind == COMPLAINT else polarity < 0
    return Themes(kind, shown, members.assign(hidden=hidden), scale, record_origins(audit))


def tidy_name(name: str) -> str:
    """A typed `name` as it is stored: on one line, with personal data masked."""
    return masked(" ".join(name.split()))[:LONGEST_NAME]


def _edits(audit: AuditFolder, log: pd.DataFrame) -> list[Edit]:
    made = log.loc[~log["change"].isin([CHECK, RANDOM_CHECK, UNDO]), ["change", "theme", "value"]]
    edits, undone = [*read_kept(audit).edits, *(Edit(*e) for e in made.itertuples())], _undone(log)
    return [edit for edit in edits if edit.number not in undone]


def _undone(log: pd.DataFrame) -> set[int]:
    return set(map(int, log.loc[log["change"] == UNDO, "value"]))
