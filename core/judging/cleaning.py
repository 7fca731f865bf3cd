"""Decides what a cleaned copy changes: what people confirmed, and what is taken on trust."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.findings.kinds import KINDS, kind_named
from starlint.core.findings.personal_data import PERSONAL_DATA
from starlint.core.findings.stage import load_findings, splits_of
from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import SCORES

from .verdicts import CONFIRMED, MISMATCH, RIGHT, current_verdicts

DROP, RELABEL, MASK = "drop", "relabel", "mask"
Trusted = bool | str | Iterable[str] | None


@dataclass(frozen=True)
class Cleaning:
    drop: tuple[str, ...] = ()
    """The kinds whose findings are dropped without a verdict."""
    relabel: bool | None = None
    """None corrects the confirmed mismatches, True the other suspects too, and False none."""
    mask: bool | None = None
    """The same, for personal data."""

    @classmethod
    def of(cls, drop: str | Iterable[str] | None, relabel: Trusted, mask: Trusted) -> Self:
        """`relabel` and `mask` may also name their kind, as `drop` does."""
        kinds = tuple(kind_named(name).name for name in _names(drop))
        return cls(
            kinds, _trusted(RELABEL, relabel, MISMATCH), _trusted(MASK, mask, PERSONAL_DATA.name)
        )


def _names(given: str | Iterable[str] | None) -> list[str]:
    if isinstance(given, bool):
        raise StarlintError(f"Name the kinds to drop. Choose from {', '.join(KINDS)}.")
    return (
        [given] if isinstance(given, str) else list(dict.fromkeys(() if given is None else given))
    )


def _trusted(action: str, given: Trusted, kind: str) -> bool | None:
    if given is None or isinstance(given, bool):
        return given
    if set(names := _names(given)) - {kind}:
        raise StarlintError(f"{action} takes True, False or {kind!r}. Other kinds can be dropped.")
    return bool(names) or None


def planned_changes(audit: AuditFolder, cleaning: Cleaning) -> pd.DataFrame:
    """A line for each change to a `review`: `action`, `kind`, new `rating`, `basis` and `reason`.

    A finding that a person has called a false alarm is never acted on.
    """
    findings = load_findings(audit).findings.set_index("review").rename_axis(None)
    trusted = {*cleaning.drop}
    trusted |= {MISMATCH} if cleaning.relabel else set()
    trusted |= {PERSONAL_DATA.name} if cleaning.mask else set()
    mends = {MISMATCH: (RELABEL, cleaning.relabel), PERSONAL_DATA.name: (MASK, cleaning.mask)}
    changes: list[pd.DataFrame] = []
    dropped = pd.Index([], dtype=int)
    # Kinds that spare a copy come last, so that they spare one that nothing else drops.
    for kind in sorted(KINDS.values(), key=lambda kind: kind.spare is not None):
        action, wanted = (
            (DROP, None) if kind.name in cleaning.drop else mends.get(kind.name, (DROP, None))
        )
        found = findings[findings["kind"] == kind.name]
        lines = _acted_on(audit, kind.name, found, kind.name in trusted)
        if kind.spare and len(lines):
            groups = found["group"].drop(dropped, errors="ignore")
            emptied = groups[~groups.isin(groups.drop(lines.index, errors="ignore"))]
            lines = lines.drop(kind.spare(emptied, splits_of(audit)))
        if wanted is not False:
            changes.append(lines.assign(action=action, kind=kind.name))
            dropped = dropped.union(lines.index) if action == DROP else dropped
    log = pd.concat(changes).rename_axis("review").reset_index()
    log = log[(log["action"] == DROP) | ~log["review"].isin(dropped)]
    log["rating"] = log["rating"].where(log["action"] == RELABEL)
    log = log.sort_values("review", kind="stable", ignore_index=True)
    return log[["review", "action", "kind", "rating", "basis", "reason"]]


def _acted_on(audit: AuditFolder, kind: str, found: pd.DataFrame, trusted: bool) -> pd.DataFrame:
    verdicts = current_verdicts(audit, kind)
    confirmed = verdicts[verdicts["verdict"].isin([MISMATCH, CONFIRMED])]
    settled = confirmed.index.union(verdicts.index[verdicts["verdict"] == RIGHT])
    reason = (
        "Confirmed by "
        + confirmed["who"]
        + ". "
        + found["reason"].reindex(confirmed.index).fillna("")
    )
    lines = pd.DataFrame(
        {"rating": confirmed["corrected_rating"], "basis": "verdict", "reason": reason.str.strip()}
    )
    if not trusted:
        return lines
    others = found[["reason"]].drop(settled, errors="ignore").assign(basis="trust")
    if kind == MISMATCH:
        others["rating"] = audit.results.read(SCORES)["suggested_rating"].reindex(others.index)
    return pd.concat([lines, others])


def describe(changes: pd.DataFrame) -> str:
    """A sentence on what `planned_changes` gave."""
    if changes.empty:
        return "Nothing changes: no finding is confirmed, or taken on trust."
    counts = changes.groupby("action")["review"].nunique()
    done = {DROP: "dropped", RELABEL: "relabelled", MASK: "masked"}
    listed = ", ".join(f"{counts.get(action, 0):,} {word}" for action, word in done.items())
    unread = changes.loc[changes["basis"] == "trust", "review"].nunique()
    return f"Reviews: {listed}. Without a person's verdict: {unread:,}."
