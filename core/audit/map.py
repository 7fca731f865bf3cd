"""The part of `Audit` that gives the maps of the reviews."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from starlint.core.analysis.map_views import (
    ReviewMap,
    Selection,
    as_values,
    main_themes,
    rarest_findings,
)
from starlint.core.analysis.reviews import is_complaint
from starlint.core.errors import StarlintError
from starlint.core.jobs import background
from starlint.core.jobs.map import is_automatic, is_compiled
from starlint.core.store.attacks import attack_outcomes
from starlint.core.store.folder import AuditFolder
from starlint.core.store.keys import digest
from starlint.core.store.maps import (
    BY_SUBJECT,
    MOST_ATTACKS,
    TUNED,
    attacks_to_place,
    layer_views,
    placed_attacks,
    possible_views,
    themes_digest,
    view_result,
)
from starlint.core.store.masked import masked_excerpts, masked_original, with_masks
from starlint.core.store.results import FINDINGS, MAP
from starlint.core.verdicts.themes import shown_themes

from .base import AuditBase

__all__ = ["BY_SUBJECT", "MOST_ATTACKS", "TUNED", "MapPart", "ReviewMap", "Selection"]
MAP_TABLES = {"map": BY_SUBJECT, "tuned_map": TUNED}


class MapPart(AuditBase):
    def map_layers(self) -> dict[str, str]:
        """The title of each view of the model's activations, from the first step to the last."""
        return self._load(layer_views)

    def review_map(self, view: str) -> ReviewMap | None:
        """The map of a `view`, `BY_SUBJECT` or one of the `map_layers`. None until it is drawn."""
        if (drawn := self._load(_read_map, view)) is None:
            return None
        # People edit themes without changing any result, so those are never kept.
        lines = shown_themes(self._store).lines(drawn.points.index)
        themes = main_themes(lines, is_complaint(drawn.points, drawn.scale))
        themes = themes.reindex(drawn.points.index, fill_value="").astype("str")
        version = digest(drawn.version, themes)
        return replace(drawn, points=drawn.points.join(themes), version=version)

    def map_columns(self) -> list[str]:
        """The export's columns by which a map can be coloured."""
        shown = {*self.reading.text_columns, self.reading.rating_column}
        return [str(column) for column in self.reading.columns if column not in shown]

    def map_column(self, column: str) -> pd.Series:
        """One of the `map_columns` for each record: dates, numbers, or masked names."""
        return self._load(_read_column, column)

    def mapped_attacks(self) -> pd.DataFrame | None:
        """The successful attacks on the tuned model's map, or None if there are none."""
        return self._load(_read_attacks)

    @property
    def lacks_maps(self) -> bool:
        """Whether drawing the maps would add a view, follow new themes, or place an attack."""
        return self._load(_lacks_maps)

    @property
    def maps_need_compiling(self) -> bool:
        """Whether the next map must wait for UMAP to be compiled."""
        return not is_compiled()

    def start_maps(self, asked: bool = False) -> bool:
        """Has the maps drawn in the background, and tells whether they are on their way.

        Args:
            asked: Whether a person asked. If not, a stopped job is left as it is, and so is an
                installation that draws only on request.
        """
        if not self.writable:
            return False
        stopped = any(task.state != "done" and not task.active for task in self._store.tasks.all())
        if not (asked or (is_automatic() and not stopped)):
            return background.awaits_maps(self._store)
        background.start_maps(self._store)
        return True


def map_table(audit: AuditFolder, name: str, draw: Callable[[], None]) -> pd.DataFrame:
    """One of the `MAP_TABLES`: each `file`, `row`, `x` and `y`. `draw` makes a missing map."""
    view = MAP_TABLES[name]
    if not audit.results.has(view_result(view)):
        if view not in possible_views(audit):
            needs = "a tuned model" if view == TUNED else "the themes"
            raise StarlintError(f"The table {name!r} needs {needs}, and this audit has none.")
        draw()
    points = audit.results.read(view_result(view))[["x", "y"]]
    return audit.records(["file", "row"]).join(points, how="inner").reset_index(drop=True)


def _read_map(audit: AuditFolder, view: str) -> ReviewMap | None:
    places, queue = audit.results.find(view_result(view)), audit.shown_queue()
    if places is None or queue is None:
        return None
    points = with_masks(audit, queue[queue.index.isin(places.index)]).join(places[["x", "y"]])
    findings = rarest_findings(audit.results.read(FINDINGS))
    points["finding"] = findings.reindex(points.index, fill_value="")
    version = digest(str(audit.path), audit.stamp(), view)
    method = places.attrs.get("method", "UMAP")
    return ReviewMap(points, audit.scale, view == BY_SUBJECT, len(queue), method, version)


def _read_column(audit: AuditFolder, column: str) -> pd.Series:
    if column == str(audit.reading.date_column):
        return audit.records(["date"])["date"]
    return as_values(masked_original(audit, column))


def _read_attacks(audit: AuditFolder) -> pd.DataFrame | None:
    if (placed := placed_attacks(audit, attack_outcomes(audit))) is None:
        return None
    texts = masked_excerpts(audit, placed["attacked_text"], placed["review"])
    return placed.assign(attacked_text=texts)


def _lacks_maps(audit: AuditFolder) -> bool:
    for points in (audit.results.find(view_result(view)) for view in possible_views(audit)):
        if points is None or points.attrs.get("themes") != themes_digest(audit):
            return True
    if (points := audit.results.find(MAP)) is None:
        return False
    outcomes = attack_outcomes(audit)
    wanted, placed = attacks_to_place(outcomes, points.index), placed_attacks(audit, outcomes)
    return wanted is not None and (placed is None or len(placed) < len(wanted))
