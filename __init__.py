"""Find the reviews whose stars contradict their text."""

from starlint.core.audit import Audit, audit, open_audit
from starlint.core.errors import StarlintError
from starlint.core.ranking.readers import Reader
from starlint.core.ranking.texts import rank

__all__ = ["Audit", "Reader", "StarlintError", "audit", "open_audit", "rank"]
