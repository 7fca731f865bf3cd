"""What the detectors found in an audit, read back from its folder and put into words."""

from dataclasses import dataclass

import pandas as pd

from starlint.core.store import results
from starlint.core.store.folder import AuditFolder
from starlint.core.store.keys import digest
from starlint.core.surprise.comparison import DETECTORS, ENOUGH_SUCCESSES, Contest, contest
from starlint.core.surprise.evaluation import alarms

from .outcomes import attack_outcomes
from .rates import attack_title, success_rates

_EVADING = " evading "


def evading(attack: str, detector: str) -> str:
    """The name of an attack that knows a detector's scores."""
    return f"{attack}{_EVADING}{detector}"


def title(attack: str, typos: int | None = None) -> str:
    if typos is not None:
        return "1 typo" if typos == 1 else f"{typos} typos"
    plain, _, detector = attack.partition(_EVADING)
    if detector in DETECTORS:
        return f"{attack_title(plain)} evading {DETECTORS[detector]}"
    return attack_title(attack)


def evasions(audit: AuditFolder) -> pd.DataFrame | None:
    """The outcomes of plain and `adaptive` attacks on the same reviews, for each `detector`."""
    tables = list(audit.results.read_all(results.EVASIONS).values())
    return pd.concat(tables, ignore_index=True) if tables else None


def attacks_digest(audit: AuditFolder) -> str:
    """Changes when there are other successful attacks to detect."""
    tables = (attack_outcomes(audit, imported=True), evasions(audit))
    found = [
        table.loc[table["succeeded"], "attacked_text"] for table in tables if table is not None
    ]
    return digest([text for texts in found for text in texts])


@dataclass(frozen=True)
class Detection:
    scores: pd.DataFrame
    aucs: pd.DataFrame
    """Both as `surprise.comparison` describes."""
    rates: pd.DataFrame
    """How often each attack on the audit's own reviews succeeds."""
    notes: list[str]
    is_current: bool
    """False if attacks have succeeded since the detectors ran."""

    def headline(self, false_positive_rate: float) -> str:
        """How easily the strongest attack fools the model, and whether that would be noticed."""
        rates = self.rates[self.rates["attack"].isin(self.aucs["attack"])]
        if rates.empty:
            return "Too few attacks on these reviews fooled the model to test a detector on them."
        worst = rates.loc[rates["success_rate"].idxmax()]
        one = contest(self.scores, worst["attack"], None, "predicted")
        name = one.detectors[0]
        caught = alarms(
            one.clean[name].to_numpy(), one.attacked[name].to_numpy(), false_positive_rate
        )
        few = len(one.attacked) < ENOUGH_SUCCESSES
        return (
            f"The strongest attack so far, {title(worst['attack'])}, fools your model in "
            f"{worst['success_rate']:.1%} of its tries, and a detector would notice "
            f"{caught.recall:.0%} of those{f' (judging by only {len(one.attacked)})' * few} if it "
            f"may raise a false alarm on {false_positive_rate * 100:g}% of untouched reviews."
        )

    @property
    def attacks(self) -> list[tuple[str, int | None]]:
        """Each attack as a whole, most successes first, and then each number of typos."""
        cells = self.aucs.sort_values("successes", ascending=False, kind="stable")
        cells = cells[["attack", "typos"]].drop_duplicates()
        cells = cells.sort_values("typos", na_position="first", kind="stable")
        return [(attack, None if pd.isna(typos) else int(typos)) for attack, typos in cells.values]

    def aucs_of(self, one: Contest) -> pd.DataFrame:
        aucs = self.aucs
        same = aucs["typos"].isna() if one.typos is None else aucs["typos"].isin([one.typos])
        return aucs[same & (aucs["attack"] == one.attack) & (aucs["protocol"] == one.protocol)]


def read_detection(audit: AuditFolder) -> Detection | None:
    about, scores, aucs = (
        audit.results.find(results.DETECTION_ABOUT),
        audit.results.find(results.DETECTION_SCORES),
        audit.results.find(results.DETECTION_AUCS),
    )
    if about is None or scores is None or aucs is None:
        return None
    outcomes = attack_outcomes(audit)
    rates = aucs[["attack"]][:0] if outcomes is None else success_rates(outcomes, by=("attack",))
    is_current = about["attacks"].item() == attacks_digest(audit)
    return Detection(scores, aucs, rates, about["notes"].tolist(), is_current)


def evasion_rates(outcomes: pd.DataFrame) -> pd.DataFrame:
    """For each attack and detector, how often each attacker fools the model unnoticed."""
    keys = ("attack", "detector", "false_positive_rate", "adaptive")
    return success_rates(outcomes.assign(succeeded=outcomes["unnoticed"]), by=keys)
