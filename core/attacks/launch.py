"""Runs an attack on an audit from the command line or from Python, and returns its rates."""

import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pandas as pd

from starlint.core import jobs
from starlint.core.errors import StarlintError
from starlint.core.store.folder import AuditFolder
from starlint.core.store.status import claim

from .catalogue import ATTACKS, AttackOptions, require_known
from .logs import read_log
from .outcomes import IMPORTED, PENDING_LOG, outcome_table, table_name
from .perturbations import TYPO_COUNTS, TextFunction, function_perturbation
from .rates import success_rates

RATE_COLUMNS = ["attack", "typos", "attacked", "succeeded", "success_rate"]
EFFORT_COLUMNS = ["words_changed", "queries"]


def attack_audit(
    audit: AuditFolder,
    attack: str | TextFunction,
    *,
    watcher: jobs.Watcher | None = None,
    vectors: str | os.PathLike[str] | None = None,
    **choices: Any,
) -> pd.DataFrame:
    """Runs or resumes a named attack, or a function's. `choices` are those of `AttackOptions`."""
    options = AttackOptions(vectors=_existing(vectors) if vectors else None, **choices)
    if callable(attack):
        return _run_function(audit, attack, options, watcher)
    require_known(attack)
    options.check_for(attack)
    audit = with_a_model(audit, watcher)
    jobs.run(audit, "attack", watcher, attack=attack, **asdict(options))
    return _rates(audit, [attack])


def import_log(
    audit: AuditFolder, path: str | os.PathLike[str], watcher: jobs.Watcher | None = None
) -> pd.DataFrame:
    """Checks the successes in a TextAttack log on the audited model."""
    log = read_log(Path(path).read_bytes(), Path(path).stem)
    audit = with_a_model(audit, watcher)
    audit.write_table(PENDING_LOG, log)
    jobs.run(audit, "attack", watcher, attack=IMPORTED)
    return _rates(audit, log["attack"].unique().tolist(), IMPORTED)


def _existing(path: str | os.PathLike[str]) -> str:
    """Absolute, as a job may be resumed from another folder."""
    found = Path(path).expanduser().resolve()
    if not found.is_file():
        raise StarlintError(f"There is no file of word vectors at {path}. Check the path.")
    return str(found)


def _run_function(
    audit: AuditFolder, function: TextFunction, options: AttackOptions, watcher: jobs.Watcher | None
) -> pd.DataFrame:
    """Outside `jobs`, which stores a job's options so that it can be resumed."""
    from starlint.core.models.run import Run
    from starlint.core.store.tracker import Tracker

    from .stage import run_function

    name = getattr(function, "__name__", type(function).__name__).strip("<>")
    # A user's `typos` must not take the place of ours.
    name = f"{name} (yours)" if name in ATTACKS else name
    options.check_for(name)
    audit = with_a_model(audit, watcher)
    with claim(audit.path):
        run = Run(audit, Tracker(lambda *progress: None))
        run_function(run, function_perturbation(function, name), options)
    return _rates(audit, [name])


def with_a_model(audit: AuditFolder, watcher: jobs.Watcher | None) -> AuditFolder:
    """A quick audit tunes nothing until it is asked for; it then becomes a standard one."""
    audit = AuditFolder(audit.path)
    summary = audit.summary()
    if summary and summary["left_out"]:
        return audit
    if audit.table("predictions") is None and not audit.settings.budget.training_tokens:
        audit = audit.with_settings(replace(audit.settings, effort="standard"))
        jobs.run(audit, watcher=watcher)
    return audit


def _rates(audit: AuditFolder, attacks: list[str], kind: str = "attack") -> pd.DataFrame:
    """An attack that could change no text still has its line, with no rate."""
    tables = [audit.table(table_name(attack, kind)) for attack in attacks]
    rates = success_rates(pd.concat([outcome_table([]), *tables], ignore_index=True))
    lines = pd.DataFrame(
        [
            (name, count)
            for name in attacks
            for count in (TYPO_COUNTS if name == "typos" else [None])
        ],
        columns=["attack", "typos"],
    ).astype({"attack": "str", "typos": "Int64"})
    counts = ["attacked", "succeeded"]
    rates = lines.merge(rates, how="left").fillna(dict.fromkeys(counts, 0))
    return rates.astype(dict.fromkeys(counts, int))[RATE_COLUMNS + EFFORT_COLUMNS]
