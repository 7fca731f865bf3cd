"""The causes that an audit offers for a mismatch. People can change the list."""

import json
from collections.abc import Iterable

from starlint.core.store.database import appending, now, select
from starlint.core.store.folder import AuditFolder

USUAL_CAUSES = {
    "backwards": "Scale read backwards",
    "delivery": "About the delivery",
    "visibility": "For visibility",
    "other": "Other",
}
"""These are stored under their short names. Any other cause is stored as it was typed."""


def cause_title(cause: str) -> str:
    return USUAL_CAUSES.get(cause, cause)


def stored_cause(typed: str) -> str:
    """The form in which a cause is stored, given that form or its title."""
    typed = " ".join(typed.split())
    return next((name for name, title in USUAL_CAUSES.items() if title == typed), typed)


def offered_causes(audit: AuditFolder) -> list[str]:
    latest = select(audit, "SELECT causes FROM cause_lists ORDER BY id DESC LIMIT 1")
    return json.loads(latest["causes"][0]) if len(latest) else list(USUAL_CAUSES)


def offer_causes(audit: AuditFolder, causes: Iterable[str]) -> None:
    """Replaces the list. Verdicts keep the causes that they were given."""
    listed = json.dumps(list(dict.fromkeys(filter(None, map(stored_cause, causes)))))
    with appending(audit) as database:
        database.execute("INSERT INTO cause_lists VALUES (NULL, ?, ?)", (listed, now()))
