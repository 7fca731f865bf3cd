"""The commands that read an export: `inspect`, `audit` and `shards`."""

import argparse
import json
import sys
from collections import Counter
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

from starlint.core import wording
from starlint.core.audit import Audit
from starlint.core.audit.create import (
    FINDINGS_FILE,
    QUEUE_FILE,
    Choices,
    NewAudit,
    audit_in_shards,
    column_name,
    replaces_results,
)
from starlint.core.audit.findings import kind_named
from starlint.core.errors import StarlintError
from starlint.core.settings import EFFORTS, Settings

from .console import Commands, ConsoleAudit

GATE_TRIPPED = 1
_INCIDENT = "incident"
_PRINTED_THEMES = 3
_PRINTED_NOTES = 5


class Gate(NamedTuple):
    """A limit of `--fail-over` on the share of reviews with a kind of finding."""

    kind: str
    share: float


def add_inspect(commands: Commands) -> None:
    """Adds `starlint inspect` to the `commands`."""
    parser = commands.add_parser("inspect", help="show how an export is read")
    _add_reading_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(run=_inspect)


def _inspect(arguments: argparse.Namespace) -> int:
    new = NewAudit.read(arguments.files, _chosen_reading(arguments), arguments.forget)
    described = new.reading.describe()
    if arguments.json:
        print(json.dumps(described, indent=2))
        return 0
    notes, (low, high) = described.pop("notes"), described["scale"]
    described["text_columns"] = ", ".join(map(column_name, described["text_columns"]))
    described["scale"] = f"{low} to {high}"
    described["skipped"] = "; ".join(f"{n} ({why})" for why, n in described["skipped"].items())
    for name, value in described.items():
        said = "none" if value in (None, "") else column_name(value) if "column" in name else value
        print(f"{name.replace('_', ' '):<16}{said}")
    for note in notes:
        print(f"Note: {note}")
    return 0


def add_audit(commands: Commands) -> None:
    """Adds `starlint audit` to the `commands`."""
    parser = commands.add_parser("audit", help="rank an export's reviews, most suspect first")
    _add_reading_arguments(parser)
    add = parser.add_argument
    add("--out", required=True, type=Path, metavar="DIR", help="the audit's folder")
    add("--after", type=Path, metavar="DIR", help="an earlier audit whose work is to be kept")
    add("--split", metavar="COLUMN", help="names each review's split: look for leaks between them")
    add(
        "--id",
        metavar="COL",
        help='the reviews\' own ids, by which --after knows them; "" for none',
    )
    add(
        "--by",
        action="extend",
        nargs="+",
        default=[],
        metavar="COL",
        help="group the reviews by these columns, such as a version or a country",
    )
    add("--themes", metavar="FILE", help="a CSV file of themes to count: name and description")
    _add_settings_arguments(parser)
    add("--ray", metavar="ADDRESS", help="have the Ray cluster at HOST:PORT read the reviews")
    add(
        "--fail-over",
        type=_parse_gate,
        action="append",
        default=[],
        metavar="[KIND=]SHARE",
        help="exit with 1 if mismatches, or findings of that kind, exceed this share of the usable "
        "rows, such as 0.02 or spam=1%%; with `incident`, if one is still going on; can be "
        "given several times",
    )
    parser.set_defaults(run=_audit)


