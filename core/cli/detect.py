"""`starlint detect`: tests every detector on an audit's successful attacks."""

import argparse
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from starlint.core.attacks.catalogue import ATTACKS
from starlint.core.attacks.detection_results import evasion_rates, evasions, read_detection, title
from starlint.core.errors import StarlintError
from starlint.core.surprise.comparison import (
    DETECTORS,
    EVADER,
    EVASION_REVIEWS,
    PROTOCOLS,
    with_alarms,
)
from starlint.core.surprise.evaluation import FALSE_POSITIVE_RATE

from .console import ConsoleAudit


def add_command(commands: Any) -> None:
    parser = commands.add_parser("detect", help="test the detectors on an audit's attacks")
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="the audit's folder")
    add("--json", action="store_true", help="print every figure as JSON")
    add(
        "--false-positive-rate",
        type=float,
        default=FALSE_POSITIVE_RATE,
        metavar="SHARE",
        help="the share of clean texts that a detector may flag (default: %(default)s)",
    )
    add = parser.add_argument_group("an attacker who knows the detector").add_argument
    add("--evade", choices=DETECTORS, metavar="DETECTOR", help="one of %(choices)s")
    searches = [name for name, kind in ATTACKS.items() if kind.searches]
    add("--attack", choices=searches, metavar="NAME", help=f"%(choices)s (default: {EVADER})")
    add("--reviews", type=int, metavar="N", help=f"how many to attack (default: {EVASION_REVIEWS})")
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> int:
    rate, options = arguments.false_positive_rate, _evasion_options(arguments)
    if not 0 < rate < 1:
        raise StarlintError(f"The false-positive rate must lie between 0 and 1, not {rate:g}.")
    audit = ConsoleAudit(arguments.folder)
    audit._require_model()
    found = read_detection(audit.store)
    if options or found is None or not found.is_current:
        audit._run("detect", **options)
        found = read_detection(audit.store)
    assert found is not None
    for note in found.notes:
        print(f"Note: {note}", file=sys.stderr)
    figures = with_alarms(found.aucs, found.scores, rate)
    if arguments.json:
        print(figures.to_json(orient="records", indent=2, double_precision=6))
        return 0
    print(found.headline(rate))
    if not figures.empty:
        for protocol in PROTOCOLS:
            print(f"\nAUC, {protocol} class\n{_grid(figures[figures['protocol'] == protocol])}")
    if (outcomes := evasions(audit.store)) is not None:
        print(f"\n{_evasion_lines(outcomes)}")
    return 0


def _evasion_options(arguments: argparse.Namespace) -> dict[str, Any]:
    given = {name: getattr(arguments, name) for name in ("evade", "attack", "reviews")}
    given = {name: value for name, value in given.items() if value is not None}
    if given and not arguments.evade:
        raise StarlintError(
            "--attack and --reviews belong to --evade. To run an attack, use `starlint attack`."
        )
    if given.get("reviews", 1) < 1:
        raise StarlintError(f"The number of reviews must be 1 or more, not {given['reviews']}.")
    return given and given | {"false_positive_rate": arguments.false_positive_rate}


def _grid(figures: pd.DataFrame) -> str:
    lines = {
        title(attack, None if pd.isna(typos) else typos): {
            "successes": cell["successes"].iloc[0],
            **dict(zip(cell["detector"], cell["auc"], strict=True)),
        }
        for (attack, typos), cell in figures.groupby(["attack", "typos"], dropna=False, sort=False)
    }
    return pd.DataFrame.from_dict(lines, orient="index").to_string(float_format="{:.3f}".format)


def _evasion_lines(outcomes: pd.DataFrame) -> str:
    return "\n".join(
        f"{title(line.attack)}, {'knowing' if line.adaptive else 'blind to'} "
        f"{DETECTORS[line.detector]}: fooled the model unnoticed in {line.succeeded} of "
        f"{line.attacked} reviews ({line.low:.0%} to {line.high:.0%}), with {line.queries:.0f} "
        "queries each"
        for line in evasion_rates(outcomes).itertuples()
    )
