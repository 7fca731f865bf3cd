"""Keeps models loaded from one task to the next, in a process that waits for tasks."""

from collections.abc import Callable
from typing import Any, TypeVar

from starlint.core.models.devices import current_choice
from starlint.core.store.keys import digest

Model = TypeVar("Model")

_kept: dict[str, tuple[str, Any]] | None = None


def keep_models() -> None:
    """From now on, this process keeps the last model of each role."""
    global _kept
    _kept = {}


def kept(role: str, identity: Any, load: Callable[[], Model]) -> Model:
    """`load()`, or what it gave for an earlier task with the same `identity` and device."""
    if _kept is None:
        return load()
    key = digest(identity, str(current_choice().device))
    if _kept.get(role, (None,))[0] != key:
        _kept[role] = key, load()
    return _kept[role][1]
