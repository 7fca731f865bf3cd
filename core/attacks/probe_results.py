"""What the model made of a typed review, before and after an attack."""

from dataclasses import dataclass

from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import PROBE

PROBE_ATTACK = "deepwordbug"


@dataclass(frozen=True)
class TextPrediction:
    text: str
    rating: float
    """What the text reads as, in the file's scale."""
    high: float
    """The probability of the high side."""
    dsa: float
    """DSA3 against the side that the model gave the typed text; NaN if it can't be fitted."""
    dsa_share: float
    """The share of held-out reviews that are less surprising on their own predicted side."""


@dataclass(frozen=True)
class Probe:
    """A typed review before and after an attack. They are equal if nothing could be changed."""

    attack: str
    before: TextPrediction
    after: TextPrediction
    succeeded: bool


def read_probe(audit: AuditFolder) -> Probe | None:
    if (table := audit.results.find(PROBE)) is None:
        return None
    table = table.assign(rating=audit.scale.rating(table["lean"].to_numpy()))
    lines = table[["text", "rating", "high", "dsa", "dsa_share"]].iloc[[0, -1]]
    before, after = (TextPrediction(**line) for line in lines.to_dict("records"))
    return Probe(table["attack"].iloc[0], before, after, (before.high > 0.5) != (after.high > 0.5))
