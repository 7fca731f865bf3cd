"""`verdicts.sqlite`: people's verdicts and the drawn sample, which nothing can compute again."""

import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

import pandas as pd

from starlint.core.errors import StarlintError

from .folder import VERDICTS_FILE, AuditFolder

_WAIT_SECONDS = 30
_VERSION_1 = """
CREATE TABLE verdicts (id INTEGER PRIMARY KEY, action INTEGER NOT NULL, review INTEGER NOT NULL,
    verdict TEXT NOT NULL, corrected_rating REAL, cause TEXT NOT NULL, note TEXT NOT NULL,
    who TEXT NOT NULL, "when" TEXT NOT NULL, source TEXT NOT NULL);
CREATE TABLE undos (action INTEGER PRIMARY KEY, "when" TEXT NOT NULL);
CREATE TABLE sample (place INTEGER PRIMARY KEY, review INTEGER NOT NULL UNIQUE,
    stratum INTEGER NOT NULL, stratum_size INTEGER NOT NULL);
CREATE TABLE sample_sizes (readings INTEGER PRIMARY KEY, "when" TEXT NOT NULL);
CREATE TABLE seen_before (review INTEGER PRIMARY KEY)
"""
# An action is what one undo takes back: the verdicts of one key press, or a carry. Its receipt is
# the name that a browser gave it, so that it is stored once however often it is sent. A sample
# belongs to the carry that it builds on, or to action 0.
_VERSION_2 = """
ALTER TABLE verdicts ADD COLUMN kind TEXT NOT NULL DEFAULT 'mismatch';
CREATE TABLE actions (action INTEGER PRIMARY KEY, receipt TEXT UNIQUE);
INSERT INTO actions SELECT DISTINCT action, NULL FROM verdicts;
CREATE TABLE cause_lists (id INTEGER PRIMARY KEY, causes TEXT NOT NULL, "when" TEXT NOT NULL);

CREATE TABLE carries (action INTEGER PRIMARY KEY, earlier TEXT NOT NULL,
    earlier_sample TEXT NOT NULL, "when" TEXT NOT NULL);
CREATE TABLE carried_reviews (action INTEGER NOT NULL, review INTEGER NOT NULL, stratum INTEGER,
    place INTEGER, planned INTEGER NOT NULL, PRIMARY KEY (action, review)) WITHOUT ROWID;
INSERT INTO carried_reviews SELECT 0, review, NULL, NULL, 0 FROM seen_before;
DROP TABLE seen_before;

CREATE TABLE sample_order (action INTEGER NOT NULL, place INTEGER NOT NULL,
    review INTEGER NOT NULL, stratum INTEGER NOT NULL, stratum_size INTEGER NOT NULL,
    PRIMARY KEY (action, place)) WITHOUT ROWID;
INSERT INTO sample_order SELECT 0, place, review, stratum, stratum_size FROM sample;
DROP TABLE sample;
CREATE TABLE sample_plans (action INTEGER NOT NULL, size INTEGER NOT NULL, "when" TEXT NOT NULL);
INSERT INTO sample_plans SELECT 0, readings, "when" FROM sample_sizes;
DROP TABLE sample_sizes;
CREATE TABLE strata (action INTEGER NOT NULL, review INTEGER NOT NULL, stratum INTEGER NOT NULL,
    PRIMARY KEY (action, review)) WITHOUT ROWID
"""
# People's edits of the themes, their checks of a theme's reviews, and the undoing of either.
_VERSION_3 = """
CREATE TABLE theme_log (number INTEGER PRIMARY KEY, change TEXT NOT NULL, theme TEXT NOT NULL,
    value TEXT NOT NULL, review INTEGER, who TEXT NOT NULL, "when" TEXT NOT NULL)
"""
_MIGRATIONS = [_VERSION_1, _VERSION_2, _VERSION_3]
FORMAT_VERSION = len(_MIGRATIONS)

STANDING = "action NOT IN (SELECT action FROM undos)"
"""The SQL condition for lines that were not undone."""

_NO_ROOM = "The disk is full, or failing. Free some space on it; the earlier verdicts are safe."
_NO_WRITING = "The folder may not be written to. Copy the audit to one that may, and open that."
_DAMAGED = "The file is damaged: restore it from a copy."
_ADVICE = {
    sqlite3.SQLITE_FULL: _NO_ROOM,
    sqlite3.SQLITE_IOERR: _NO_ROOM,
    sqlite3.SQLITE_READONLY: _NO_WRITING,
    sqlite3.SQLITE_CANTOPEN: "Check that the folder is there, may be written to, and has room.",
    sqlite3.SQLITE_BUSY: "Another program has the file locked. Close it.",
}


