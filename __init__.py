"""Find the reviews whose stars contradict their text."""

from .core.api import Audit, audit, open_audit
from .core.errors import StarlintError

__all__ = ["Audit", "StarlintError", "audit", "open_audit"]
