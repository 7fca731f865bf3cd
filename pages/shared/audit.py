"""The `Audit` as pages use it: its results stay in memory until they change."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from starlint.core.audit.dashboard import AuditSnapshot

Value = TypeVar("Value")


class DashboardAudit(AuditSnapshot):
    """All browsers share what it has loaded, so never change that in place."""

    def _keep(self, key: tuple[Any, ...], read: Callable[[], Value]) -> Value:
        return _kept(key, read)


@st.cache_resource(max_entries=24, show_spinner=False)
def _kept(key: tuple[Any, ...], _read: Callable[[], Any]) -> Any:
    return _read()