def _audit(arguments: argparse.Namespace) -> int:
    settings = _chosen_settings(arguments)
    new = NewAudit.read(arguments.files, _chosen_reading(arguments), arguments.forget)
    made = new.set_up(
        settings,
        arguments.out,
        after=arguments.after,
        id_column=arguments.id,
        by=arguments.by,
        device=arguments.device,
        themes=arguments.themes,
    )
    if replaces_results(made):
        print(
            f"Warning: {arguments.out} holds results from other settings. They will be replaced "
            "once the new ones are whole; the verdicts stay.",
            file=sys.stderr,
        )
    audit = ConsoleAudit(made.folder)
    audit.run(ray=arguments.ray, device=arguments.device)
    _print_counts(audit.summary, audit.findings["kind"].value_counts(sort=False).to_dict())
    for theme in audit.themes.head(_PRINTED_THEMES).itertuples():
        size = f"{theme.reviews:,}, between {theme.low:,} and {theme.high:,}"
        print(f"Theme: {theme.name} ({size}; {theme.hidden:,} under good ratings)")
    for line in audit.incident_lines():
        print(line)
    for by in arguments.by:
        print(audit.grouping_sentence(by))
    for note in audit.notes:
        print(f"Note: {note}")
    print(f"Queue: {arguments.out / QUEUE_FILE}")
    print(f"Findings: {arguments.out / FINDINGS_FILE}")
    failures = _tripped(arguments.fail_over, audit)
    for failure in failures:
        print(f"starlint: {failure}", file=sys.stderr)
    return GATE_TRIPPED if failures else 0


def add_shards(commands: Commands) -> None:
    """Adds `starlint shards` to the `commands`."""
    parser = commands.add_parser("shards", help="audit more reviews than one audit can hold")
    _add_reading_arguments(parser, remembers=False)
    add = parser.add_argument
    add("--out", required=True, type=Path, metavar="DIR", help="a folder for all the audits")
    _add_settings_arguments(parser)
    add("--ray", metavar="ADDRESS", help="have the Ray cluster at HOST:PORT audit the shards")
    parser.set_defaults(run=_shards)


def _shards(arguments: argparse.Namespace) -> int:
    totals, suspects_file, totals_file = audit_in_shards(
        arguments.files,
        arguments.out,
        _chosen_reading(arguments),
        _chosen_settings(arguments),
        arguments.ray,
        arguments.device,
        lambda done, total: print(f"{done:,} of {total:,} shards audited", file=sys.stderr),
    )
    _print_counts(totals, totals["findings"])
    complaints = [theme for theme in totals["themes"] if theme["kind"] == "complaint"]
    for theme in complaints[:_PRINTED_THEMES]:
        print("Theme: {name} ({reviews:,}, between {low:,} and {high:,})".format_map(theme))
    notes = Counter(note for shard in totals["shards"] for note in shard["notes"])
    for note, count in notes.most_common(_PRINTED_NOTES):
        print(f"Note on {count:,} of {len(totals['shards']):,} shards: {note}")
    print(f"Suspects, most suspect first: {suspects_file}")
    print(f"Each shard's counts and notes: {totals_file}")
    return 0


def _add_reading_arguments(parser: argparse.ArgumentParser, remembers: bool = True) -> None:
    """`remembers` says that the command applies the corrections made in the dashboard."""
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="an export, or several of one layout"
    )
    group = parser.add_argument_group(
        "how to read the file",
        "Found by itself unless given. COL is a name or, in a file without a header, a letter "
        "(or a position from 0).",
    )
    group.add_argument(
        "--text", action="append", metavar="COL", help="a text or title column; may be repeated"
    )
    group.add_argument("--rating", metavar="COL")
    group.add_argument("--scale", nargs=2, type=float, metavar=("LOW", "HIGH"))
    group.add_argument(
        "--rating-order", nargs="+", metavar="ANSWER", help="the ratings' words, worst first"
    )
    group.add_argument("--encoding", metavar="NAME", help="such as windows-1251 or gbk")
    if remembers:
        group.add_argument(
            "--forget",
            action="store_true",
            help="forget the corrections that the dashboard remembers for files with these columns",
        )
    for name in ("--product", "--date", "--author"):
        group.add_argument(name, metavar="COL", help='"" for none')
    order = group.add_mutually_exclusive_group()
    for flag, value, example in (("--day-first", True, "1 Feb"), ("--month-first", False, "2 Jan")):
        order.add_argument(
            flag, dest="day_first", action="store_const", const=value, help=f"01/02 is {example}"
        )


