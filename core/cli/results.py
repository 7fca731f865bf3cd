"""The commands that work on an audit's folder, from `attack` to `delete`."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from starlint.core.audit import open_audit
from starlint.core.audit.export import TABLES, Cleaning
from starlint.core.audit.findings import KINDS
from starlint.core.audit.robustness import (
    ATTACKS,
    DETECTORS,
    ENGINES,
    EVADER,
    EVASION_REVIEWS,
    FALSE_POSITIVE_RATE,
    QUERIES,
    RATE_COLUMNS,
    SEARCHING_ATTACKS,
    TYPO_RATE,
)
from starlint.core.report.robustness import attack_text, detection_text
from starlint.core.report.sentences import comparison_text

from .console import Commands, ConsoleAudit


def add_attack(commands: Commands) -> None:
    """Adds `starlint attack` to the `commands`."""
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
    add("--engine", choices=ENGINES, help="what makes typos and contractions")
    add("--json", action="store_true", help="print the rates as JSON")
    parser.set_defaults(run=_attack)


def _attack(arguments: argparse.Namespace) -> int:
    names = (
        () if arguments.log else ("reviews", "successes", "queries", "rate", "vectors", "engine")
    )
    options = {name: getattr(arguments, name) for name in names}
    run = ConsoleAudit(arguments.folder).run_attack(arguments.attack, log=arguments.log, **options)
    for note in run.notes:
        print(note, file=sys.stderr)
    if arguments.json:
        lines = run.rates[RATE_COLUMNS].astype(object)
        print(json.dumps(lines.where(lines.notna(), None).to_dict("records"), indent=2))
    else:
        print(attack_text(run.rates))
    return 0


def add_detect(commands: Commands) -> None:
    """Adds `starlint detect` to the `commands`."""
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
        choices=SEARCHING_ATTACKS,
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
    parser.set_defaults(run=_detect)


def _detect(arguments: argparse.Namespace) -> int:
    names = ("false_positive_rate", "evade", "attack", "reviews")
    choices = {name: getattr(arguments, name) for name in names}
    detection = ConsoleAudit(arguments.folder).detect(**choices)
    for note in detection.notes:
        print(f"Note: {note}", file=sys.stderr)
    if arguments.json:
        print(detection.figures.to_json(orient="records", indent=2, double_precision=6))
    else:
        print(detection_text(detection))
    return 0


def add_compare(commands: Commands) -> None:
    """Adds `starlint compare` to the `commands`."""
    parser = commands.add_parser("compare", help="show what changed between two audits")
    parser.add_argument("old", type=Path, metavar="OLD", help="the earlier audit's folder")
    parser.add_argument("new", type=Path, metavar="NEW", help="the later audit's folder")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(run=_compare)


def _compare(arguments: argparse.Namespace) -> int:
    old, new = open_audit(arguments.old), open_audit(arguments.new)
    if arguments.json:
        print(json.dumps(new.compare(old), indent=2))
    else:
        print(comparison_text(new.comparison(old)))
    return 0


def add_report(commands: Commands) -> None:
    """Adds `starlint report` to the `commands`."""
    parser = commands.add_parser("report", help="write an audit's report, or export its results")
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="the audit's folder")
    add(
        "--out",
        required=True,
        type=Path,
        metavar="FILE",
        help="FILE.html for the report; FILE.csv, .xlsx, .parquet or .jsonl for your own file with "
        "scores and verdicts added",
    )
    add("--authors", action="store_true", help="name the reviews' authors in the report")
    add(
        "--cleaned",
        action="store_true",
        help="correct the confirmed mismatches and add nothing; with the export's own suffix, "
        "FILE keeps its format",
    )
    add(
        "--exact",
        action="store_true",
        help="the export's own bytes but for the corrections, for importing back into a shop: "
        "no guard against formulas",
    )
    add("--force", action="store_true", help="replace a file that starlint did not write")
    parser.set_defaults(run=_report)


def _report(arguments: argparse.Namespace) -> int:
    options = {name: getattr(arguments, name) for name in ("cleaned", "exact", "authors", "force")}
    print(ConsoleAudit(arguments.folder).report(arguments.out, **options))
    return 0


def add_clean(commands: Commands) -> None:
    """Adds `starlint clean` to the `commands`."""
    parser = commands.add_parser("clean", help="write a copy without the findings, and its log")
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="the audit's folder")
    add("--out", required=True, type=Path, metavar="FILE", help=", ".join(TABLES))
    add(
        "--drop",
        nargs="+",
        action="extend",
        choices=KINDS,
        metavar="KIND",
        help="drop these kinds without a verdict: %(choices)s",
    )
    trust: dict[str, Any] = {"action": "store_const", "const": True}
    add("--relabel", **trust, help="give unread suspects their suggested rating too")
    add("--relabel-neutral", **trust, help="do the same for unread neutral mismatches")
    add("--mask", **trust, help="mask personal data in every column, confirmed or not")
    add("--exact", action="store_true", help="add no apostrophes against formulas to a CSV file")
    add("--force", action="store_true", help="replace files that starlint did not write")
    add("--test", action="store_true", help="say whether the cleaning helps a classifier")
    parser.set_defaults(run=_clean)


def _clean(arguments: argparse.Namespace) -> int:
    audit, out = ConsoleAudit(arguments.folder), arguments.out
    asked = {"mismatch": arguments.relabel, "neutral_mismatch": arguments.relabel_neutral}
    cleaning = Cleaning.of(arguments.drop, [kind for kind in asked if asked[kind]], arguments.mask)
    sentence, log = audit.write_training_set(
        out, cleaning, exact=arguments.exact, force=arguments.force
    )
    print(sentence, out, log, sep="\n")
    if arguments.test:
        print(audit.did_it_help(**asdict(cleaning)))
    return 0


def add_export_model(commands: Commands) -> None:
    """Adds `starlint export-model` to the `commands`."""
    parser = commands.add_parser("export-model", help="save the tuned model for transformers")
    parser.add_argument("folder", type=Path, metavar="DIR", help="an audit's folder")
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="a new folder")
    parser.add_argument("--hardened", action="store_true", help="the copy hardened against typos")
    parser.set_defaults(run=_export_model)


def _export_model(arguments: argparse.Namespace) -> int:
    folder = ConsoleAudit(arguments.folder).export_model(arguments.out, hardened=arguments.hardened)
    print(f"Wrote the model to {folder}")
    return 0


def add_delete(commands: Commands) -> None:
    """Adds `starlint delete` to the `commands`."""
    parser = commands.add_parser("delete", help="delete an audit, and its reviews from the cache")
    parser.add_argument("folder", type=Path, metavar="DIR", help="the audit's folder")
    parser.add_argument("--verdicts", action="store_true", help="even if it holds verdicts")
    parser.set_defaults(run=_delete)


def _delete(arguments: argparse.Namespace) -> int:
    ConsoleAudit(arguments.folder).delete(verdicts=arguments.verdicts)
    print(f"Deleted the audit in {arguments.folder}")
    return 0
