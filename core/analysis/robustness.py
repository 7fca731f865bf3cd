"""What typos do to an audit's model, and what follows for its file and its queue."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from starlint.core.robustness.catalogue import SUSPECT_TYPO_COUNT
from starlint.core.robustness.length import LengthEffect, length_effect
from starlint.core.robustness.outcomes import SUCCESS_KEYS
from starlint.core.wording import counted

ALL_TYPOS = "1 to 5"
_PER_WORD = "Per word"
# For each attack, as many as a list can offer.
_MOVES = 30
# For each attack, as many as fit on a screen.
_EXAMPLES = 6
# More points slow the chart, and show no more of the map's shape.
_BACKGROUND_POINTS = 3000
# An example of this many words says something, and can be read at a glance.
_READABLE_WORDS = (4, 25)
_RESAMPLES = 2000


@dataclass(frozen=True)
class SuspectSurvival:
    """What became of the queue's suspects with typos in them."""

    suspects: int
    tried: pd.DataFrame = field(repr=False)
    """For each one that was tested: its `words`, and whether it `survived` as a suspect."""
    typos: int = SUSPECT_TYPO_COUNT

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
    """The Attacks page's finding."""

    by_typos: dict[str, LengthEffect]
    """For all numbers of typos together, for each, and for typos per word if that was run."""
    words: pd.Series
    """The length of every review in the file."""
    suspects: SuspectSurvival | None
    alarms: pd.DataFrame | None
    """Every success, with what DSA and RDE make of it: see `StoredDetectors.alarms`."""

    def __repr__(self) -> str:
        return f"Robustness({self.headline!r})"

    @property
    def overall(self) -> LengthEffect:
        """The effect of length for all numbers of typos together."""
        return self.by_typos[ALL_TYPOS]

    @property
    def headline(self) -> str:
        return self.overall.headline

    def shorter_than(self, words: int) -> int:
        return int((self.words < words).sum())


@dataclass(frozen=True)
class Moves:
    """Successful attacks on the map."""

    examples: pd.DataFrame
    """The clearest first: both texts, `high` and `from_high`, `x`, `y`, `from_x`, `from_y`,
    and the columns of `Robustness.alarms` where they are known."""
    background: pd.DataFrame
    """A sample of the map's reviews: `x`, `y`, and the `side` of each one's rating."""


def typo_robustness(
    outcomes: pd.DataFrame,
    texts: pd.Series,
    suspects: int,
    suspect_typos: pd.DataFrame | None,
    alarms: pd.DataFrame | None,
) -> Robustness | None:
    """What typos do to the model and the queue; None until it has been attacked with them.

    Args:
        outcomes: The `outcome_table` of every attack.
        texts: Every review's text.
        suspects: How many suspects the queue has.
        suspect_typos: The `mismatch` of some suspects with typos in them.
        alarms: The `StoredDetectors.alarms` of the successes.
    """
    if (typos := outcomes[outcomes["attack"] == "typos"]).empty:
        return None
    groups = {ALL_TYPOS: typos} | {str(count): own for count, own in typos.groupby("typos")}
    groups[_PER_WORD] = outcomes[outcomes["attack"] == "typo-rate"]
    words, survival = texts.str.count(r"\S+"), None
    if suspect_typos is not None:
        tried = {"words": words[suspect_typos.index], "survived": suspect_typos["mismatch"] > 0.5}
        survival = SuspectSurvival(suspects, pd.DataFrame(tried))
    effects = {name: length_effect(own) for name, own in groups.items() if len(own)}
    return Robustness(effects, words, survival, alarms)


