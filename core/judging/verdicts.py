"""People's verdicts on reviews: an append-only log, and what it comes to."""

import sqlite3
from collections.abc import Iterable
from typing import Literal

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.store.database import appending, now, select
from starlint.core.store.folder import AuditFolder

MISMATCH, RIGHT, UNCLEAR, DISPUTED = "mismatch", "right", "unclear", "disputed"
VERDICTS = {MISMATCH: "Mismatch", RIGHT: "Rating is right", UNCLEAR: "Unclear"}
CAUSES = {
    "backwards": "Scale read backwards",
    "delivery": "About the delivery",
    "visibility": "For visibility",
    "other": "Other",
}
COLUMNS = ["verdict", "corrected_rating", "cause", "note", "who", "when"]

Source = Literal["triage", "sample", "carried"]
"""Where a verdict was given: beside the model's opinion, without it, or in an earlier audit."""

_STANDING = "action NOT IN (SELECT action FROM undos)"


def record(
    audit: AuditFolder,
    reviews: Iterable[int],
    verdict: str,
    who: str,
    corrected_rating: float | np.ndarray | None = None,
    cause: str = "",
    note: str = "",
    source: Source = "triage",
) -> None:
    """Gives the reviews one verdict. A mismatch needs its rating: one for all, or one for each."""
    entries = pd.DataFrame({"review": list(reviews)}).assign(
        verdict=verdict,
        corrected_rating=corrected_rating if verdict == MISMATCH else None,
        cause=cause if verdict == MISMATCH else "",
        note=note.strip(),
        who=" ".join(who.split()),
        when=now(),
    )
    if entries.empty:
        return
    _check(audit, entries)
    with appending(audit) as database:
        append(database, entries, source)


def append(database: sqlite3.Connection, entries: pd.DataFrame, source: Source) -> None:
    """Adds lines with `review` and `COLUMNS` to the log, as one action."""
    last = database.execute("SELECT action FROM verdicts ORDER BY id DESC LIMIT 1").fetchone()
    action = last[0] + 1 if last else 1
    database.executemany(
        "INSERT INTO verdicts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        ((action, *line, source) for line in entries[["review", *COLUMNS]].to_numpy(object)),
    )


def undo(audit: AuditFolder, who: str, source: Source = "triage") -> list[int]:
    """Takes back this auditor's last action, and returns its reviews. The log keeps both."""
    last = select(
        audit,
        "SELECT action, review FROM verdicts WHERE action = (SELECT max(action) FROM verdicts "
        f"WHERE who = ? AND source = ? AND {_STANDING}) ORDER BY id",
        " ".join(who.split()),
        source,
    )
    if len(last):
        with appending(audit) as database:
            undone = (int(last["action"].iloc[0]), now())
            database.execute("INSERT OR IGNORE INTO undos VALUES (?, ?)", undone)
    return last["review"].tolist()


def whole_log(audit: AuditFolder) -> pd.DataFrame:
    """Every verdict ever given, oldest first, with the time at which it was `undone`, if it was."""
    return select(
        audit,
        'SELECT verdicts.*, undos."when" AS undone FROM verdicts LEFT JOIN undos USING (action) '
        "ORDER BY id",
    )


def standing_verdicts(
    audit: AuditFolder, source: Source | None = None, who: str | None = None
) -> pd.DataFrame:
    """Each auditor's last word on each `review`, oldest first. None stands for any."""
    standing = select(
        audit,
        'SELECT review, verdict, corrected_rating, cause, note, who, "when", source FROM verdicts '
        f"WHERE id IN (SELECT max(id) FROM verdicts WHERE {_STANDING} "
        "AND source = coalesce(?, source) AND who = coalesce(?, who) GROUP BY review, who) "
        "ORDER BY id",
        source,
        who,
    )
    texts = dict.fromkeys(["verdict", "cause", "note", "who", "when", "source"], "str")
    return standing.astype({"review": int, "corrected_rating": float, **texts})


def outcomes(standing: pd.DataFrame) -> pd.Series:
    """The verdict on each review: the one that its auditors share, or "disputed"."""
    different = standing.drop_duplicates(["review", "verdict"])
    verdicts = different["verdict"].mask(different["review"].duplicated(keep=False), DISPUTED)
    verdicts = verdicts.set_axis(different["review"].to_numpy())
    return verdicts[~verdicts.index.duplicated()]


def combined(standing: pd.DataFrame) -> pd.DataFrame:
    """One line for each review, with `COLUMNS`. Names and notes of several auditors are joined."""
    verdicts = standing.drop_duplicates("review", keep="last").set_index("review")[COLUMNS]
    verdicts["verdict"] = outcomes(standing)
    several = standing[standing["review"].duplicated(keep=False)].groupby("review")
    if len(several):
        verdicts.update(several["who"].agg(", ".join))
        verdicts.update(several["note"].agg(lambda notes: " | ".join(filter(None, notes))))
        verdicts.update(several["cause"].agg(lambda causes: next(filter(None, causes[::-1]), "")))
    confirmed = verdicts["verdict"] == MISMATCH
    verdicts["corrected_rating"] = verdicts["corrected_rating"].where(confirmed)
    verdicts["cause"] = verdicts["cause"].where(confirmed, "")
    return verdicts.rename_axis(None).sort_index()


def current_verdicts(audit: AuditFolder) -> pd.DataFrame:
    """One line for each judged review, indexed like `audit.records()`.

    `verdict` is "mismatch", "right", "unclear" or "disputed". Every mismatch, and nothing else,
    has a `corrected_rating`. `cause` is a key of `CAUSES` or "". `when` is ISO 8601 text, in UTC.
    """
    return combined(standing_verdicts(audit))


def _check(audit: AuditFolder, entries: pd.DataFrame) -> None:
    first, scale = entries.iloc[0], audit.reading.scale
    if not first["who"]:
        raise StarlintError("A verdict needs the name of whoever gives it. Enter yours.")
    if first["verdict"] not in VERDICTS:
        raise StarlintError(
            f"There is no verdict {first['verdict']!r}. Choose {', '.join(VERDICTS)}."
        )
    if first["cause"] not in ("", *CAUSES):
        raise StarlintError(f"There is no cause {first['cause']!r}. Choose {', '.join(CAUSES)}.")
    if not entries["review"].between(0, audit.reading.rows - 1).all():
        raise StarlintError("One of these reviews is not in this audit. Choose from its queue.")
    on_scale = entries["corrected_rating"].astype(float).between(scale.low, scale.high)
    if first["verdict"] == MISMATCH and not on_scale.all():
        raise StarlintError(
            f"A mismatch needs the rating that it should have. Choose one from {scale.low:g} to "
            f"{scale.high:g}."
        )
