"""People's verdicts on reviews, with their causes: an append-only log, and what it comes to."""

import getpass
import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.findings.kinds import kind_named
from starlint.core.reviews import Scale
from starlint.core.store.database import STANDING, appending, begin_action, now, person, select
from starlint.core.store.folder import AuditFolder

USUAL_CAUSES = {
    "backwards": "Scale read backwards",
    "delivery": "About the delivery",
    "visibility": "For visibility",
    "other": "Other",
}
"""These are stored under their short names. Any other cause is stored as it was typed."""


def cause_title(cause: str) -> str:
    """A stored cause, as people read it."""
    return USUAL_CAUSES.get(cause, cause)


def stored_cause(typed: str) -> str:
    """The form in which a cause is stored, given that form or its title."""
    typed = " ".join(typed.split())
    return next((name for name, title in USUAL_CAUSES.items() if title == typed), typed)


def offered_causes(audit: AuditFolder) -> list[str]:
    """The causes that the dashboard offers, in their stored form."""
    latest = select(audit, "SELECT causes FROM cause_lists ORDER BY id DESC LIMIT 1")
    return json.loads(latest["causes"][0]) if len(latest) else list(USUAL_CAUSES)


def offer_causes(audit: AuditFolder, causes: Iterable[str]) -> None:
    """Replaces the list. Verdicts keep the causes that they were given."""
    listed = json.dumps(list(dict.fromkeys(filter(None, map(stored_cause, causes)))))
    with appending(audit) as database:
        database.execute("INSERT INTO cause_lists VALUES (NULL, ?, ?)", (listed, now()))


MISMATCH, CONFIRMED, RIGHT = "mismatch", "confirmed", "right"
UNCLEAR, DISPUTED = "unclear", "disputed"
REPLY, DONE, OPEN = "reply", "done", "open"
"""A mark on Replies is a line of the kind `REPLY`, with one of the other two as its verdict."""
COLUMNS = ["verdict", "corrected_rating", "cause", "note", "who", "when"]

Source = Literal["triage", "sample", "carried", "replies"]
"""Where a verdict was given: beside the model's opinion, without it, in an earlier audit, or on
Replies."""

_LINE = ["review", *COLUMNS, "source", "kind"]
_QUOTED = ", ".join(f'"{column}"' for column in _LINE)


def verdict_titles(kind: str = MISMATCH) -> dict[str, str]:
    """The verdicts on a kind of finding, or on `REPLY`, the confirming one first."""
    if kind == REPLY:
        return {DONE: "Done", OPEN: "Reopened"}
    if kind == MISMATCH:
        return {MISMATCH: "Mismatch", RIGHT: "Rating is right", UNCLEAR: "Unclear"}
    return {CONFIRMED: "Confirmed", RIGHT: "False alarm", UNCLEAR: "Unclear"}


def record(
    audit: AuditFolder,
    reviews: Iterable[int],
    verdict: str,
    who: str,
    corrected_rating: float | Sequence[float | None] | np.ndarray | None = None,
    cause: str = "",
    note: str = "",
    source: Source = "triage",
    kind: str = MISMATCH,
    receipt: str | None = None,
) -> None:
    """Gives the reviews one verdict, as one action.

    Args:
        audit: The audit whose log is added to.
        reviews: Their places in `audit.records()`.
        verdict: One of `verdict_titles(kind)`.
        who: The auditor's name.
        corrected_rating: What a mismatch should be rated: one for all, or one for each.
        cause: Why a mismatch came about.
        note: Any remark.
        source: Where the verdict was given.
        kind: The kind of finding that it is about.
        receipt: A name for the action. A call that repeats one stores nothing.
    """
    lines = pd.DataFrame({"review": list(reviews)}).assign(
        verdict=verdict,
        corrected_rating=corrected_rating if verdict == MISMATCH else None,
        cause=stored_cause(cause) if verdict == MISMATCH else "",
        note=note.strip(),
        who=auditor(who),
        when=now(),
        source=source,
        kind=REPLY if source == "replies" else kind_named(kind).name,
    )
    if verdict not in (allowed := verdict_titles(kind)):
        raise StarlintError(f"There is no verdict {verdict!r} here. Choose {', '.join(allowed)}.")
    if lines.empty:
        return
    if not lines["review"].between(0, audit.reading.rows - 1).all():
        raise StarlintError("One of these reviews is not in this audit. Choose from its queue.")
    if verdict == MISMATCH:
        given = audit.records(["rating", "row"]).loc[lines["review"]]
        corrected = lines["corrected_rating"].to_numpy(float)
        _check_corrections(audit.reading.scale, given, corrected, source)
    with appending(audit) as database:
        if action := begin_action(database, receipt):
            append(database, action, lines)


