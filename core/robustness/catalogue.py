"""The registry of attacks, and what a user may choose about a run of one."""

import math
import os
import pkgutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from starlint.core.errors import StarlintError
from starlint.core.models.catalogue import MASKED_MODEL
from starlint.core.settings import SENTENCE_ENCODER

# The most texts that a search has the model read for one review.
QUERIES = 300
# Typos per word, for `typo-rate`.
TYPO_RATE = 0.2
# As in Ouyang et al.
TYPO_COUNTS = range(1, 6)
# The original text, one word ranked, and a swap for it.
LEAST_QUERIES = 4
ENGINES = ("starlint", "checklist")
MAX_TYPED_CHARACTERS = 2000
# The middle of `TYPO_COUNTS`.
SUSPECT_TYPO_COUNT = 3
PROBE_ATTACK = "deepwordbug"
IMPORTED = "imported"
"""In place of an attack's name: the attack task checks a log."""


@dataclass(frozen=True)
class AttackKind:
    """An attack's line in the registry."""

    title: str
    """With "-style" where it departs from the published recipe."""
    description: str
    builder: str
    """The `module:function` in this package that builds it from a seed and `AttackOptions`.

    It is imported on first use, so that listing the attacks loads no model code.
    """
    searches: bool = False
    """Whether it asks the model which change to make. If so, the builder returns a `Recipe`, and
    otherwise a list of `Perturbation`."""
    takes: tuple[str, ...] = ()
    """Which of the options `rate`, `vectors` and `engine` it uses."""
    models: tuple[str, ...] = ()
    """The models that a search loads. Their revisions go into its cache keys."""

    @property
    def module(self) -> str:
        """The builder's module."""
        return f"{__package__}.{self.builder.partition(':')[0]}"

    def build(self, seed: int, options: "AttackOptions") -> Any:
        return pkgutil.resolve_name(f"{__package__}.{self.builder}")(seed, options)


ATTACKS = {
    "typos": AttackKind(
        "Typos",
        "Swaps 1 to 5 pairs of neighbouring characters at random.",
        "checklist:typos",
        takes=("engine",),
    ),
    "typo-rate": AttackKind(
        "Typos per word",
        "Makes typos at random, in proportion to the review's length.",
        "checklist:typos_per_word",
        takes=("engine", "rate"),
    ),
    "contractions": AttackKind(
        "Contractions",
        "Turns “is not” into “isn't”, and back.",
        "checklist:contractions",
        takes=("engine",),
    ),
    "deepwordbug": AttackKind(
        "DeepWordBug-style",
        "Misspells the words that the model leans on most.",
        "recipes:deepwordbug",
        searches=True,
    ),
    "textfooler": AttackKind(
        "TextFooler-style",
        "Swaps the words that the model leans on most for near-synonyms.",
        "recipes:textfooler",
        searches=True,
        takes=("vectors",),
        models=(SENTENCE_ENCODER,),
    ),
    "pwws": AttackKind(
        "PWWS-style",
        "Tries dictionary synonyms, and makes the worst swaps first.",
        "recipes:pwws",
        searches=True,
        models=(SENTENCE_ENCODER,),
    ),
    "bae": AttackKind(
        "BAE-style",
        "Swaps words for those that a language model expects in their place.",
        "recipes:bae",
        searches=True,
        models=(SENTENCE_ENCODER, MASKED_MODEL),
    ),
    "tf-adj": AttackKind(
        "TF-adj-style",
        "Swaps the words that the model leans on most for their very closest synonyms.",
        "recipes:tf_adj",
        searches=True,
        takes=("vectors",),
        models=(SENTENCE_ENCODER,),
    ),
}
SEARCHING_ATTACKS = tuple(name for name, kind in ATTACKS.items() if kind.searches)


@dataclass(frozen=True)
class AttackOptions:
    """What a user may choose about one run of an attack."""

    reviews: int | None = None
    """How many reviews to attack; None leaves it to the audit's effort."""
    successes: int | None = None
    """Stop once there are this many."""
    queries: int = QUERIES
    """The most texts that a search may have the model read, for one review."""
    rate: float = TYPO_RATE
    """Typos per word, for `typo-rate`."""
    vectors: str | None = None
    """The path of a file of word vectors."""
    engine: str | None = None
    """One of `ENGINES`. By default it is CheckList, if that is installed."""

    def __post_init__(self) -> None:
        for name, least in (("reviews", 1), ("successes", 1), ("queries", LEAST_QUERIES)):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int) and value >= least):
                raise StarlintError(
                    f"The number of {name} must be a whole number from {least} up, not {value!r}."
                )
        if not (math.isfinite(self.rate) and 0 < self.rate <= 1):
            raise StarlintError(
                f"The rate of typos per word must be above 0 and at most 1, not {self.rate}."
            )
        if self.engine not in (None, *ENGINES):
            raise StarlintError(
                f"There is no engine {self.engine!r}. Choose {' or '.join(ENGINES)}."
            )

    def check_for(self, attack: str) -> None:
        """Refuses a choice that `attack` would ignore."""
        for option in ("rate", "vectors", "engine"):
            takers = [name for name, kind in ATTACKS.items() if option in kind.takes]
            # Every attack is starlint's own, so asking for that engine is never ignored.
            is_chosen = getattr(self, option) not in (getattr(DEFAULT_OPTIONS, option), ENGINES[0])
            if is_chosen and attack not in takers:
                raise StarlintError(
                    f"The option {option} is only for {', '.join(takers)}. Leave it out, or choose "
                    "such an attack."
                )


DEFAULT_OPTIONS = AttackOptions()


def attack_named(attack: str) -> AttackKind:
    if attack not in ATTACKS:
        raise StarlintError(f"There is no attack {attack!r}. Choose {', '.join(ATTACKS)}.")
    return ATTACKS[attack]


def vectors_path(path: str | os.PathLike[str]) -> str:
    """The absolute path of a file of word vectors, as a job may be resumed from another folder."""
    if not (vectors := Path(path).expanduser().resolve()).is_file():
        raise StarlintError(f"There is no file of word vectors at {path}. Check the path.")
    return str(vectors)


def require_typed_review(text: str) -> None:
    if not text.strip():
        raise StarlintError("There is no review to attack. Type one first.")
    if len(text) > MAX_TYPED_CHARACTERS:
        raise StarlintError(
            f"The review has {len(text):,} characters. Cut it to {MAX_TYPED_CHARACTERS:,}."
        )
