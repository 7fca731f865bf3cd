"""What a user chooses for an audit, and what each effort spends."""

import math
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path

from starlint.core.errors import StarlintError

AUTOMATIC = "auto"
"""In place of an encoder's name: one of the next two, by the reviews' languages."""
ENCODER = "intfloat/e5-small-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
STAR_MODEL = "nlptown/bert-base-multilingual-uncased-sentiment"
STAR_MODEL_STAND_IN = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
INSTRUCTION_MODEL = "google/flan-t5-base"


@dataclass(frozen=True)
class Effort:
    description: str
    second_opinion_share: float
    """The share of reviews, most suspect first, that the pretrained model reads."""
    second_opinion_tokens: float = math.inf
    """The most that it reads, however large the file."""
    most_reviews: float = 100_000
    """Activations are held in memory for every review, which sets this limit."""
    training_tokens: int = 0
    """The budget of each of the two tuned models. Without one, nothing is tuned."""
    tuned_layers: int | None = 3
    """How many top layers are tuned; None for all."""
    attacked_tokens: int = 40_000
    """The total length of the held-out reviews that are attacked."""


EFFORTS = {
    "quick": Effort(
        "A queue only: a word model, and a second opinion on its suspects.",
        second_opinion_share=0.05,
        second_opinion_tokens=60_000,
        most_reviews=math.inf,
    ),
    "standard": Effort(
        "Fine-tunes a transformer, scores surprise, attacks it and draws the map.",
        second_opinion_share=0.1,
        training_tokens=250_000,
    ),
    "thorough": Effort(
        "Tunes every layer and reads every review twice. For a GPU or a night.",
        second_opinion_share=1,
        training_tokens=3_000_000,
        tuned_layers=None,
        attacked_tokens=200_000,
    ),
}


@dataclass(frozen=True)
class Settings:
    effort: str = "standard"
    model: str = AUTOMATIC
    star_model: str = STAR_MODEL
    layer: int | None = None
    """The layer, counted from 1, whose activations are scored and mapped. None is the last."""
    seed: int = 0
    as_is: bool = False
    """Whether `model` is a classifier to audit as it is, rather than an encoder to fine-tune."""
    split: str | int | None = None
    """The column that names each review's split, such as train or test."""

    def __post_init__(self) -> None:
        if self.effort not in EFFORTS:
            raise StarlintError(f"There is no effort {self.effort!r}. Choose {', '.join(EFFORTS)}.")
        for field in ("seed", "layer"):
            # NumPy's integers would not go into JSON.
            if isinstance(number := getattr(self, field), Integral):
                object.__setattr__(self, field, int(number))
            elif (field, number) != ("layer", None):
                raise StarlintError(f"The {field} must be a whole number, not {number!r}.")
        object.__setattr__(self, "as_is", bool(self.as_is))
        if not 0 <= self.seed < 2**32:
            raise StarlintError(f"The seed must lie between 0 and {2**32 - 1}, not {self.seed}.")
        if self.layer is not None and self.layer < 1:
            raise StarlintError(f"Layers are counted from 1, so there is no layer {self.layer}.")
        if not self.model.strip() or not self.star_model.strip():
            raise StarlintError("A model's name is empty. Give a name or a folder.")
        if self.as_is and self.model == AUTOMATIC:
            raise StarlintError("To audit your own classifier as it is, name it as the model.")
        for field in ("model", "star_model"):
            # A later job on the audit may be started from another folder.
            if (folder := Path(getattr(self, field)).expanduser()).is_dir():
                object.__setattr__(self, field, str(folder.resolve()))

    def check_size(self, reviews: int) -> None:
        if reviews > self.budget.most_reviews:
            raise StarlintError(
                f"{self.effort.title()} effort takes up to {self.budget.most_reviews:,} reviews, "
                f"and this file has {reviews:,}. Choose quick effort, or audit it in parts."
            )

    @property
    def budget(self) -> Effort:
        return EFFORTS[self.effort]