def login_name() -> str:
    """The name of an auditor who gave none in Python."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "Auditor"


def auditor(who: str) -> str:
    """A name as it is stored."""
    if not who.strip():
        raise StarlintError("A verdict needs the name of whoever gives it. Enter yours.")
    return " ".join(who.split())


def given_by(lines: pd.DataFrame, who: str) -> pd.Series:
    """Whether each line of the log is this auditor's, however they spelt their name."""
    names = lines["who"]
    return names.isin([name for name in names.unique() if person(name) == person(who)])


def is_correction(
    scale: Scale, given: np.ndarray, corrected: np.ndarray, source: Source
) -> np.ndarray:
    """Whether each new rating makes a mismatch: on another side or, in the sample, the opposite."""
    before, after = scale.side(given), scale.side(corrected)
    return before * after < 0 if source == "sample" else np.abs(before - after) > 0


def append(database: sqlite3.Connection, action: int, lines: pd.DataFrame) -> None:
    """Adds lines with `review`, `COLUMNS`, `source` and `kind` to the log."""
    database.executemany(
        f"INSERT INTO verdicts (action, {_QUOTED}) VALUES ({action}{', ?' * len(_LINE)})",
        lines[_LINE].to_numpy(object).tolist(),
    )


def undo(
    audit: AuditFolder,
    who: str,
    source: Source = "triage",
    kind: str | None = MISMATCH,
    of: str | None = None,
    receipt: str | None = None,
) -> list[int]:
    """Takes back an auditor's last action, and gives its reviews. The log keeps both.

    Args:
        audit: The audit whose log is added to.
        who: The auditor's name.
        source: Where the action was taken.
        kind: The kind of finding that it was about, or None for any.
        of: The receipt of the action to take back, if it need not be the last.
        receipt: A name for the undo. A call that repeats one does nothing.
    """
    with appending(audit) as database:
        if not begin_action(database, receipt):
            return []
        last = database.execute(
            "SELECT action, review FROM verdicts WHERE action = (SELECT max(action) FROM verdicts "
            "JOIN actions USING (action) WHERE person(who) = ? AND source = ? "
            f"AND kind = coalesce(?, kind) AND receipt IS coalesce(?, receipt) AND {STANDING} "
            "AND action NOT IN (SELECT action FROM carries)) ORDER BY id",
            (person(auditor(who)), source, kind, of),
        ).fetchall()
        if last:
            database.execute("INSERT INTO undos VALUES (?, ?)", (last[0][0], now()))
    return [review for _, review in last]


def whole_log(audit: AuditFolder) -> pd.DataFrame:
    """Every verdict ever given, oldest first, with the time at which it was `undone`, if it was."""
    log = select(
        audit,
        'SELECT verdicts.*, undos."when" AS undone FROM verdicts LEFT JOIN undos USING (action) '
        "ORDER BY id",
    )
    return _typed(audit, log)


def standing_verdicts(
    audit: AuditFolder, who: str | None = None, kind: str = MISMATCH
) -> pd.DataFrame:
    """Each auditor's last word on each `review`, oldest first.

    A verdict in the sample, given without the evidence, never replaces one given with it.
    """
    last = "coalesce(max(CASE WHEN source != 'sample' THEN id END), max(id))"
    return _last_words(audit, last, who, kind)


