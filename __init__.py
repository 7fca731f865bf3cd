"""Find the reviews whose stars contradict their text."""

from starlint.core.audit import Audit, open_audit
from starlint.core.audit.create import audit
from starlint.core.audit.queue import rank
from starlint.core.errors import StarlintError
from starlint.core.ranking.readers import Reader

__all__ = ["Audit", "Reader", "StarlintError", "audit", "open_audit", "rank"]
