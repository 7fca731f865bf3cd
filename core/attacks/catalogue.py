"""The attacks by name, and what a user may choose about a run of one."""

import math
from dataclasses import dataclass

from starlint.core.errors import StarlintError

QUERIES, TYPO_RATE, TYPO_COUNTS = 300, 0.2, range(1, 6)
# The original text, one word ranked, and a swap for it.
LEAST_QUERIES = 4
ENGINES = ("starlint", "checklist")
MAX_TYPED_CHARACTERS = 2000


@dataclass(frozen=True)
class Kind:
    title: str
    """With "-style" where it departs from the published recipe."""
    description: str
    searches: bool = True
    """Whether it asks the model which change to make."""


ATTACKS = {
    "typos": Kind("Typos", "Swaps 1 to 5 pairs of neighbouring characters at random.", False),
    "typo-rate": Kind(
        "Typos per word", "Makes typos at random, in proportion to the review's length.", False
    ),
    "contractions": Kind("Contractions", "Turns “is not” into “isn't”, and back.", False),
    "deepwordbug": Kind("DeepWordBug-style", "Misspells the words that the model leans on most."),
    "textfooler": Kind(
        "TextFooler-style", "Swaps the words that the model leans on most for near-synonyms."
    ),
    "pwws": Kind("PWWS-style", "Tries dictionary synonyms, and makes the worst swaps first."),
    "bae": Kind("BAE-style", "Swaps words for those that a language model expects in their place."),
    "tf-adj": Kind("TF-adj-style", "TextFooler, held to the very closest synonyms."),
}
_TAKE_VECTORS = ("textfooler", "tf-adj")
_IN_CHECKLIST = ("typos", "typo-rate", "contractions")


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
        if self.vectors and attack not in _TAKE_VECTORS:
            raise StarlintError(f"Only {' and '.join(_TAKE_VECTORS)} use word vectors.")
        if self.engine != ENGINES[0] and attack not in _IN_CHECKLIST:
            raise StarlintError(f"CheckList only makes {', '.join(_IN_CHECKLIST)}.")
        if self.rate != TYPO_RATE and attack != "typo-rate":
            raise StarlintError("Only typo-rate takes a rate of typos per word.")


def require_known(attack: str) -> None:
    if attack not in ATTACKS:
        raise StarlintError(f"There is no attack {attack!r}. Choose {', '.join(ATTACKS)}.")


def require_typed_review(text: str) -> None:
    if not text.strip():
        raise StarlintError("There is no review to attack. Type one first.")
    if len(text) > MAX_TYPED_CHARACTERS:
        raise StarlintError(
            f"The review has {len(text):,} characters. Cut it to {MAX_TYPED_CHARACTERS:,}."
        )
