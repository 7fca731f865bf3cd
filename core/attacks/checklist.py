"""Typos and contractions, made by our own code or by the CheckList package that it equals."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from starlint.core.errors import StarlintError
from starlint.core.typos import add_typos, typos_at_rate

from .catalogue import TYPO_COUNTS, AttackOptions
from .contractions import contraction_variants
from .perturbations import Perturbation


@dataclass(frozen=True)
class Engine:
    add_typos: Callable[[str, int, np.random.RandomState], str]
    contractions: Callable[[str], list[str]]


OURS = Engine(add_typos, contraction_variants)


def typos(seed: int, options: AttackOptions) -> list[Perturbation]:
    engine = find_engine(options.engine)

    def with_typos(count: int) -> Perturbation:
        def variants(text: str) -> list[str]:
            return [engine.add_typos(text, count, _random(text, seed, count))]

        return Perturbation(variants, typos=count)

    return [with_typos(count) for count in TYPO_COUNTS]


def typos_per_word(seed: int, options: AttackOptions) -> list[Perturbation]:
    engine = find_engine(options.engine)

    def variants(text: str) -> list[str]:
        random = _random(text, seed, 0)
        return [engine.add_typos(text, typos_at_rate(text, options.rate, random), random)]

    # Leaving out the short texts that drew no typo would raise the rate for the others.
    return [Perturbation(variants, counts_unchanged=True)]


def contractions(seed: int, options: AttackOptions) -> list[Perturbation]:
    return [Perturbation(find_engine(options.engine).contractions)]


def _random(text: str, seed: int, count: int) -> np.random.RandomState:
    """A generator seeded by the text, so that its typos don't depend on the texts beside it."""
    return np.random.RandomState([seed, count, zlib.crc32(text.encode())])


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

    def add_their_typos(text: str, count: int, random: np.random.RandomState) -> str:
        if len(text) < 2:
            return text
        # CheckList draws from NumPy's global generator, which is lent our state for the call.
        outer = np.random.get_state()
        np.random.set_state(random.get_state())
        try:
            return Perturb.add_typos(text, count)
        finally:
            np.random.set_state(outer)

    return Engine(add_their_typos, Perturb.contractions)