def _chosen_reading(arguments: argparse.Namespace) -> Choices:
    return Choices.of(**{f.name: getattr(arguments, f.name) for f in fields(Choices)})


def _add_settings_arguments(parser: argparse.ArgumentParser) -> None:
    add, default = parser.add_argument, Settings()
    add("--effort", choices=EFFORTS, default=default.effort, help="default: %(default)s")
    add(
        "--model",
        default=default.model,
        metavar="NAME",
        help="the encoder to tune, or its folder (default: by the reviews' languages)",
    )
    add("--as-is", action="store_true", help="--model is your own classifier: audit it untuned")
    add(
        "--judge",
        default=default.judge,
        metavar="NAME_OR_URL",
        help="the model that reads the suspects, or an OpenAI-compatible server as URL#MODEL, to "
        "which reviews are then sent (default: by the reviews' languages)",
    )
    add("--predictions", metavar="COL", help="the column with your own model's predicted ratings")
    add(
        "--star-model",
        default=default.star_model,
        metavar="NAME",
        help="a classifier that reads the suspects beside the judge, or its folder",
    )
    add("--layer", type=int, metavar="N", help="the layer to score and map (default: the last)")
    add("--seed", type=int, default=default.seed, metavar="N")
    add("--device", metavar="NAME", help="cpu, cuda, cuda:N or mps (default: a GPU that works)")


def _chosen_settings(arguments: argparse.Namespace) -> Settings:
    """Warns if they send reviews to a server."""
    given = vars(arguments)
    settings = Settings(**{f.name: given[f.name] for f in fields(Settings) if f.name in given})
    if settings.server:
        print(f"The suspects' texts will be sent to {settings.server}.", file=sys.stderr)
    return settings


def _parse_gate(text: str) -> Gate:
    """Reads "KIND=SHARE", "incident", or a bare share, which is of mismatches."""
    if text.strip() == _INCIDENT:
        return Gate(_INCIDENT, 0)
    kind, _, typed = text.rpartition("=")
    try:
        share = float(typed[:-1]) / 100 if typed.endswith("%") else float(typed)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise argparse.ArgumentTypeError(
            f"{typed!r} is not a share from 0 to 1, such as 0.02 or 2%"
        )
    try:
        return Gate(kind_named(kind.strip() or "mismatch").name, share)
    except StarlintError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _tripped(gates: list[Gate], audit: Audit) -> list[str]:
    """A sentence for each gate that trips. One whose check could not run is an error."""
    counts, usable, sentences = audit.finding_counts(), audit.reading.usable_rows, []
    for gate in gates:
        if gate.kind == _INCIDENT:
            sentences += audit.open_incidents()
            continue
        if counts["reviews"].isna()[gate.kind]:
            raise StarlintError(f"--fail-over {gate.kind}: {counts.at[gate.kind, 'remark']}")
        if counts.at[gate.kind, "reviews"] / usable > gate.share:
            what = "suspects" if gate.kind == "mismatch" else f"{gate.kind} findings"
            sentences.append(f"{what} exceed {gate.share:.2%} of reviews.")
    return sentences


def _print_counts(summary: dict[str, Any], findings: dict[Any, int]) -> None:
    suspects, usable, expected = summary["suspects"], summary["usable_rows"], summary["expected"]
    print(f"Suspects: {suspects:,} of {usable:,} reviews ({wording.share(suspects, usable)})")
    print(
        f"Expected mismatches: {expected['mismatches']:,.0f} ({expected['low']:,} to "
        f"{expected['high']:,}); {expected['rated_high']:,.0f} rated high, "
        f"{expected['rated_low']:,.0f} rated low"
    )
    for kind, count in findings.items():
        if count and kind != "mismatch":
            print(f"Found {kind}: {count:,}")
    for reason, count in summary["skipped"].items():
        print(f"Skipped: {count:,} ({reason})")
