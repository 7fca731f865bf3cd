"""What a test of the detectors takes, and its results read back and put into words."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.store import results
from starlint.core.store.folder import AuditFolder
from starlint.core.store.keys import digest
from starlint.core.surprise.catalogue import DETECTORS, detector_title
from starlint.core.surprise.comparison import (
    ENOUGH_SUCCESSES,
    AttackVsClean,
    attack_vs_clean,
    with_alarms,
)
from starlint.core.surprise.evaluation import FALSE_POSITIVE_RATE, alarms
from starlint.core.wording import counted

from .catalogue import searching_attacks
from .outcomes import attack_outcomes, outcome_table
from .rates import attack_title, success_rates

EVADER, EVASION_REVIEWS = "textfooler", 50
_EVADING = " evading "
# What format 1 tested, without saying so.
_FIRST_DETECTORS = "combined layers rde rde-plain lsa dsa0 dsa1 dsa2 dsa3 softmax"


@dataclass(frozen=True)
class DetectionOptions:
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
        if self.attack not in searching_attacks():
            raise StarlintError(
                f"{self.attack!r} can't adapt to a detector. Choose "
                f"{', '.join(searching_attacks())}."
            )
        if not isinstance(self.reviews, int) or self.reviews < 1:
            raise StarlintError(f"The number of reviews must be 1 or more, not {self.reviews!r}.")


def title(attack: str, typos: int | None = None) -> str:
    """The name to show for an attack, for one number of typos, or for an attack that evades."""
    if typos is not None:
        return counted(typos, "typo")
    plain, _, detector = attack.partition(_EVADING)
    if detector in DETECTORS:
        return f"{attack_title(plain)} evading {detector_title(detector)}"
    return attack_title(attack)


def _evasions(audit: AuditFolder) -> pd.DataFrame | None:
    """The outcomes of blind and `adaptive` attacks on the same reviews, for each `detector`."""
    tables = list(audit.results.read_all(results.EVASIONS).values())
    return pd.concat(tables, ignore_index=True) if tables else None


def attacks_to_detect(audit: AuditFolder) -> pd.DataFrame:
    """The outcomes of every attack, log and adaptive attack."""
    tables = [outcome_table([]).assign(imported=False), attack_outcomes(audit, imported=True)]
    if (evasions := _evasions(audit)) is not None:
        adaptive = evasions[evasions["adaptive"]]
        names = adaptive["attack"] + _EVADING + adaptive["detector"]
        tables.append(adaptive.assign(attack=names, imported=False))
    return pd.concat(tables, ignore_index=True)


def attacks_digest(audit: AuditFolder) -> str:
    """A digest that changes when there are other successful attacks to detect."""
    tables = [attack_outcomes(audit, imported=True), _evasions(audit)]
    texts = [each.loc[each["succeeded"], "attacked_text"] for each in tables if each is not None]
    return digest([text for column in texts for text in column])


@dataclass(frozen=True, repr=False)
class Detection:
    """How well the detectors tell successful attacks from untouched reviews."""

    scores: pd.DataFrame
    aucs: pd.DataFrame
    """Both as `surprise.comparison` describes."""
    rates: pd.DataFrame
    """How often each attack on the audit's own reviews succeeds."""
    evasions: pd.DataFrame
    """How often a blind and an `adaptive` attacker fool the model unnoticed by a `detector`."""
    distances: pd.DataFrame | None
    """Each review's `distance` from the rest of the file, where a typical one has 1."""
    notes: list[str]
    is_current: bool
    """False if there are attacks or detectors that were not tested."""
    false_positive_rate: float = FALSE_POSITIVE_RATE

    def __repr__(self) -> str:
        return f"Detection({self.headline!r})"

    def at(self, false_positive_rate: float) -> Self:
        return replace(self, false_positive_rate=false_positive_rate)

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
        strongest = rates.loc[rates["success_rate"].idxmax(), "attack"]
        return attack_vs_clean(self.scores, strongest, None, "predicted")

    @property
    def headline(self) -> str:
        """How many of the strongest attack's successes the first detector catches."""
        if (test := self.headline_test) is None:
            return "Too few attacks on these reviews fooled the model to test a detector on them."
        name, rate = test.detectors[0], self.false_positive_rate
        recall = alarms(test.clean[name].to_numpy(), test.attacked[name].to_numpy(), rate).recall
        tested = len(test.attacked)
        return (
            f"The {detector_title(name)} detector catches {round(recall * tested):,} of "
            f"{counted(tested, 'text')} that fooled the model ({recall:.0%}), if it may flag "
            f"{rate * 100:g}% of untouched reviews by mistake."
        )

    @property
    def context(self) -> str:
        """What the headline's detector and attack are."""
        if (test := self.headline_test) is None:
            return "Run a stronger attack, or attack more reviews."
        kind = DETECTORS[test.detectors[0]]
        rate = self.rates.set_index("attack").loc[test.attack, "success_rate"]
        rough = (
            " So few texts give a rough figure." if len(test.attacked) < ENOUGH_SUCCESSES else ""
        )
        return (
            f"{kind.title} {kind.description}. The texts are a sample from the strongest attack so "
            f"far, {title(test.attack)}, which fools the model in {rate:.1%} of its tries.{rough}"
        )

    @property
    def attacks(self) -> list[tuple[str, int | None]]:
        """Each attack as a whole, the strongest first, and then each number of typos."""
        rates = self.aucs["attack"].map(self.rates.set_index("attack")["success_rate"])
        cells = self.aucs.assign(weakness=-rates).sort_values("weakness", kind="stable")
        cells = cells[["attack", "typos"]].drop_duplicates()
        cells = cells.sort_values("typos", na_position="first", kind="stable")
        return [(attack, None if pd.isna(typos) else int(typos)) for attack, typos in cells.values]

    def figures_of(self, test: AttackVsClean) -> pd.DataFrame:
        """The lines of `figures` for one attack under one protocol."""
        aucs = self.aucs
        same = aucs["typos"].isna() if test.typos is None else aucs["typos"].isin([test.typos])
        aucs = aucs[same & (aucs["attack"] == test.attack) & (aucs["protocol"] == test.protocol)]
        return with_alarms(aucs, test.scores, self.false_positive_rate)


def read_detection(audit: AuditFolder) -> Detection | None:
    stored = audit.results
    needed = (results.DETECTION_ABOUT, results.DETECTION_SCORES, results.DETECTION_AUCS)
    if not all(map(stored.has, needed)):
        return None
    about, outcomes = stored.read(results.DETECTION_ABOUT), attack_outcomes(audit)
    tested = about.get("detectors", _FIRST_DETECTORS.split())
    return Detection(
        stored.read(results.DETECTION_SCORES),
        stored.read(results.DETECTION_AUCS),
        success_rates(outcome_table([]) if outcomes is None else outcomes, by=("attack",)),
        _evasion_rates(_evasions(audit)),
        stored.find(results.OFF_TOPIC),
        about["notes"].tolist(),
        about["attacks"].item() == attacks_digest(audit) and set(tested) == set(DETECTORS),
    )


def _evasion_rates(outcomes: pd.DataFrame | None) -> pd.DataFrame:
    keys = ("attack", "detector", "false_positive_rate", "adaptive")
    if outcomes is None:
        return success_rates(outcome_table([]).assign(**dict.fromkeys(keys[1:])), by=keys)
    return success_rates(outcomes.assign(succeeded=outcomes["unnoticed"]), by=keys)