def sample_verdicts(audit: AuditFolder) -> pd.DataFrame:
    """Each auditor's verdicts in the sample, or what they changed them to afterwards."""
    return _last_words(audit, "CASE WHEN max(source = 'sample') THEN max(id) END", None, MISMATCH)


def outcomes(standing: pd.DataFrame) -> pd.Series:
    """The verdict on each review: the one that its auditors share, or "disputed".

    To correct a review to different ratings is a dispute too.
    """
    different = standing.drop_duplicates(["review", "verdict"])
    ratings = corrections(standing).drop_duplicates(["review", "corrected_rating"])["review"]
    reviews = different["review"]
    disputed = reviews.duplicated(keep=False) | reviews.isin(ratings[ratings.duplicated()])
    verdicts = different["verdict"].mask(disputed, DISPUTED).set_axis(reviews.to_numpy())
    return verdicts[~verdicts.index.duplicated()]


def corrections(standing: pd.DataFrame) -> pd.DataFrame:
    """The lines whose corrected rating counts: one from the sample only where there is no other."""
    lines = standing[standing["corrected_rating"].notna()]
    sampled = lines["source"] == "sample"
    return lines[~sampled | ~lines["review"].isin(lines["review"][~sampled])]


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
    ratings = corrections(standing).groupby("review")["corrected_rating"].last()
    verdicts["corrected_rating"] = ratings.reindex(verdicts.index).where(confirmed)
    verdicts["cause"] = verdicts["cause"].where(confirmed, "")
    return verdicts.rename_axis(None).sort_index()


def current_verdicts(audit: AuditFolder, kind: str = MISMATCH) -> pd.DataFrame:
    """One line for each review with a verdict on this `kind`, indexed like `audit.records()`.

    `verdict` is one of `verdict_titles(kind)`, or "disputed". Every mismatch, and nothing else,
    has a `corrected_rating`. `when` is ISO 8601 text, in UTC.
    """
    return combined(standing_verdicts(audit, kind=kind))


def _last_words(audit: AuditFolder, last_id: str, who: str | None, kind: str) -> pd.DataFrame:
    query = (
        f"SELECT {_QUOTED} FROM verdicts WHERE id IN (SELECT {last_id} FROM verdicts WHERE "
        f"{STANDING} AND (? IS NULL OR person(who) = ?) AND kind = ? "
        "GROUP BY review, person(who)) ORDER BY id"
    )
    return _typed(audit, select(audit, query, who, person(who or ""), kind))


def _typed(audit: AuditFolder, lines: pd.DataFrame) -> pd.DataFrame:
    """With each auditor's name as they first spelt it."""
    names = select(audit, "SELECT who FROM verdicts GROUP BY who ORDER BY min(id)")["who"].tolist()
    first = {person(name): name for name in reversed(names)}
    lines = lines.assign(who=lines["who"].map({name: first[person(name)] for name in names}))
    return lines.astype(dict.fromkeys(_LINE, "str") | {"review": int, "corrected_rating": float})


def _check_corrections(
    scale: Scale, reviews: pd.DataFrame, corrected: np.ndarray, source: Source
) -> None:
    given, rows = reviews["rating"].to_numpy(), reviews["row"].to_numpy()
    on_scale = (corrected >= scale.low) & (corrected <= scale.high)
    if not on_scale.all():
        raise StarlintError(
            f"Row {rows[on_scale.argmin()]}: A mismatch needs the rating that it should have. "
            f"Choose one from {scale.low:g} to {scale.high:g}."
        )
    fitting = is_correction(scale, given, corrected, source)
    if not fitting.all():
        old, new = (scale.name(ratings[fitting.argmin()]) for ratings in (given, corrected))
        raise StarlintError(
            f"Row {rows[fitting.argmin()]}: Rated {old}, should be {new} is not a mismatch: a "
            "mismatch belongs on the other side of the scale. Choose another rating, or say that "
            "the rating is right."
        )
