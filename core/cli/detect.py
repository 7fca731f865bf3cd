"""`starlint detect`: tests every detector on an audit's successful attacks."""

import argparse
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from starlint.core.attacks.catalogue import searching_attacks
from starlint.core.attacks.detection_results import EVADER, EVASION_REVIEWS, title
from starlint.core.surprise.catalogue import DETECTORS, detector_title
from starlint.core.surprise.comparison import PROTOCOLS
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
    add(
        "--attack",
        choices=searching_attacks(),
        default=EVADER,
        metavar="NAME",
        help="%(choices)s (default: %(default)s)",
    )
    add(
        "--reviews",
        type=int,
        default=EVASION_REVIEWS,
        metavar="N",
        help="how many to attack (default: %(default)s)",
    )
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> int:
    names = ("false_positive_rate", "evade", "attack", "reviews")
    choices = {name: getattr(arguments, name) for name in names}
    detection = ConsoleAudit(arguments.folder).detect(**choices)
    for note in detection.notes:
        print(f"Note: {note}", file=sys.stderr)
    figures = detection.figures
    if arguments.json:
        print(figures.to_json(orient="records", indent=2, double_precision=6))
        return 0
    print(f"{detection.headline}\n{detection.context}")
    if not figures.empty:
        for protocol in PROTOCOLS:
            print(f"\nAUC, {protocol} class\n{_grid(figures[figures['protocol'] == protocol])}")
    if not detection.evasions.empty:
        print(f"\n{_evasion_lines(detection.evasions)}")
    return 0


def _grid(figures: pd.DataFrame) -> str:
    lines = {
        title(attack, None if pd.isna(typos) else typos): {
            "successes": cell["successes"].iloc[0],
            **dict(zip(cell["detector"], cell["auc"], strict=True)),
        }
        for (attack, typos), cell in figures.groupby(["attack", "typos"], dropna=False, sort=False)
    }
    return pd.DataFrame.from_dict(lines, orient="index").to_string(float_format="{:.3f}".format)


def _evasion_lines(rates: pd.DataFrame) -> str:
    return "\n".join(
        f"{title(line.attack)}, {'knowing' if line.adaptive else 'blind to'} "
        f"{detector_title(line.detector)}: fooled the model unnoticed in {line.succeeded} of "
        f"{line.attacked} reviews ({line.low:.0%} to {line.high:.0%}), with {line.queries:.0f} "
        "queries each"
        for line in rates.itertuples()
    )
