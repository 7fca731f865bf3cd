"""A cleaned table and its log as files, for the command and the Report page."""

from starlint.core.judging.cleaning import Cleaning
from starlint.core.store.folder import AuditFolder

from .exports import table_file
from .frames import cleaned


def cleaned_file(audit: AuditFolder, cleaning: Cleaning, suffix: str) -> bytes:
    """One of `exports.TABLES`."""
    header = not all(isinstance(name, int) for name in audit.reading.columns)
    return table_file(cleaned(audit, audit.original(), cleaning).frame, suffix, header)


def log_file(audit: AuditFolder, cleaning: Cleaning) -> bytes:
    log = cleaned(audit, audit.original(), cleaning).log
    return table_file(log.astype({"new_rating": "str"}), ".csv")
