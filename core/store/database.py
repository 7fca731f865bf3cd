"""`verdicts.sqlite`: what people decided and what was drawn by lot, which nothing can recompute."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime

import pandas as pd

from starlint.core.errors import StarlintError

from .folder import VERDICTS_FILE, AuditFolder

FORMAT_VERSION = 1
_WAIT_SECONDS = 30
_TABLES = {
    # `action` is shared by the verdicts of one key press, which are undone together.
    "verdicts": """id INTEGER PRIMARY KEY, action INTEGER NOT NULL, review INTEGER NOT NULL,
        verdict TEXT NOT NULL, corrected_rating REAL, cause TEXT NOT NULL, note TEXT NOT NULL,
        who TEXT NOT NULL, "when" TEXT NOT NULL, source TEXT NOT NULL""",
    "undos": 'action INTEGER PRIMARY KEY, "when" TEXT NOT NULL',
    "sample": """place INTEGER PRIMARY KEY, review INTEGER NOT NULL UNIQUE,
        stratum INTEGER NOT NULL, stratum_size INTEGER NOT NULL""",
    "sample_sizes": 'readings INTEGER PRIMARY KEY, "when" TEXT NOT NULL',
    "seen_before": "review INTEGER PRIMARY KEY",
}


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def select(audit: AuditFolder, query: str, *parameters: object) -> pd.DataFrame:
    """Reading never creates the file: its presence means that someone has done work here."""
    with _connect(audit, create=False) as database:
        if not _version(audit, database):
            with closing(sqlite3.connect(":memory:")) as empty:
                _create_tables(empty)
                return _frame(empty.execute(query, parameters))
        return _frame(database.execute(query, parameters))


@contextmanager
def appending(audit: AuditFolder) -> Iterator[sqlite3.Connection]:
    """One transaction, for which other writers wait. It is stored whole or not at all."""
    with _connect(audit, create=True) as database, database:
        database.execute("BEGIN IMMEDIATE")
        if not _version(audit, database):
            _create_tables(database)
        yield database


@contextmanager
def _connect(audit: AuditFolder, create: bool) -> Iterator[sqlite3.Connection]:
    path = audit.path / VERDICTS_FILE
    place = path if create or path.exists() else ":memory:"
    try:
        with closing(sqlite3.connect(place, _WAIT_SECONDS, isolation_level=None)) as database:
            yield database
    except sqlite3.DatabaseError as error:
        raise StarlintError(
            f"The verdicts in {path} can't be used: {error}. Close other programs that have the "
            "file open and check that it may be written; if it is damaged, restore it from a copy."
        ) from error


def _version(audit: AuditFolder, database: sqlite3.Connection) -> int:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise StarlintError(
            f"The verdicts in {audit.path} have format version {version}, and this starlint reads "
            f"up to {FORMAT_VERSION}. Update starlint to open them."
        )
    return version


def _create_tables(database: sqlite3.Connection) -> None:
    for table, columns in _TABLES.items():
        database.execute(f"CREATE TABLE {table} ({columns})")
        for change in ("update", "delete"):
            database.execute(
                f"CREATE TRIGGER {table}_no_{change} BEFORE {change} ON {table} "
                "BEGIN SELECT RAISE(ABORT, 'this log is append-only'); END"
            )
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _frame(cursor: sqlite3.Cursor) -> pd.DataFrame:
    return pd.DataFrame(cursor.fetchall(), columns=[name for name, *_ in cursor.description])
