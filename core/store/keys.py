"""Cache keys: a digest of a function's arguments, and of all the code that it can run."""

import ast
import hashlib
import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

_PACKAGE, _ROOT = "starlint", Path(__file__).parents[2]
# The store computes nothing that a result depends on.
_IGNORED = f"{_PACKAGE}.core.store"


def digest(*inputs: Any) -> str:
    """A digest of JSON values, arrays, series, frames and dataclasses, nested in any way.

    A dataclass's fields count unless they are declared with `compare=False`.
    """
    return hashlib.sha256(json.dumps(inputs, sort_keys=True, default=_plain).encode()).hexdigest()


def call_digest(function: Callable[..., Any], arguments: tuple[Any, ...]) -> str:
    """A digest of a call. A closure is refused, as it has inputs that it does not declare."""
    if "<" in function.__qualname__:
        raise TypeError(f"{function.__qualname__} can't be cached: declare it in a module.")
    owner = getattr(function, "__self__", None)
    return digest(function.__qualname__, code_digest(function.__module__), owner, arguments)


@cache
def code_digest(module: str) -> str:
    """A digest of a module's source, and of every module of ours that it imports, however late."""
    sources: dict[str, str] = {}
    waiting = [module]
    while waiting:
        if (name := waiting.pop()) not in sources:
            sources[name], imports = _read_module(name)
            waiting += imports
    return digest(sorted(sources.values()))


@cache
def _read_module(module: str) -> tuple[str, list[str]]:
    """The digest of a module's source, and the modules of ours that it imports."""
    path = _path_of(module) or getattr(sys.modules.get(module), "__file__", None)
    if not path:
        return module, []
    source = Path(path).read_bytes()
    package = module if Path(path).stem == "__init__" else module.rpartition(".")[0]
    imports = []
    for node in _statements(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and (package or not node.level):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            imports += [parent, *(f"{parent}.{alias.name}" for alias in node.names)]
    own = [name for name in imports if not name.startswith(_IGNORED) and _path_of(name)]
    return hashlib.sha256(source).hexdigest(), own


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """As `ast.walk`, but without the expressions, which are most nodes and hold no import."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _statements(child)


def _path_of(module: str) -> Path | None:
    top, *parts = module.split(".")
    place = _ROOT.joinpath(*parts)
    paths = (place.with_suffix(".py"), place / "__init__.py") if top == _PACKAGE and parts else ()
    return next(filter(Path.is_file, paths), None)


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return [value.index, {name: value[name] for name in value}]
    if isinstance(value, pd.Series | pd.Index):
        return value.tolist()
    if isinstance(value, np.ndarray) and value.dtype != object:
        return [value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if is_dataclass(value):
        declared = {each.name: getattr(value, each.name) for each in fields(value) if each.compare}
        return [type(value).__qualname__, code_digest(type(value).__module__), declared]
    raise TypeError(f"A {type(value).__name__} can't be part of a cache key.")
