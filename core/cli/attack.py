"""`starlint attack`: tests how easily small changes to a text fool the audited model."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from starlint.core.attacks.catalogue import (
    ATTACKS,
    ENGINES,
    QUERIES,
    TYPO_RATE,
    AttackOptions,
    vectors_path,
)
from starlint.core.attacks.outcomes import left_out
from starlint.core.attacks.rates import RATE_COLUMNS, attack_title

from .console import ConsoleAudit


def add_command(commands: Any) -> None:
    parser = commands.add_parser("attack", help="see how easily the audited model is fooled")
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="an audit's folder")
    what = parser.add_mutually_exclusive_group()
    what.add_argument(
        "--attack",
        type=str.lower,
        choices=ATTACKS,
        default="typos",
        metavar="NAME",
        help=f"{', '.join(ATTACKS)} (default: %(default)s)",
    )
    what.add_argument(
        "--log", type=Path, metavar="FILE", help="a TextAttack CSV log to check again"
    )
    add("--reviews", type=int, metavar="N", help="how many to attack (default: by the effort)")
    add("--successes", type=int, metavar="N", help="go on until there are this many")
    add(
        "--queries",
        type=int,
        default=QUERIES,
        metavar="N",
        help="the most texts that the model reads for one review (default: %(default)s)",
    )
    add("--rate", type=float, default=TYPO_RATE, help="typos per word (default: %(default)s)")
    add("--vectors", type=Path, metavar="FILE", help="word vectors for textfooler and tf-adj")
    add("--engine", choices=ENGINES, default=ENGINES[0], help="what makes typos and contractions")
    add("--json", action="store_true", help="print the rates as JSON")
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> int:
    audit = ConsoleAudit(arguments.folder)
    if arguments.log:
        rates = audit._import_log(arguments.log)
    else:
        choices = {
            name: getattr(arguments, name)
            for name in ("reviews", "successes", "queries", "rate", "engine")
        }
        options = AttackOptions(
            vectors=arguments.vectors and vectors_path(arguments.vectors), **choices
        )
        rates = audit._attack(arguments.attack, options)
    if audit.summary["left_out"]:
        print("No model could be tuned, so the pretrained one was attacked.", file=sys.stderr)
    for note in left_out(audit.store, rates["attack"].unique()):
        print(note, file=sys.stderr)
    if arguments.json:
        lines = rates[RATE_COLUMNS].astype(object)
        print(json.dumps(lines.where(lines.notna(), None).to_dict("records"), indent=2))
    else:
        print("\n".join(map(_sentence, rates.itertuples())))
    return 0


def _sentence(line: Any) -> str:
    title = attack_title(line.attack) + ("" if pd.isna(line.typos) else f", {line.typos}")
    if not line.attacked:
        return f"{title}: no text could be attacked"
    parts = [f"{line.succeeded:,} of {line.attacked:,} fooled the model ({line.success_rate:.1%})"]
    if pd.notna(line.words_changed):
        parts.append(f"{line.words_changed:.1f} words changed in a success")
    if pd.notna(line.queries):
        parts.append(f"{line.queries:.1f} queries a review")
    return f"{title}: {', '.join(parts)}"