class DatabaseError(StarlintError):
    """The file could not be read or written. The same call may succeed once that is mended."""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@lru_cache
def person(name: str) -> str:
    """What all spellings of an auditor's name share, whatever their case and spacing.

    Queries can call it too.
    """
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def select(audit: AuditFolder, query: str, *parameters: object) -> pd.DataFrame:
    """Runs a query without creating or changing the file. An older format is migrated in memory."""
    path = audit.path / VERDICTS_FILE
    with _connect(path, create=False) as database:
        if _version(path, database) == FORMAT_VERSION:
            return _frame(database.execute(query, parameters))
        with closing(_open(":memory:")) as copy:
            database.backup(copy)
            _migrate(copy, _version(path, copy))
            return _frame(copy.execute(query, parameters))


def line_counts(audit: AuditFolder) -> list[int]:
    """The size of each table. Lines are only ever appended, so every change shows in these."""
    tables = select(audit, "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name")
    counts = " UNION ALL ".join(f"SELECT count(*) AS lines FROM {name}" for name in tables["name"])
    return select(audit, counts)["lines"].tolist()


def holds_verdicts(audit: AuditFolder) -> bool:
    """Or a sample, a carry, a list of causes or a check of a theme. A receipt alone is none."""
    tables = ("verdicts", "sample_order", "carries", "carried_reviews", "cause_lists")
    lines = " UNION ALL ".join(f"SELECT 1 FROM {table}" for table in tables)
    lines += " UNION ALL SELECT 1 FROM theme_log WHERE review IS NOT NULL"
    try:
        return not select(audit, f"{lines} LIMIT 1").empty
    except DatabaseError:
        return True


@contextmanager
def appending(audit: AuditFolder) -> Iterator[sqlite3.Connection]:
    """One transaction, with any migration. It is on the disk when the block ends, or not at all."""
    audit.require_writable()
    path = audit.path / VERDICTS_FILE
    with _connect(path, create=True) as database, database:
        # A commit is the journal's removal, which only EXTRA flushes. macOS needs fullfsync.
        database.execute("PRAGMA synchronous = EXTRA")
        database.execute("PRAGMA fullfsync = ON")
        database.execute("BEGIN IMMEDIATE")
        _migrate(database, _version(path, database))
        yield database


def begin_action(database: sqlite3.Connection, receipt: str | None = None) -> int | None:
    """The number of a new action, or None if the one with this receipt is stored already."""
    added = database.execute("INSERT OR IGNORE INTO actions VALUES (NULL, ?)", (receipt,))
    return added.lastrowid if added.rowcount else None


@contextmanager
def _connect(path: Path, create: bool) -> Iterator[sqlite3.Connection]:
    place = path if create or path.exists() else ":memory:"
    try:
        with closing(_open(place)) as database:
            yield database
    except sqlite3.DatabaseError as error:
        advice = _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, _DAMAGED)
        failed = "Nothing could be stored in" if create else "No verdicts could be read from"
        raise DatabaseError(f"{failed} {path} ({error}). {advice}") from error


def _open(place: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(place, _WAIT_SECONDS, isolation_level=None)
    database.create_function("person", 1, person, deterministic=True)
    return database


def _version(path: Path, database: sqlite3.Connection) -> int:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise DatabaseError(
            f"The verdicts in {path.parent} have format version {version}, and this starlint reads "
            f"up to {FORMAT_VERSION}. Update starlint to open them."
        )
    return version


def _migrate(database: sqlite3.Connection, version: int) -> None:
    if version == FORMAT_VERSION:
        return
    # One statement at a time, as `executescript` would commit the transaction first.
    for statement in ";".join(_MIGRATIONS[version:]).split(";"):
        database.execute(statement)
    tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
    for (table,) in tables:
        for change in ("update", "delete"):
            database.execute(
                f"CREATE TRIGGER IF NOT EXISTS {table}_no_{change} BEFORE {change} ON {table} "
                "BEGIN SELECT RAISE(ABORT, 'this log is append-only'); END"
            )
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _frame(cursor: sqlite3.Cursor) -> pd.DataFrame:
    return pd.DataFrame(cursor.fetchall(), columns=[name for name, *_ in cursor.description])
