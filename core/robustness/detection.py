"""What a test of the detectors takes, and what it finds."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.surprise.catalogue import DETECTORS, detector_title
from starlint.core.surprise.evaluation import (
    ENOUGH_SUCCESSES,
    FALSE_POSITIVE_RATE,
    AttackVsClean,
    alarms,
    attack_vs_clean,
    with_alarms,
)
from starlint.core.wording import counted

from .catalogue import SEARCHING_ATTACKS
from .outcomes import attack_title, outcome_table, success_rates

HEADLINE_DETECTORS = ("dsa3", "rde")
"""One from each paper. They are fixed beforehand, as the best on the test texts would flatter."""
FIRST_DETECTORS = (*HEADLINE_DETECTORS, "rde-plain", "dsa0", "dsa1", "dsa2", "softmax")
"""Those that every run of an attack tests, as they need no more than it stored."""
EVADER = "textfooler"
# Each is searched twice, which takes a few minutes in all.
EVASION_REVIEWS = 50


@dataclass(frozen=True)
class DetectionOptions:
    """What a user may choose about a test of the detectors."""

    false_positive_rate: float = FALSE_POSITIVE_RATE
    evade: str | None = None
    """A detector. `attack` is first run on so many `reviews`, blind to it and knowing it."""
    attack: str = EVADER
    reviews: int = EVASION_REVIEWS

    def __post_init__(self) -> None:
        if not 0 < (rate := self.false_positive_rate) < 1:
            raise StarlintError(f"The false-positive rate must lie between 0 and 1, not {rate:g}.")
        if self.evade is None and (self.attack, self.reviews) != (EVADER, EVASION_REVIEWS):
            raise StarlintError(
                "The attack and its reviews belong to --evade (evade= in Python). To run an "
                "attack alone, use `starlint attack` or `Audit.attack`."
            )
        if self.evade is not None and self.evade not in DETECTORS:
            raise StarlintError(
                f"There is no detector {self.evade!r}. Choose {', '.join(DETECTORS)}."
            )
        if self.attack not in SEARCHING_ATTACKS:
            raise StarlintError(
                f"{self.attack!r} can't adapt to a detector. Choose {', '.join(SEARCHING_ATTACKS)}."
            )
        if not isinstance(self.reviews, int) or self.reviews < 1:
            raise StarlintError(f"The number of reviews must be 1 or more, not {self.reviews!r}.")


@dataclass(frozen=True, repr=False)
class Detection:
    """How well the detectors tell successful attacks from untouched reviews."""

    scores: pd.DataFrame
    aucs: pd.DataFrame
    """Both as `surprise.evaluation.auc_table` describes."""
    rates: pd.DataFrame
    """How often each attack on the audit's own reviews succeeds."""
    evasions: pd.DataFrame
    """How often a blind and an `adaptive` attacker fool the model unnoticed by a `detector`."""
    distances: pd.DataFrame | None
    """Each review's `distance` from the rest of the file, where a typical one has 1."""
    notes: list[str]
    untested: list[str]
    """The titles of the detectors that were not asked for."""
    has_new_attacks: bool
    """Whether attacks have succeeded that the test did not see."""
    false_positive_rate: float = FALSE_POSITIVE_RATE

    def __repr__(self) -> str:
        return f"Detection({self.headline!r})"

    def at(self, false_positive_rate: float) -> Self:
        return replace(self, false_positive_rate=false_positive_rate)

    @property
    def is_current(self) -> bool:
        """Whether every detector has been tested on every attack."""
        return not (self.untested or self.has_new_attacks)

    @property
    def figures(self) -> pd.DataFrame:
        """AUC, F1 and recall for each attack, detector and protocol."""
        return with_alarms(self.aucs, self.scores, self.false_positive_rate)

    @property
    def headline_test(self) -> AttackVsClean | None:
        """The strongest attack on the audit's reviews, where the detectors see no rating."""
        rates = self.rates[self.rates["attack"].isin(self.aucs["attack"])]
        if rates.empty:
            return None
        # By the interval's lower end, or two lucky successes would outrank a hundred.
        strongest = rates.loc[rates["low"].idxmax(), "attack"]
        return self.test(strongest, None, "predicted")

    @property
    def headline(self) -> str:
        """How many of the strongest attack's successes DSA3 and RDE catch."""
        if (test := self.headline_test) is None:
            return "Too few attacks on these reviews fooled the model to test a detector on them."
        first, *others = [n for n in HEADLINE_DETECTORS if n in test.detectors] or test.detectors[
            :1
        ]
        caught = f"{_short_title(first)} catches {self._recall(test, first):.0%}"
        caught += "".join(f" and {_short_title(n)} {self._recall(test, n):.0%}" for n in others)
        return (
            f"{caught} of {counted(len(test.attacked), 'text')} that fooled the model, with false "
            f"alarms on {self.false_positive_rate * 100:g}% of untouched reviews."
        )

    @property
    def context(self) -> str:
        """What the headline's attack is, and what its figures compare with."""
        if (test := self.headline_test) is None:
            return "Run a stronger attack, or attack more reviews."
        rate = self.rates.set_index("attack").loc[test.attack, "success_rate"]
        sentences = [
            f"The texts are a sample from the strongest attack so far, {attack_title(test.attack)},"
            f" which fools the model in {rate:.1%} of its tries."
        ]
        compared = {"softmax": "The model's own doubt", "combined": "The Combined detector"}
        sentences += [
            f"{subject} catches {self._recall(test, name):.0%}."
            for name, subject in compared.items()
            if name in test.detectors
        ]
        if len(test.attacked) < ENOUGH_SUCCESSES:
            sentences.append("So few texts give rough figures.")
        return " ".join(sentences)

    def _recall(self, test: AttackVsClean, detector: str) -> float:
        clean, attacked = (texts[detector].to_numpy() for texts in (test.clean, test.attacked))
        return alarms(clean, attacked, self.false_positive_rate).recall

    @property
    def attacks(self) -> dict[tuple[str, int | None], str]:
        """The titles of each attack as a whole, the strongest first, and each number of typos."""
        rates = self.aucs["attack"].map(self.rates.set_index("attack")["success_rate"])
        cells = self.aucs.assign(weakness=-rates).sort_values("weakness", kind="stable")
        cells = cells[["attack", "typos"]].drop_duplicates()
        cells = cells.sort_values("typos", na_position="first", kind="stable")
        keys = [(attack, None if pd.isna(typos) else int(typos)) for attack, typos in cells.values]
        return {key: attack_title(*key) for key in keys}

    def test(self, attack: str, typos: int | None, protocol: str) -> AttackVsClean:
        """The scores of one of `attacks`, and of the clean texts, under one protocol."""
        return attack_vs_clean(self.scores, attack, typos, protocol)

    def figures_of(self, test: AttackVsClean) -> pd.DataFrame:
        """The lines of `figures` for one attack under one protocol."""
        aucs = self.aucs
        same = aucs["typos"].isna() if test.typos is None else aucs["typos"].isin([test.typos])
        aucs = aucs[same & (aucs["attack"] == test.attack) & (aucs["protocol"] == test.protocol)]
        return with_alarms(aucs, test.scores, self.false_positive_rate)


def _short_title(detector: str) -> str:
    return detector_title(detector).removesuffix(", MCD")


def evasion_rates(outcomes: pd.DataFrame | None) -> pd.DataFrame:
    """How often blind and `adaptive` attacks fooled the model and went `unnoticed`."""
    keys = ("attack", "detector", "false_positive_rate", "adaptive")
    if outcomes is None:
        return success_rates(outcome_table([]).assign(**dict.fromkeys(keys[1:])), by=keys)
    return success_rates(outcomes.assign(succeeded=outcomes["unnoticed"]), by=keys)
