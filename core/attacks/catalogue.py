"""The registry of attacks, and what a user may choose about a run of one."""

import math
import os
import pkgutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from starlint.core.errors import StarlintError
from starlint.core.settings import SENTENCE_ENCODER

QUERIES, TYPO_RATE, TYPO_COUNTS = 300, 0.2, range(1, 6)
# The original text, one word ranked, and a swap for it.
LEAST_QUERIES = 4
ENGINES = ("starlint", "checklist")
MAX_TYPED_CHARACTERS = 2000
SUSPECT_TYPO_COUNT = 3
MASKED_MODEL = "distilbert/distilbert-base-uncased"


@dataclass(frozen=True)
class AttackKind:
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
        "misspelling:deepwordbug",
        searches=True,
    ),
    "textfooler": AttackKind(
        "TextFooler-style",
        "Swaps the words that the model leans on most for near-synonyms.",
        "word_swaps:textfooler",
        searches=True,
        takes=("vectors",),
        models=(SENTENCE_ENCODER,),
    ),
    "pwws": AttackKind(
        "PWWS-style",
        "Tries dictionary synonyms, and makes the worst swaps first.",
        "word_swaps:pwws",
        searches=True,
        models=(SENTENCE_ENCODER,),
    ),
    "bae": AttackKind(
        "BAE-style",
        "Swaps words for those that a language model expects in their place.",
        "word_swaps:bae",
        searches=True,
        models=(SENTENCE_ENCODER, MASKED_MODEL),
    ),
    "tf-adj": AttackKind(
        "TF-adj-style",
        "Swaps the words that the model leans on most for their very closest synonyms.",
        "word_swaps:tf_adj",
        searches=True,
        takes=("vectors",),
        models=(SENTENCE_ENCODER,),
    ),
}


@dataclass(frozen=True)
class AttackOptions:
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
    engine: str = ENGINES[0]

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
        if self.engine not in ENGINES:
            raise StarlintError(
                f"There is no engine {self.engine!r}. Choose {' or '.join(ENGINES)}."
            )

    def check_for(self, attack: str) -> None:
        """Refuses a choice that `attack` would ignore."""
        for option in ("rate", "vectors", "engine"):
            takers = [name for name, kind in ATTACKS.items() if option in kind.takes]
            if getattr(self, option) != getattr(DEFAULT_OPTIONS, option) and attack not in takers:
                raise StarlintError(
                    f"The option {option} is only for {', '.join(takers)}. Leave it out, or choose "
                    "such an attack."
                )


DEFAULT_OPTIONS = AttackOptions()


def attack_named(attack: str) -> AttackKind:
    if attack not in ATTACKS:
        raise StarlintError(f"There is no attack {attack!r}. Choose {', '.join(ATTACKS)}.")
    return ATTACKS[attack]


def searching_attacks() -> list[str]:
    return [name for name, kind in ATTACKS.items() if kind.searches]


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
