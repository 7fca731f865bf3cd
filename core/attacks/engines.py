"""What makes typos and contractions: our own code, or the CheckList package that it equals."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from starlint.core.errors import StarlintError
from starlint.core.typos import add_typos

from .contractions import contraction_variants


@dataclass(frozen=True)
class Engine:
    add_typos: Callable[[str, int, np.random.RandomState], str]
    contractions: Callable[[str], list[str]]


OURS = Engine(add_typos, contraction_variants)


def find_engine(name: str) -> Engine:
    return _checklist() if name == "checklist" else OURS


def _checklist() -> Engine:
    try:
        from checklist.perturb import Perturb
    except Exception as error:  # It raises a plain one, for instance, if IPython is too new.
        raise StarlintError(
            f"CheckList could not be imported ({type(error).__name__}). Its install steps are in "
            "docs/attacks.md. The default engine makes the same typos and contractions without it."
        ) from error

    def add_their_typos(text: str, typos: int, random: np.random.RandomState) -> str:
        if len(text) < 2:
            return text
        # CheckList draws from NumPy's global generator, which is lent our state for the call.
        outer = np.random.get_state()
        np.random.set_state(random.get_state())
        try:
            return Perturb.add_typos(text, typos)
        finally:
            np.random.set_state(outer)

    return Engine(add_their_typos, Perturb.contractions)
