"""People's verdicts on reviews: an append-only log, and what it comes to."""

import getpass
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from starlint.core.errors import StarlintError
from starlint.core.findings.kinds import kind_named
from starlint.core.reviews import Scale
from starlint.core.store.database import STANDING, appending, begin_action, now, select
from starlint.core.store.folder import AuditFolder

from .causes import stored_cause

MISMATCH, CONFIRMED, RIGHT = "mismatch", "confirmed", "right"
UNCLEAR, DISPUTED = "unclear", "disputed"
COLUMNS = ["verdict", "corrected_rating", "cause", "note", "who", "when"]

Source = Literal["triage", "sample", "carried"]
"""Where a verdict was given: beside the model's opinion, without it, or in an earlier audit."""

_LINE = ["review", *COLUMNS, "source", "kind"]
_QUOTED = ", ".join(f'"{column}"' for column in _LINE)


def verdict_titles(kind: str = MISMATCH) -> dict[str, str]:
    """The three verdicts on a kind of finding, the confirming one first."""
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
    """Gives the reviews one verdict. A mismatch needs its rating: one for all, or one for each.

    A call that repeats a `receipt` stores nothing.
    """
    lines = pd.DataFrame({"review": list(reviews)}).assign(
        verdict=verdict,
        corrected_rating=corrected_rating if verdict == MISMATCH else None,
        cause=stored_cause(cause) if verdict == MISMATCH else "",
        note=note.strip(),
        who=auditor(who),
        when=now(),
        source=source,
        kind=kind_named(kind).name,
    )
    if verdict not in (allowed := verdict_titles(kind)):
        raise StarlintError(f"There is no verdict {verdict!r} here. Choose {', '.join(allowed)}.")
    if lines.empty:
        return
    if not lines["review"].between(0, audit.reading.rows - 1).all():
        raise StarlintError("One of these reviews is not in this audit. Choose from its queue.")
    if verdict == MISMATCH:
        given = audit.records(["rating"])["rating"].loc[lines["review"]].to_numpy()
        corrected = lines["corrected_rating"].to_numpy(float)
        _check_corrections(audit.reading.scale, given, corrected, source)
    with appending(audit) as database:
        if action := begin_action(database, receipt):
            append(database, action, lines)


def login_name() -> str:
    """The name of an auditor who gave none."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "Auditor"


def auditor(who: str) -> str:
    """A name as it is stored."""
    if not who.strip():
        raise StarlintError("A verdict needs the name of whoever gives it. Enter yours.")
    return " ".join(who.split())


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
    """Takes back this auditor's last action, or the one whose receipt is `of`; gives its reviews.

    The log keeps both. A `kind` of None stands for any.
    """
    with appending(audit) as database:
        if not begin_action(database, receipt):
            return []
        last = database.execute(
            "SELECT action, review FROM verdicts WHERE action = (SELECT max(action) FROM verdicts "
            "JOIN actions USING (action) WHERE who = ? AND source = ? AND kind = coalesce(?, kind) "
            f"AND receipt IS coalesce(?, receipt) AND {STANDING} "
            "AND action NOT IN (SELECT action FROM carries)) ORDER BY id",
            (auditor(who), source, kind, of),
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
    return _typed(log)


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
    """One line for each review judged for this kind of finding, indexed like `audit.records()`.

    `verdict` is one of `verdict_titles(kind)`, or "disputed". Every mismatch, and nothing else,
    has a `corrected_rating`. `when` is ISO 8601 text, in UTC.
    """
    return combined(standing_verdicts(audit, kind=kind))


def _last_words(audit: AuditFolder, last_id: str, who: str | None, kind: str) -> pd.DataFrame:
    query = (
        f"SELECT {_QUOTED} FROM verdicts WHERE id IN (SELECT {last_id} FROM verdicts WHERE "
        f"{STANDING} AND who = coalesce(?, who) AND kind = ? GROUP BY review, who) ORDER BY id"
    )
    return _typed(select(audit, query, who, kind))


def _typed(lines: pd.DataFrame) -> pd.DataFrame:
    return lines.astype(dict.fromkeys(_LINE, "str") | {"review": int, "corrected_rating": float})


def _check_corrections(
    scale: Scale, given: np.ndarray, corrected: np.ndarray, source: Source
) -> None:
    if not ((corrected >= scale.low) & (corrected <= scale.high)).all():
        raise StarlintError(
            f"A mismatch needs the rating that it should have. Choose one from {scale.low:g} to "
            f"{scale.high:g}."
        )
    fitting = is_correction(scale, given, corrected, source)
    if not fitting.all():
        old, new = (scale.name(ratings[fitting.argmin()]) for ratings in (given, corrected))
        raise StarlintError(
            f"Rated {old}, should be {new} is not a mismatch: a mismatch belongs on the other side "
            "of the scale. Choose another rating, or say that the rating is right."
        )
