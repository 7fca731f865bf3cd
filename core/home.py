"""The folders that starlint keeps for itself."""

import os
import secrets
from datetime import date
from pathlib import Path

import platformdirs

SERVED_AUDIT_VARIABLE = "STARLINT_SERVED_AUDIT"
"""How `starlint serve DIR` tells the dashboard of an audit outside the home folder."""


def home() -> Path:
    """`STARLINT_HOME`, or else the system's place for a program's data."""
    chosen = os.environ.get("STARLINT_HOME")
    return (
        Path(chosen).expanduser().resolve() if chosen else platformdirs.user_data_path("starlint")
    )


def audits_folder() -> Path:
    """Where the dashboard's audits lie."""
    return home() / "audits"


def new_audit_folder() -> Path:
    """A name of our own: nothing that a user typed or uploaded goes into a path."""
    return audits_folder() / f"{date.today()}-{secrets.token_hex(4)}"


def choices_folder() -> Path:
    """Corrections to how a file was read, kept for the next file with the same columns."""
    return home() / "choices"


def models_folder() -> Path:
    """Where models from disk go, for the dashboard to find them by name."""
    return home() / "models"


def cache_folder() -> Path:
    """Where results that can be computed again lie."""
    if os.environ.get("STARLINT_HOME"):
        return home() / "cache"
    return platformdirs.user_cache_path("starlint")
