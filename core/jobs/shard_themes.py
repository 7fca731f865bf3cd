"""One list of themes for all shards: found in a sample of them, counted in each, and added up."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from starlint.core.analysis.themes import count_themes
from starlint.core.reviews import Choices, Export, read_export
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import THEMES
from starlint.core.themes.edits import NO_CHECKS, apply_edits
from starlint.core.themes.theme import KINDS, Theme, no_lines
from starlint.core.verdicts.themes import counted_themes, with_members

# About as many short reviews as a search learns from.
_SAMPLED_REVIEWS = 10_000
_MOST_SAMPLED_SHARDS = 20
_ADDED = ["reviews", "low", "high"]


def sampled_places(shards: int) -> list[int]:
    """Which of so many `shards` the sample comes from. They are spread evenly."""
    return np.unique(np.linspace(0, shards - 1, _MOST_SAMPLED_SHARDS).round().astype(int)).tolist()


def sample_of(exports: Iterable[Export], seed: int) -> Export:
    """A random sample of the `exports`' reviews on five stars, whatever their own scales."""
    random, sample = np.random.default_rng(seed), None
    for export in exports:
        reviews, scale = export.records[export.records["skipped"] == ""], export.reading.scale
        stars = 3 + 2 * scale.direction * scale.lean(reviews["rating"].to_numpy())
        lots = random.random(len(reviews))
        own = pd.DataFrame({"text": reviews["model_text"], "rating": stars.round(), "lot": lots})
        sample = pd.concat([sample, own], ignore_index=True).nsmallest(_SAMPLED_REVIEWS, "lot")
    assert sample is not None
    return read_export(sample[["text", "rating"]], Choices(("text",), "rating", (1, 5)))


def lacks_any(audit: AuditFolder, themes: Sequence[Theme]) -> bool:
    """Whether the `audit` has yet to count one of the `themes`."""
    return not {theme.key for theme in themes} <= {theme.key for theme in counted_themes(audit)}


def shard_counts(audit: AuditFolder, themes: Sequence[Theme]) -> pd.DataFrame:
    """A line for each of the `themes` in one shard. Edits would part it from the other shards."""
    reviews, lines = audit.reviews()[["rating", "date"]], audit.results.find(THEMES)
    shown = apply_edits(themes, no_lines() if lines is None else lines, [], NO_CHECKS)
    table = pd.concat(
        count_themes(with_members(shown, kind, reviews, audit), reviews).assign(kind=kind)
        for kind in KINDS
    )
    return table[["kind", "name", *_ADDED]].assign(stars=table["impact"] * len(reviews))


def theme_totals(counts: Iterable[pd.DataFrame], reviews: int) -> list[dict[str, Any]]:
    """The sums of the `shard_counts` among so many `reviews`: complaints first, then by size."""
    table = pd.concat(counts).groupby(["kind", "name"], as_index=False).sum()
    table["impact"] = (table.pop("stars") / reviews).round(4)
    return table.sort_values(["kind", "reviews"], ascending=[True, False]).to_dict("records")
