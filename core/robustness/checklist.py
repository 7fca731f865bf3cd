"""Typos and contractions, made by our own code or by the CheckList package that it equals."""

import re
import warnings
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.abc import Loader
from importlib.util import find_spec, module_from_spec
from sys import modules
from typing import Any, cast
from unittest.mock import Mock

import numpy as np

from starlint.core.errors import StarlintError
from starlint.core.reviews.text import add_typos, typos_at_rate

from .catalogue import TYPO_COUNTS, AttackOptions
from .perturbations import Perturbation

# An ending, the word that it stands for, and the words that take it.
_ENDINGS = [
    ("n't", "not", "is are was were do does did has have had could would should"),
    ("n't", "not", "might must need ought"),
    ("'s", "is", "he she it that there what when where who why how"),
    ("'re", "are", "we you they what"),
    ("'m", "am", "i"),
    ("'ll", "will", "i you he she it we they who how"),
    ("'d", "would", "i you he she it we they that there"),
    ("'d", "did", "how where"),
    ("'ve", "have", "i you we they who where could would should might must"),
]
_LONG_FORMS = {
    **{
        stem + ending: f"{stem} {word}"
        for ending, word, stems in _ENDINGS
        for stem in stems.split()
    },
    "can't": "cannot",
    "won't": "will not",
    "shan't": "shall not",
    "ain't": "is not",
    "ma'am": "madam",
}
# CheckList expands these but never makes them; the same goes for every "'ve" but "who've".
_ONLY_EXPANDED = {"ain't", "ma'am", "he'd", "he'll", "how'll"}
_SHORT_FORMS = {
    long: short
    for short, long in _LONG_FORMS.items()
    if short not in _ONLY_EXPANDED and (short == "who've" or not short.endswith("'ve"))
}


def expand(text: str) -> str:
    """Expands every contraction."""
    return _rewrite(text, _LONG_FORMS, followed_by=r"\b")


def contract(text: str) -> str:
    """Contracts long forms that a space follows: "Yes, it is." has no short form."""
    return _rewrite(text, _SHORT_FORMS, followed_by="(?= )")


def contraction_variants(text: str) -> list[str]:
    """The text with all contractions expanded, and with all made, where either changes it."""
    return [variant for variant in (expand(text), contract(text)) if variant != text]


def _rewrite(text: str, forms: dict[str, str], followed_by: str) -> str:
    def swap(match: re.Match[str]) -> str:
        # The first letter stays as typed, which keeps a capital.
        return match[0][0] + forms[match[0].lower()][1:]

    return re.sub(rf"\b(?a:{'|'.join(forms)}){followed_by}", swap, text, flags=re.IGNORECASE)


@dataclass(frozen=True)
class Engine:
    """What makes the typos and the contractions."""

    name: str
    add_typos: Callable[[str, int, np.random.RandomState], str]
    contractions: Callable[[str], list[str]]


OURS = Engine("starlint", add_typos, contraction_variants)


def typos(seed: int, options: AttackOptions) -> list[Perturbation]:
    engine = find_engine(options.engine)

    def with_typos(count: int) -> Perturbation:
        def variants(text: str) -> list[str]:
            return [engine.add_typos(text, count, _random(text, seed, count))]

        return Perturbation(variants, typos=count, engine=engine.name)

    return [with_typos(count) for count in TYPO_COUNTS]


def typos_per_word(seed: int, options: AttackOptions) -> list[Perturbation]:
    engine = find_engine(options.engine)

    def variants(text: str) -> list[str]:
        random = _random(text, seed, 0)
        return [engine.add_typos(text, typos_at_rate(text, options.rate, random), random)]

    # Leaving out the short texts that drew no typo would raise the rate for the others.
    return [Perturbation(variants, counts_unchanged=True, engine=engine.name)]


def contractions(seed: int, options: AttackOptions) -> list[Perturbation]:
    engine = find_engine(options.engine)
    return [Perturbation(engine.contractions, engine=engine.name)]


def _random(text: str, seed: int, count: int) -> np.random.RandomState:
    """A generator seeded by the text, so that its typos don't depend on the texts beside it."""
    return np.random.RandomState([seed, count, zlib.crc32(text.encode())])


def find_engine(name: str | None) -> Engine:
    """The engine of that `name`. Without one it is CheckList, if that is installed."""
    if name == OURS.name or (name is None and not find_spec("checklist")):
        return OURS
    perturb = _import_perturb()

    def add_their_typos(text: str, count: int, random: np.random.RandomState) -> str:
        if len(text) < 2:
            return text
        # CheckList draws from NumPy's global generator, which is lent our state for the call.
        outer = np.random.get_state()
        np.random.set_state(random.get_state())
        try:
            return perturb.add_typos(text, count)
        finally:
            np.random.set_state(outer)

    def their_contractions(text: str) -> list[str]:
        try:
            return perturb.contractions(text)
        except TypeError:  # Its pattern takes a Turkish "İ" for an "i", which its table lacks.
            return contraction_variants(text)

    return Engine("checklist", add_their_typos, their_contractions)


@cache
def _import_perturb() -> Any:
    """CheckList's `Perturb`, without the modules that only its other functions use.

    Those need Jupyter's widgets, and download corpora when they are imported. This copy of the
    module is kept from other importers, who may want it whole.
    """
    unused = [name for name in ("pattern", "pattern.en", "checklist.editor") if name not in modules]
    modules.update(dict.fromkeys(unused, Mock()))
    try:
        if (spec := find_spec("checklist") and find_spec("checklist.perturb")) is None:
            raise StarlintError(
                "CheckList is not installed. Run `python run.py install --checklist`, or leave the "
                "engine out: starlint's own makes the same typos and contractions."
            )
        with warnings.catch_warnings(action="ignore"):  # Of the escapes in its source.
            cast(Loader, spec.loader).exec_module(module := module_from_spec(spec))
    finally:
        for name in unused:
            del modules[name]
    return module.Perturb
