"""Find the reviews whose stars contradict their text."""

from starlint.core.audit import Audit, audit, open_audit
from starlint.core.errors import StarlintError

__all__ = ["Audit", "StarlintError", "audit", "open_audit"]
