"""`--fail-over`: limits on the share of reviews with each kind of finding."""

import argparse
from dataclasses import dataclass

from starlint.core.errors import StarlintError
from starlint.core.findings.kinds import kind_named
from starlint.core.findings.mismatches import MISMATCH
from starlint.core.findings.overview import kind_counts
from starlint.core.findings.stage import load_findings
from starlint.core.store.folder import AuditFolder


@dataclass(frozen=True)
class Gate:
    kind: str
    share: float


def parse_gate(text: str) -> Gate:
    """Reads "KIND=SHARE", or a bare share, which is of mismatches."""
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
        return Gate(kind_named(kind.strip() or MISMATCH.name).name, share)
    except StarlintError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def tripped(gates: list[Gate], audit: AuditFolder) -> list[str]:
    """A sentence for each gate that trips. One whose check could not run is an error."""
    counts, usable, sentences = kind_counts(load_findings(audit)), audit.reading.usable_rows, []
    for gate in gates:
        if counts["reviews"].isna()[gate.kind]:
            raise StarlintError(f"--fail-over {gate.kind}: {counts.at[gate.kind, 'remark']}")
        if counts.at[gate.kind, "reviews"] / usable > gate.share:
            what = "suspects" if gate.kind == MISMATCH.name else f"{gate.kind} findings"
            sentences.append(f"{what} exceed {gate.share:.2%} of reviews.")
    return sentences