def clearest_moves(
    placed: pd.DataFrame, outcomes: pd.DataFrame, high: pd.Series, alarms: pd.DataFrame | None
) -> pd.DataFrame:
    """Chooses and orders the `Moves.examples`.

    Args:
        placed: Successes at `x`, `y` on the map, with their originals at `from_x`, `from_y`.
        outcomes: The `outcome_table` of every attack.
        high: The model's probability of the high side, for each review as written.
        alarms: The `StoredDetectors.alarms` of the successes.
    """
    details = outcomes[[*SUCCESS_KEYS, "words", "high"]].drop_duplicates(SUCCESS_KEYS)
    moves = placed.merge(details, on=SUCCESS_KEYS)
    moves["from_high"] = moves["review"].map(high)
    if alarms is not None:
        moves = moves.merge(alarms, how="left", on=SUCCESS_KEYS)
    moves["unreadable"] = ~moves["words"].between(*_READABLE_WORDS)
    moves["nearness"] = -np.hypot(moves["x"] - moves["from_x"], moves["y"] - moves["from_y"])
    moves = moves.sort_values(["unreadable", "nearness"]).groupby("attack").head(_MOVES)
    # The longest moves hide best, so the first of them would give a false idea of DSA.
    if alarms is not None and "dsa_caught" in alarms:
        usual = moves["attack"].map(alarms.groupby("attack")["dsa_caught"].mean())
        moves = moves.assign(unusual=moves["dsa_caught"] != (usual > 0.5))
        moves = moves.sort_values(["unreadable", "unusual"], kind="stable")
    return moves.reset_index(drop=True)


def background_points(points: pd.DataFrame) -> pd.DataFrame:
    """A sample of a map's `x` and `y`, to draw the moves on."""
    return points[["x", "y"]].sample(min(len(points), _BACKGROUND_POINTS), random_state=0)


def shortest_successes(outcomes: pd.DataFrame) -> pd.DataFrame:
    """A few successes of each attack, each of another `original_text`."""
    successes = outcomes[outcomes["succeeded"]].sort_values(["words", "typos"])
    return successes.drop_duplicates(["attack", "original_text"]).groupby("attack").head(_EXAMPLES)


@dataclass(frozen=True, repr=False)
class Hardening:
    """The audited model and its hardened copy, on the same held-out reviews and the same typos."""

    before: LengthEffect
    after: LengthEffect
    cut_interval: tuple[float, float]
    """The 95% interval of `cut`, by a bootstrap over reviews."""
    accuracy_before: float
    accuracy_after: float
    reviews: int
    """How many untouched reviews the accuracies rest on."""

    def __repr__(self) -> str:
        return f"Hardening({self.headline!r})"

    @property
    def success_before(self) -> float:
        return self.before.tries.rate

    @property
    def success_after(self) -> float:
        return self.after.tries.rate

    @property
    def cut(self) -> float:
        """The share of the successes that hardening removed; negative if there are more now."""
        return 1 - self.success_after / self.success_before if self.success_before else np.nan

    @property
    def headline(self) -> str:
        rates = f"{self.success_before:.1%} of tries before, and {self.success_after:.1%} after"
        low, high = self.cut_interval
        if low > 0:
            return f"Hardening cut the success of typos by {self.cut:.0%}: {rates}."
        if high < 0:
            return f"Hardening made the model easier to fool: {rates}."
        return f"Hardening made no clear difference: typos flipped {rates}."


def compare_hardened(outcomes: pd.DataFrame, untouched: pd.DataFrame) -> Hardening:
    """What hardening changed.

    Args:
        outcomes: The `outcome_table` of the same tries on both models, told apart by `hardened`.
        untouched: For held-out reviews, whether each model is right: `before` and `after`.
    """
    before, after = (outcomes[outcomes["hardened"] == hardened] for hardened in (False, True))
    flips = outcomes.pivot_table("succeeded", "review", "hardened", aggfunc="sum").to_numpy(float)
    shares = np.full(len(flips), 1 / len(flips))
    drawn = np.random.default_rng(0).multinomial(len(flips), shares, _RESAMPLES) @ flips
    # Half a flip each keeps a ratio of few flips, or none, finite and unsure.
    low, high = np.quantile(1 - (drawn[:, 1] + 0.5) / (drawn[:, 0] + 0.5), [0.025, 0.975])
    accuracy_before, accuracy_after = (
        float(untouched[name].mean()) for name in ("before", "after")
    )
    effects = length_effect(before), length_effect(after)
    return Hardening(
        *effects, (float(low), float(high)), accuracy_before, accuracy_after, len(untouched)
    )
