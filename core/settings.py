"""What a user chooses for an audit, and what each effort spends."""

import re
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path

from starlint.core.errors import StarlintError

AUTOMATIC = "auto"
"""In place of an encoder's or a judge's name: a default one, by the reviews' languages."""
OWN_READER = "python:"
"""Begins the name of a judge that is an object in the caller's program."""
ENCODER = "intfloat/e5-small-v2"
LARGE_ENCODER = "intfloat/e5-base-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SENTENCE_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
THEME_ENCODERS = {
    ENCODER: SENTENCE_ENCODER,
    LARGE_ENCODER: SENTENCE_ENCODER,
    MULTILINGUAL_ENCODER: MULTILINGUAL_ENCODER,
}
"""What finds the themes, beside each default encoder."""
STAR_MODEL = "nlptown/bert-base-multilingual-uncased-sentiment"
STAR_MODEL_STAND_IN = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
JUDGE = INSTRUCTION_MODEL = "google/flan-t5-base"
LARGE_JUDGE = "google/flan-t5-large"
MULTILINGUAL_JUDGE = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
# An address is stored with the audit, so it may hold no key.
_ADDRESS = r"https?://[^\s@?#]+(?:#\S+)?"


@dataclass(frozen=True)
class Effort:
    description: str
    judge_seconds: float
    """The most processor time that a judge gets for the suspects, by its own `cost`."""
    judge: str = JUDGE
    """The default judge of English reviews."""
    small_judge: str | None = None
    """Reads beside the default judge, and counts as much."""
    encoder: str = ENCODER
    """The default one for English reviews."""
    learning_tokens: int = 0
    """How much of the file the encoder learns from. Of the rest it first reads the suspects."""
    training_tokens: int = 0
    """The budget of each of the two tuned models. Without one, nothing is tuned."""
    tuned_layers: int | None = 3
    """How many top layers are tuned; None for all."""
    attacked_tokens: int = 40_000
    """The total length of the held-out reviews that are attacked."""
    theme_tokens: int = 150_000
    """How much of the complaints the sentence encoder reads. A word model sorts the rest."""


EFFORTS = {
    "quick": Effort(
        "A queue only: cheap models read every review, and a judge reads their suspects.",
        judge_seconds=80,
        theme_tokens=45_000,
    ),
    "standard": Effort(
        "Fine-tunes a transformer, scores surprise, attacks it and draws the map.",
        judge_seconds=160,
        learning_tokens=350_000,
        training_tokens=80_000,
    ),
    "thorough": Effort(
        "Tunes every layer of a larger model, and adds a larger judge. For a GPU or a night.",
        judge_seconds=16_000,
        judge=LARGE_JUDGE,
        small_judge=JUDGE,
        encoder=LARGE_ENCODER,
        learning_tokens=13_000_000,
        training_tokens=3_000_000,
        tuned_layers=None,
        attacked_tokens=200_000,
        theme_tokens=1_000_000,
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
    judge: str = AUTOMATIC
    """A model's name or folder, or a server's address with `#MODEL` after it if it has several."""
    predictions: str | None = None
    """The export's column with the ratings that the user's own model predicts."""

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
        if not all(name.strip() for name in (self.model, self.star_model, self.judge)):
            raise StarlintError("A model's name is empty. Give a name or a folder.")
        if self.as_is and self.model == AUTOMATIC:
            raise StarlintError("To audit your own classifier as it is, name it as the model.")
        if "://" in self.judge and not re.fullmatch(_ADDRESS, self.judge):
            raise StarlintError(
                "A judge's address looks like http://localhost:11434/v1#MODEL, with no name, "
                "password or query in it. A key goes into the variable OPENAI_API_KEY."
            )
        for field in ("model", "star_model", "judge"):
            # A later job on the audit may be started from another folder.
            name = getattr(self, field)
            if name != AUTOMATIC and (folder := Path(name).expanduser()).is_dir():
                object.__setattr__(self, field, str(folder.resolve()))

    @property
    def server(self) -> str | None:
        """The address that reviews are sent to, if the judge is a server."""
        return self.judge.partition("#")[0] if "://" in self.judge else None

    @property
    def budget(self) -> Effort:
        return EFFORTS[self.effort]
