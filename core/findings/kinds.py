"""The kinds of finding: the search for all of them, and its outcome kind by kind."""

from dataclasses import dataclass
from pkgutil import resolve_name

import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.progress import Progress, no_progress
from starlint.core.reviews.masking import masked_texts

from .finding import COLUMNS, CannotRun, Corpus, Kind, flag

# As `module:NAME`, in the order in which they are shown.
_DECLARED = [
    "mismatches:MISMATCH",
    "mismatches:NEUTRAL_MISMATCH",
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
    """What the finders found, and which of them could run."""

    findings: pd.DataFrame
    """A line for each review and kind, with `finding.COLUMNS`: by kind, highest score first."""
    checks: pd.DataFrame
    """For each `kind`, whether it `ran`, and a `note`: why not, or what it saw and left."""


def kind_named(name: str) -> Kind:
    """The kind with this `name`, as a user typed it."""
    if name not in KINDS:
        raise StarlintError(f"There is no kind of finding {name!r}. Choose {', '.join(KINDS)}.")
    return KINDS[name]


def search(corpus: Corpus, progress: Progress = no_progress) -> Search:
    """Runs every kind's finder on the `corpus`, and tells `progress` after each."""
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
    findings["reason"] = masked_texts(findings["reason"])  # It may quote the name of a split.
    return Search(findings, pd.DataFrame(checks, columns=["kind", "ran", "note"]))


def kind_counts(found: Search) -> pd.DataFrame:
    """For each kind: `title`, `meaning`, `reviews` (missing if it could not run) and a `remark`."""
    checks = found.checks.set_index("kind")
    checks = checks[checks.index.isin(KINDS)]
    counts = found.findings.groupby("kind").agg(reviews=("review", "size"), groups=("group", "max"))
    counts = counts.reindex(checks.index).fillna(0).astype("Int64")
    outcomes = [
        "Could not run." if not ran else "Nothing found." if not reviews else _in_groups(groups)
        for ran, reviews, groups in zip(
            checks["ran"], counts["reviews"], counts["groups"], strict=True
        )
    ]
    return pd.DataFrame(
        {
            "title": [KINDS[name].title for name in checks.index],
            "meaning": [KINDS[name].meaning for name in checks.index],
            "reviews": counts["reviews"].where(checks["ran"]),
            "remark": (pd.Series(outcomes, checks.index) + " " + checks["note"]).str.strip(),
        }
    )


def _in_groups(groups: int) -> str:
    return f"In {groups:,} groups." if groups > 1 else ""


def examples(found: Search, kind: str, most: int) -> pd.DataFrame:
    """A kind's strongest findings or, if it has several groups, the strongest of the largest.

    `reviews` counts those that a line stands for.
    """
    findings = found.findings[found.findings["kind"] == kind].assign(reviews=1)
    if findings["group"].nunique() < 2:
        return findings.head(most).assign(group=pd.NA)
    findings["reviews"] = findings.groupby("group")["review"].transform("size")
    return findings.drop_duplicates("group").nsmallest(most, "group")
