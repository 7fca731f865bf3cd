"""The reviews on a map: where its names go, how it can be coloured, and what a selection shares."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from starlint.core.findings.kinds import KINDS
from starlint.core.reviews import Scale

from .reviews import is_complaint

_LEAST_NAMED = 3  # reviews, for a theme or a part to be named on the map
_COMPARED = 500  # of a region's points, in the search for its densest place
_COMMON_SHARE = 0.2  # of the selected reviews, for a theme or product to be theirs
_COMMON_LIFT = 1.5  # times its share of the whole map
_MOST_CATEGORIES = 12  # A column of numbers with more values is coloured as a range.


@dataclass(frozen=True)
class Selection:
    """Some of the mapped reviews, and what sets them apart from the others."""

    reviews: pd.DataFrame
    complaints: float
    """The share of them that are complaints."""
    rating: float
    rating_of_all: float
    shared: dict[str, tuple[str, float]]
    """The "theme" and the "product" that many of them have, if any, each with its share."""


@dataclass(frozen=True)
class ReviewMap:
    """One view of the reviews on a plane."""

    points: pd.DataFrame
    """The queue's lines, masked, with `x`, `y`, the main `theme`, its `part`, and a `finding`."""
    scale: Scale
    by_subject: bool
    reviews: int
    """How many the audit has. The points may be a sample."""
    method: str
    """What laid the points out."""
    version: str
    """Changes whenever the points do."""

    def labels(self) -> pd.DataFrame:
        """The regions' names, largest first: `x`, `y`, `text`, `reviews`, and the `theme`.

        A part's `theme` is the one that it belongs to, and a side's is "".
        """
        points = self.points
        if self.by_subject:
            themed = points[points["theme"] != ""]
            whole, parts = themed.assign(text=themed["theme"]), themed.assign(text=themed["part"])
            named = [whole, parts[(parts["part"] != "") & (parts["part"] != parts["theme"])]]
        else:
            sides = np.where(is_complaint(points, self.scale), "Complaints", "Praise")
            named = [points.assign(theme="", text=sides)]
        lines = [
            (*_densest(region.to_numpy()), text, len(region), theme, bool(is_part))
            for is_part, table in enumerate(named)
            for (theme, text), region in table.groupby(["theme", "text"])[["x", "y"]]
            if len(region) >= _LEAST_NAMED
        ]
        labels = pd.DataFrame(lines, columns=["x", "y", "text", "reviews", "theme", "is_part"])
        return labels.sort_values(["is_part", "reviews"], ascending=[True, False])

    def select(self, enclosed: list[int], words: str) -> Selection:
        """The reviews that somebody picked out.

        Args:
            enclosed: The reviews within a lasso, or none for the whole map.
            words: Words that a review's text, product or theme must all have, in any letter case.
        """
        points = self.points
        chosen = points[points.index.isin(enclosed)] if enclosed else points
        for word in words.lower().split():
            searched = (
                chosen["text"] + " " + chosen["product"] + " " + chosen["theme"]
            ).str.lower()
            chosen = chosen[searched.str.contains(word, regex=False)]
        shared = {}
        for column in ("theme", "product"):
            shares = chosen[column].value_counts(normalize=True).drop("", errors="ignore")
            for name, share in shares.head(1).items():
                if share >= max(_COMMON_SHARE, _COMMON_LIFT * (points[column] == name).mean()):
                    shared[column] = name, share
        complaints = is_complaint(chosen, self.scale).mean()
        return Selection(
            chosen, complaints, chosen["rating"].mean(), points["rating"].mean(), shared
        )


def main_themes(lines: pd.DataFrame, complaints: pd.Series) -> pd.DataFrame:
    """For each review that has a theme, the `theme` of which it is most typical, and a `part`.

    Args:
        lines: Each `review`, `kind`, `theme` and `part`, best first.
        complaints: Whether each review is a complaint. A theme of its own kind comes first.
    """
    place = lines.groupby(["kind", "theme"]).cumcount() + 1
    place /= place.groupby([lines["kind"], lines["theme"]]).transform("max")
    is_other_kind = (lines["kind"] == "complaint") != lines["review"].map(complaints)
    ordered = lines.iloc[np.lexsort([place, is_other_kind])]
    main = ordered.drop_duplicates("review").set_index("review")["theme"]
    own = ordered[(ordered["theme"] == ordered["review"].map(main)) & (ordered["part"] != "")]
    parts = own.drop_duplicates("review").set_index("review")["part"]
    return main.to_frame().assign(part=parts.reindex(main.index, fill_value=""))


def rarest_findings(findings: pd.DataFrame) -> pd.Series:
    """For each review among the `findings`, the title of its rarest kind."""
    rarest_first = findings.groupby("kind")["kind"].transform("size").argsort(kind="stable")
    kinds = findings.iloc[rarest_first].drop_duplicates("review").set_index("review")["kind"]
    return kinds.map(lambda kind: KINDS[kind].title)


def as_values(cells: pd.Series) -> pd.Series:
    """The `cells` of a user's column as numbers, if it has many of them, or else as text."""
    numbers = pd.to_numeric(cells, errors="coerce").astype(float)
    is_range = (np.isfinite(numbers) | (cells == "")).all() and numbers.nunique() > _MOST_CATEGORIES
    return numbers if is_range else cells


def _densest(places: np.ndarray) -> np.ndarray:
    """The place with the nearest neighbours. A region's middle could lie in a gap."""
    some = places[:: max(1, len(places) // _COMPARED)]
    distances = np.linalg.norm(some[:, None] - some, axis=2)
    return some[np.quantile(distances, 0.4, axis=1).argmin()]
