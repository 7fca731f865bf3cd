"""The kinds of finding, and the search for all of them."""

from dataclasses import dataclass
from pkgutil import resolve_name

import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.progress import Progress, no_progress

from .corpus import Corpus
from .finding import COLUMNS, CannotRun, Kind, flag

# As `module:NAME`, in the order in which they are shown.
_DECLARED = [
    "mismatches:MISMATCH",
    "duplicates:DUPLICATE",
    "duplicates:NEAR_DUPLICATE",
    "duplicates:CONFLICTING_LABEL",
    "duplicates:LEAKAGE",
    "gibberish:GIBBERISH",
    "spam:SPAM",
    "personal_data:PERSONAL_DATA",
    "other_language:OTHER_LANGUAGE",
    "off_topic:OFF_TOPIC",
    "tampered:TAMPERED",
    "bursts:BURST",
    "mismatches:AUTHOR",
]
KINDS: dict[str, Kind] = {
    kind.name: kind for kind in (resolve_name(f"{__package__}.{name}") for name in _DECLARED)
}


@dataclass(frozen=True)
class Search:
    findings: pd.DataFrame
    """A line for each review and kind, with `finding.COLUMNS`: by kind, highest score first."""
    checks: pd.DataFrame
    """For each `kind`, whether it `ran`, and a `note`: why not, or what it saw and left."""


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        raise StarlintError(f"There is no kind of finding {name!r}. Choose {', '.join(KINDS)}.")
    return KINDS[name]


def search(corpus: Corpus, progress: Progress = no_progress) -> Search:
    tables, checks = [], []
    for done, kind in enumerate(KINDS.values(), 1):
        try:
            found = kind.find(corpus)
            checks.append((kind.name, True, kind.remark(corpus) if kind.remark else ""))
        except CannotRun as reason:
            found = flag(pd.Index([]), 0, "")
            checks.append((kind.name, False, str(reason)))
        found = found.assign(review=found.index, kind=kind.name, score=found["score"].round(4))
        tables.append(
            found.sort_values(["score", "group", "review"], ascending=[False, True, True])
        )
        progress(done / len(KINDS))
    findings = pd.concat(tables, ignore_index=True)[list(COLUMNS)].astype(COLUMNS)
    return Search(findings, pd.DataFrame(checks, columns=["kind", "ran", "note"]))
