"""Turns an export and the user's choices into an audit's folder that is ready to run."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from starlint.core.analysis.groups import grouping_named
from starlint.core.home import new_audit_folder
from starlint.core.models.languages import sampled_languages, with_encoder
from starlint.core.reviews import Column, Export
from starlint.core.reviews.ids import find_id_column
from starlint.core.reviews.names import column_named
from starlint.core.settings import Settings
from starlint.core.store import setup
from starlint.core.store.folder import AuditFolder
from starlint.core.themes.listed import read_list
from starlint.core.verdicts import carry as carries
from starlint.core.verdicts.themes import inherit_themes, keep_list


def prepare_audit(
    out: Path | None,
    export: Export,
    settings: Settings,
    after: Path | None = None,
    id_column: Column | None = None,
    by: Sequence[Column] = (),
    owner: str | None = None,
    themes: Path | None = None,
) -> AuditFolder:
    """Sets up the folder of a new audit, or of another run of the one there. Nothing is run.

    Args:
        out: The folder, or None for a new one among the dashboard's.
        export: The reviews, as they were read.
        settings: The effort and the models.
        after: The folder of an audit to follow.
        id_column: The column of the reviews' ids, or None to find it.
        by: Columns to group by.
        owner: The address of whoever starts it on a shared dashboard.
        themes: A file that lists the themes to count, in place of those of the audit to follow.
    """
    texts = export.records.loc[export.records["skipped"] == "", "model_text"]
    settings = with_encoder(settings, lambda: sampled_languages(texts))
    if settings.split is not None:
        split = column_named(settings.split, export.reading.columns, "to take the splits from")
        settings = replace(settings, split=split)
    find_id_column(export.reading, export.original, id_column)  # Refuses a name that it lacks.
    groupings = [grouping_named(export.reading, column) for column in by]
    listed = read_list(themes.expanduser()) if themes else None
    earlier = AuditFolder(after) if after else None
    if earlier:
        carries.check_can_follow(export.reading.scale, earlier)
    store = setup.prepare(out or new_audit_folder(), export, settings, after, id_column, owner)
    if groupings:
        store = store.update(by=groupings)
    if listed:
        keep_list(store, listed)
    elif earlier:
        inherit_themes(store, earlier)
    last = carries.last_carry(store) if earlier else None
    if earlier and not (last and last.earlier == earlier.path):  # A carry once undone stays so.
        carries.follow(store, earlier)
    return store


def change_settings(store: AuditFolder, settings: Settings) -> AuditFolder:
    """Plans another run of the audit. Its results stay until that run's are whole."""
    settings = with_encoder(settings, lambda: sampled_languages(store.reviews()["model_text"]))
    return setup.with_settings(store, settings)
