"""Reviews attacked in a minute: as starlint does it, and asking one candidate at a time.

python -m benchmarks.attack_speed AUDIT [--reviews N] [--attacks NAME...]
"""

import argparse
import time
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pandas as pd

from starlint.core.jobs import runner
from starlint.core.jobs.target import find_target
from starlint.core.models.audited import AuditedModel
from starlint.core.models.protocols import Predictions, Victim
from starlint.core.robustness.outcomes import success_rates
from starlint.core.robustness.search import build_recipe, search
from starlint.core.store.folder import AuditFolder


class OneAtATime:
    def __init__(self, victim: Victim) -> None:
        self._victim = victim

    def read(self, texts: Sequence[str]) -> Predictions:
        each = [astuple(self._victim.read([text])) for text in texts]
        return Predictions(*map(np.concatenate, zip(*each, strict=True)))


def compare(model: AuditedModel, targets: pd.DataFrame, attack: str) -> pd.DataFrame:
    """Each way gets a new recipe, so that neither finds the other's word vectors in memory."""
    victim, rough, lines = model.victim, model.rough, {}
    for way in ("batched", "one at a time"):
        recipe, started = build_recipe(attack), time.monotonic()
        if way == "batched":
            outcomes = search(victim, targets, recipe, rough=rough)
        else:
            alone = (targets.loc[[review]] for review in targets.index)
            outcomes = pd.concat(search(OneAtATime(victim), one, recipe) for one in alone)
        pace = 60 * len(targets) / (time.monotonic() - started)
        rates = success_rates(outcomes).iloc[0][["success_rate", "low", "high", "queries"]]
        lines[way] = {"reviews a minute": pace, **rates}
    return pd.DataFrame(lines).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("audit", type=Path, help="a standard audit's folder")
    parser.add_argument("--reviews", type=int, default=200)
    parser.add_argument("--attacks", nargs="+", default=["textfooler", "pwws"])
    arguments = parser.parse_args()
    with runner.runtime_for(audit := AuditFolder(arguments.audit)) as runtime:
        target = find_target(runtime, audit)
    for attack in arguments.attacks:
        table = compare(target.model, target.sample(arguments.reviews), attack)
        batched, plain = table["reviews a minute"]
        print(f"\n{attack}: {batched / plain:.1f} times\n{table.round(2).to_string()}", flush=True)


if __name__ == "__main__":
    main()
