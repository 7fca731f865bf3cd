"""Stores the dashboard's key presses, each as quickly as the disk allows."""

import threading
from contextlib import suppress
from typing import Any

from starlint.core.errors import StarlintError
from starlint.core.findings.kinds import KINDS
from starlint.core.jobs.outputs import publish_summary
from starlint.core.store.database import DatabaseError
from starlint.core.store.folder import AuditFolder
from starlint.core.verdicts import log
from starlint.core.verdicts.log import cause_title, offered_causes

# `summary.json` is slow to bring up to the verdicts, so that waits until the keys rest this long.
_REST_SECONDS = 5
_NAMED_ROWS = 3

_publishing: dict[object, threading.Timer] = {}


class Recorder:
    """The verdicts that can be given on an audit, and the way to store them."""

    def __init__(self, store: AuditFolder) -> None:
        self._store = store
        self.key = f"{store.path.name}-{store.created.timestamp()}"
        """Tells this audit from any other, and from one that had the same folder."""
        self.stamp, self.writable = store.stamp(), store.writable

    def choices(self, kind: str) -> dict[str, Any]:
        """What an auditor is asked about this kind of finding.

        That is a `question`, and the titles of the `verdicts`, `ratings` and `causes` to choose
        from. `stars` says whether the ratings are numbers.
        """
        scale, mismatch = self._store.scale, kind == log.MISMATCH
        causes = offered_causes(self._store) if mismatch else []
        return {
            "question": "" if mismatch else KINDS[kind].question,
            "verdicts": log.verdict_titles(kind),
            "ratings": {each: scale.name(each) for each in scale.values()} if mismatch else {},
            "stars": not scale.labels,
            "causes": {cause: cause_title(cause) for cause in causes},
        }

    def store(self, press: dict[str, Any]) -> dict[str, Any]:
        """Stores a verdict or an undo, once however often it is sent.

        Args:
            press: `receipt`, `who`, `source` and `kind`; and either `reviews`, `verdict`, `rating`,
                `cause` and `note`, or `undo` and the receipt that it is `of`.

        Returns:
            What is to be `said`, with the reviews `undone`; or a `refusal`.

        Raises:
            DatabaseError: The disk did not take it. The same press may succeed later.
        """
        who, source = press["who"], "sample" if press["source"] == "sample" else "triage"
        named = {"source": source, "kind": press["kind"], "receipt": str(press["receipt"])}
        try:
            if press.get("undo"):
                reviews = log.undo(self._store, who, of=press["of"], **named)
                said = f"Verdict undone: {self._rows(reviews)}." if reviews else "Nothing to undo."
                return {"said": said, "undone": [] if press["of"] else reviews}
            given = (press["verdict"], who, press["rating"], press["cause"], press["note"])
            log.record(self._store, press["reviews"], *given, **named)
        except DatabaseError:
            raise
        except StarlintError as error:
            return {"refusal": str(error)}
        return {"said": f"Recorded{_several(press['reviews'])}: {self._describe(press)}."}

    def publish_soon(self) -> None:
        """Brings `summary.json` up to the verdicts, once the keys have rested."""
        path = self._store.path

        def publish() -> None:
            with suppress(StarlintError, OSError):  # The audit may have been deleted since.
                publish_summary(AuditFolder(path))

        if waiting := _publishing.get(path):
            waiting.cancel()
        _publishing[path] = timer = threading.Timer(_REST_SECONDS, publish)
        timer.daemon = True
        timer.start()

    def _rows(self, reviews: list[int]) -> str:
        rows = self._store.records(["row"])["row"].loc[reviews[:_NAMED_ROWS]]
        more = f" and {len(reviews) - len(rows):,} more" if len(reviews) > len(rows) else ""
        return f"{'row' if len(reviews) == 1 else 'rows'} {', '.join(map(str, rows))}{more}"

    def _describe(self, press: dict[str, Any]) -> str:
        parts = [log.verdict_titles(press["kind"])[press["verdict"]]]
        if isinstance(press["rating"], int | float):
            parts.append(f"should be {self._store.reading.scale.name(press['rating'])}")
        if press["verdict"] == log.MISMATCH:
            parts.append(cause_title(press["cause"]))
        return ", ".join(filter(None, parts)).lower()


def _several(reviews: list[int]) -> str:
    return f" for {len(reviews):,} reviews" if len(reviews) > 1 else ""
