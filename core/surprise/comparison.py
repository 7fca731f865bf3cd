"""Every detector against every attack, from a table of raw scores.

That table has a line for each text under each `protocol`, with its `review`, its `attack` and
`typos`, and a column for each detector. Clean texts have the attack `CLEAN`. Texts are only
compared within one `source`, or a detector could tell them apart by their subject.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass

import pandas as pd

from .evaluation import alarms, auc, auc_interval

CLEAN = ""
PROTOCOLS = ("predicted", "given")
DETECTORS = {
    "combined": "Combined",
    "layers": "All layers",
    "rde": "RDE, MCD",
    "rde-plain": "RDE, plain",
    "lsa": "LSA",
    "dsa0": "DSA0",
    "dsa1": "DSA1",
    "dsa2": "DSA2",
    "dsa3": "DSA3",
    "softmax": "Softmax baseline",
}
ENOUGH_SUCCESSES = 100
EVADER, EVASION_REVIEWS = "textfooler", 50
"""The attack that adapts to a detector, and how many reviews it gets, unless told otherwise."""
_KEYS = ["attack", "typos", "detector", "protocol"]
_AUC_COLUMNS = [*_KEYS, "auc", "auc_low", "auc_high", "successes", "clean"]


@dataclass(frozen=True)
class Contest:
    """One attack's successes, and the clean texts that they must be told from."""

    attack: str
    typos: int | None
    """None for all numbers of typos combined, and for the other attacks."""
    protocol: str
    clean: pd.DataFrame
    attacked: pd.DataFrame

    @property
    def detectors(self) -> list[str]:
        return [name for name in DETECTORS if name in self.clean]

    @property
    def scores(self) -> pd.DataFrame:
        return pd.concat([self.clean, self.attacked])


def contest(scores: pd.DataFrame, attack: str, typos: int | None, protocol: str) -> Contest:
    scores = scores[scores["protocol"] == protocol]
    attacked = scores[scores["attack"] == attack]
    if typos is not None:
        attacked = attacked[attacked["typos"].isin([typos])]
    clean = scores[(scores["attack"] == CLEAN) & scores["source"].isin(attacked["source"])]
    return Contest(attack, typos, protocol, clean, attacked)


def _contests(scores: pd.DataFrame) -> Iterator[Contest]:
    for attack, typos in scores[scores["attack"] != CLEAN].groupby("attack", sort=False)["typos"]:
        for count in [*sorted(typos.dropna().unique().tolist()), None]:
            for protocol in scores["protocol"].unique():
                yield contest(scores, attack, count, protocol)


def auc_table(scores: pd.DataFrame) -> pd.DataFrame:
    lines = []
    for one in _contests(scores):
        for name in one.detectors:
            clean, attacked = one.clean[name].to_numpy(), one.attacked[name].to_numpy()
            interval = auc_interval(clean, attacked, one.attacked["review"].to_numpy())
            figures = (auc(clean, attacked), *interval, len(attacked), len(clean))
            lines.append((one.attack, one.typos, name, one.protocol, *figures))
    return pd.DataFrame(lines, columns=_AUC_COLUMNS).astype({"typos": "Int64"})


def with_alarms(aucs: pd.DataFrame, scores: pd.DataFrame, rate: float) -> pd.DataFrame:
    """An `auc_table` with `recall` and `f1` at this false-positive rate."""
    lines = [
        {"attack": one.attack, "typos": one.typos, "detector": name, "protocol": one.protocol}
        | asdict(alarms(one.clean[name].to_numpy(), one.attacked[name].to_numpy(), rate))
        for one in _contests(scores)
        for name in one.detectors
    ]
    found = pd.DataFrame(lines, columns=[*_KEYS, "f1", "recall"])
    return aucs.merge(found.astype(aucs.dtypes[_KEYS]), on=_KEYS)
