"""What typos do to an audit's model, and what follows for its file and its queue."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from starlint.core.attacks.alarms import KEYS
from starlint.core.attacks.length import LengthEffect, length_effect
from starlint.core.attacks.outcomes import attack_outcomes, with_originals
from starlint.core.findings.map_views import mapped_attacks
from starlint.core.store import results
from starlint.core.store.folder import AuditFolder
from starlint.core.wording import counted

ALL_TYPOS, PER_WORD = "1 to 5", "Per word"
_EXAMPLES, _BACKGROUND_POINTS = 30, 3000
# An example of this many words says something, and can be read at a glance.
_READABLE_WORDS = (4, 25)


@dataclass(frozen=True)
class SuspectSurvival:
    """What became of the queue's suspects with typos in them."""

    suspects: int
    tried: pd.DataFrame = field(repr=False)
    """For each one that was tested: its `words`, and whether it `survived` as a suspect."""

    @property
    def tested(self) -> int:
        return len(self.tried)

    @property
    def survived(self) -> int:
        return int(self.tried["survived"].sum())

    def by_length(self, limit: int) -> str:
        """The survivors among short and long suspects, in words; empty unless there are both."""
        is_short, survived = self.tried["words"] < limit, self.tried["survived"]
        if is_short.nunique() < 2:
            return ""
        short, long = (f"{survived[own].sum()} of {own.sum()}" for own in (is_short, ~is_short))
        return f"That is {short} under {counted(limit, 'word')}, and {long} longer."


@dataclass(frozen=True, repr=False)
class Robustness:
    by_typos: dict[str, LengthEffect]
    """For all numbers of typos together, for each, and for typos per word if that was run."""
    words: pd.Series
    """The length of every review in the file."""
    suspects: SuspectSurvival | None
    alarms: pd.DataFrame | None
    """Every success, with what DSA and RDE make of it: see `attacks.alarms.alarm_table`."""

    def __repr__(self) -> str:
        return f"Robustness({self.headline!r})"

    @property
    def headline(self) -> str:
        return self.by_typos[ALL_TYPOS].headline

    def shorter_than(self, words: int) -> int:
        return int((self.words < words).sum())


def read_robustness(audit: AuditFolder) -> Robustness | None:
    """None until the model has been attacked with typos."""
    outcomes = attack_outcomes(audit)
    if outcomes is None or (typos := outcomes[outcomes["attack"] == "typos"]).empty:
        return None
    groups = {ALL_TYPOS: typos} | {str(count): own for count, own in typos.groupby("typos")}
    groups[PER_WORD] = outcomes[outcomes["attack"] == "typo-rate"]
    words = audit.reviews()["model_text"].str.count(r"\S+")
    return Robustness(
        {name: length_effect(own) for name, own in groups.items() if len(own)},
        words,
        _survival(audit, words),
        audit.results.find(results.ALARMS),
    )


def _survival(audit: AuditFolder, words: pd.Series) -> SuspectSurvival | None:
    if (tested := audit.results.find(results.SUSPECT_TYPOS)) is None:
        return None
    tried = pd.DataFrame({"words": words[tested.index], "survived": tested["mismatch"] > 0.5})
    return SuspectSurvival(int(audit.results.read(results.SCORES)["suspect"].sum()), tried)


@dataclass(frozen=True)
class Moves:
    """Successful attacks on the map."""

    examples: pd.DataFrame
    """The clearest first: both texts, `high` and `from_high`, `x`, `y`, `from_x`, `from_y`,
    and the columns of `Robustness.alarms` where they are known."""
    background: pd.DataFrame
    """A sample of the map's reviews: `x`, `y`, and the `side` of each one's rating."""


def read_moves(audit: AuditFolder) -> Moves | None:
    placed, outcomes = mapped_attacks(audit), attack_outcomes(audit)
    if placed is None or outcomes is None:
        return None
    reviews, points = audit.reviews(), audit.results.read(results.MAP)
    details = outcomes[[*KEYS, "words", "high"]].drop_duplicates(KEYS)
    moves = with_originals(placed.merge(details, on=KEYS), reviews)
    moves["from_high"] = moves["review"].map(audit.results.read(results.PREDICTIONS)["high"])
    if (alarms := audit.results.find(results.ALARMS)) is not None:
        moves = moves.merge(alarms, how="left", on=KEYS)
    moves["unreadable"] = ~moves["words"].between(*_READABLE_WORDS)
    moves["nearness"] = -np.hypot(moves["x"] - moves["from_x"], moves["y"] - moves["from_y"])
    moves = moves.sort_values(["unreadable", "nearness"]).groupby("attack").head(_EXAMPLES)
    # The longest moves hide best, so the first of them would give a false idea of DSA.
    if alarms is not None and "dsa_caught" in alarms:
        usual = moves["attack"].map(alarms.groupby("attack")["dsa_caught"].mean())
        moves = moves.assign(unusual=moves["dsa_caught"] != (usual > 0.5))
        moves = moves.sort_values(["unreadable", "unusual"], kind="stable")
    points = points.sample(min(len(points), _BACKGROUND_POINTS), random_state=0)
    sides = audit.reading.scale.side(reviews.loc[points.index, "rating"].to_numpy())
    return Moves(moves.reset_index(drop=True), points[["x", "y"]].assign(side=sides))
