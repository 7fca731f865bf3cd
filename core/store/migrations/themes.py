"""Brings the themes that an earlier release stored, and their edits, to today's form."""

from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path

import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.reviews.masking import masked_excerpt, masked_texts
from starlint.core.store import files
from starlint.core.store.manifest import Run
from starlint.core.store.results import OLD_THEME_VECTORS, OLD_THEMES, THEME_LIST, THEMES, Results
from starlint.core.themes.edits import ADD, DELETE, MERGE, RENAME, Edit
from starlint.core.themes.theme import ADDED, COMPLAINT, FOUND, LINE_TYPES, Theme, closest_quoted

THEME_EDITS_FILE, KEPT_THEMES_FILE = "theme-edits.json", "kept-themes.json"
# A theme's name is made from its closest passages, so this many reviews show what it holds.
_NAME_SOURCES = 100


def convert_themes(results: Results, run: Run, folder: Path) -> None:
    """Format 2 knew a theme by its name, and cut names and passages from unmasked texts.

    Its edits were the `added` descriptions, and the `names` to show: the same for themes that were
    merged, and "" for a hidden one.
    """
    added, renamed, counted, members = [], {}, [], None
    with suppress(FileNotFoundError, *files.DAMAGED):
        old = files.read_json(folder / THEME_EDITS_FILE)
        added, renamed = old["added"], old["names"]
    with suppress(StarlintError):
        counted = results.read(OLD_THEME_VECTORS)["names"].tolist()
        texts = files.checked(files.read_table, folder / run.reviews_file, ["model_text"])
        personal = texts["model_text"][lambda read: read != masked_texts(read)]
        members = results.read(OLD_THEMES)

    @cache
    def sources(name: str) -> list[str]:
        if members is None:
            return []
        own = members.loc[members["theme"] == name, "review"]
        return personal[own[own.isin(personal.index)].head(_NAME_SOURCES)].tolist()

    themes = {
        name: Theme.new(
            COMPLAINT, masked_excerpt(name, sources(name)), ADDED if name in added else FOUND
        )
        for name in dict.fromkeys([*counted, *added, *renamed])
    }
    shown = {name: masked_excerpt(renamed.get(name, name), sources(name)) for name in themes}
    if changes := _changes(themes, shown):
        edits = [asdict(Edit(at - len(changes), *change)) for at, change in enumerate(changes)]
        edited = {key for _, *keys in changes for key in keys}
        kept = [asdict(theme) for theme in themes.values() if theme.key in edited]
        files.write_json(folder / KEPT_THEMES_FILE, {"themes": kept, "edits": edits})
    if members is not None:
        for line in members[members["review"].isin(personal.index)].itertuples():
            members.at[line.Index, "passage"] = masked_excerpt(
                line.passage, [personal[line.review]]
            )
        results.write(THEME_LIST, {"themes": [asdict(themes[name]) for name in counted]})
        results.write(THEMES, _lines(members, themes))


def _changes(themes: dict[str, Theme], shown: dict[str, str]) -> list[tuple[str, str, str]]:
    changes = [(ADD, theme.key, "") for theme in themes.values() if theme.origin == ADDED]
    holders = {theme.name: theme.key for name, theme in themes.items() if shown[name] == theme.name}
    for name, theme in themes.items():
        if not shown[name]:
            changes.append((DELETE, theme.key, ""))
        elif holders.setdefault(shown[name], theme.key) != theme.key:
            changes.append((MERGE, theme.key, holders[shown[name]]))
        elif shown[name] != theme.name:
            changes.append((RENAME, theme.key, shown[name]))
    return sorted(changes, key=lambda change: change[0] != ADD)


def _lines(members: pd.DataFrame, themes: dict[str, Theme]) -> pd.DataFrame:
    keys = members["theme"].map({name: theme.key for name, theme in themes.items()})
    closeness = members["closeness"].fillna(0)
    lines = members.assign(theme=keys, part="", score=1 + closeness, closeness=closeness)
    lines = lines.drop_duplicates(["review", "theme"])[list(LINE_TYPES)]
    themed = [closest_quoted(own) for _, own in lines.groupby("theme", sort=False)]
    return pd.concat(themed or [lines]).astype(LINE_TYPES)
