"""The one mismatch to show to someone who will see only one."""

from dataclasses import dataclass

from starlint.core.store.folder import AuditFolder
from starlint.core.store.results import SCORES

from .verdicts import MISMATCH, current_verdicts


@dataclass(frozen=True)
class Example:
    review: int
    label: str


def best_example(audit: AuditFolder) -> Example | None:
    """A confirmed mismatch if there is one, else the unread suspect that the readers agree on most.

    Agreement is how far the least convinced reader puts the text on the suggested side.
    """
    scores = audit.results.find(SCORES)
    if scores is None:
        return None
    verdicts = current_verdicts(audit)["verdict"].reindex(scores.index)
    is_confirmed = (verdicts == MISMATCH).any()
    cases = scores[verdicts == MISMATCH if is_confirmed else scores["suspect"] & verdicts.isna()]
    if cases.empty:
        return None
    leans = cases.filter(like="lean_").mul(cases["lean"].gt(0) * 2 - 1, axis=0)
    label = "A confirmed mismatch" if is_confirmed else "The suspect that the models agree on most"
    return Example(int(leans.min(axis=1).fillna(0).idxmax()), label)
